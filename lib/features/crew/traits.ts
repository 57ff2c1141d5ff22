import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  Crewmate: {
    name: "Crewmate",
    kind: "think",
    argument: { field: "crewmate_type", others: { description: "", prompt: "." } },
  },
  SendMessage: { name: "SendMessage", suitsReadOnly: true, harmless: true },
  ResumeCrewmate: { name: "ResumeCrewmate", harmless: true },
} satisfies Record<string, ToolTraits>;
