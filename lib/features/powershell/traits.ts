import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  PowerShell: { name: "PowerShell", kind: "execute", suitsReadOnly: true, argument: { field: "command" } },
} satisfies Record<string, ToolTraits>;
