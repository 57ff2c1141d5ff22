import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  LspRead: {
    name: "LspRead",
    suitsReadOnly: true,
    argument: { field: "file_path", others: { operation: "diagnostics" } },
  },
  LspRename: {
    name: "LspRename",
    kind: "edit",
    argument: { field: "file_path", others: { line: 1, character: 1, newName: "name" } },
  },
} satisfies Record<string, ToolTraits>;
