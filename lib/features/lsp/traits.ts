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
    argument: { field: "file_path", others: { newName: "name" } },
  },
} satisfies Record<string, ToolTraits>;
