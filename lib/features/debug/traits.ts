import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  Debug: { name: "Debug", argument: { field: "program", others: { op: "launch" } } },
} satisfies Record<string, ToolTraits>;
