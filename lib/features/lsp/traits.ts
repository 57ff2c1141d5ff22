import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  LspRead: {
    name: "LspRead",
    suitsReadOnly: true,
    argument: { field: "filePath", others: { operation: "diagnostics" } },
  },
  LspRename: {
    name: "LspRename",
    kind: "edit",
    argument: { field: "filePath", others: { line: 1, character: 1, newName: "name" } },
  },
} satisfies Record<string, ToolTraits>;
