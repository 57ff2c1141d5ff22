import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  Skill: { name: "Skill", harmless: true, argument: { field: "skill" }, summary: () => "Loaded" },
} satisfies Record<string, ToolTraits>;
