import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  Eval: { name: "Eval", kind: "execute", argument: { field: "language", others: { code: "" } } },
} satisfies Record<string, ToolTraits>;
