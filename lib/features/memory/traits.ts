import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  Retain: { name: "Retain", harmless: true },
  Recall: { name: "Recall", suitsReadOnly: true, harmless: true },
  Correct: { name: "Correct", harmless: true },
} satisfies Record<string, ToolTraits>;
