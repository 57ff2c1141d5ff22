import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  Terminal: {
    name: "Terminal",
    kind: "execute",
    argument: { field: "command" },
    subject: ({ id = "", command, keys }) => [command ?? id, keys].filter(Boolean).join(" ← "),
  },
} satisfies Record<string, ToolTraits>;
