import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  WebFetch: { name: "WebFetch", kind: "fetch", suitsReadOnly: true, argument: { field: "url" } },
  WebSearch: { name: "WebSearch", kind: "fetch", suitsReadOnly: true },
} satisfies Record<string, ToolTraits>;
