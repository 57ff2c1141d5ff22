import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  ListMcpResources: { name: "ListMcpResources", harmless: true },
  ReadMcpResource: { name: "ReadMcpResource" },
} satisfies Record<string, ToolTraits>;
