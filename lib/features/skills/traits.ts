import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  Skill: { name: "Skill", harmless: true, argument: { field: "skill" } },
} satisfies Record<string, ToolTraits>;
