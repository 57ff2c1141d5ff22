import type { ToolTraits } from "../../tools/traits.ts";

const STEPS = ["type", "click", "hover", "press", "evaluate"];

export const TRAITS = {
  Browser: {
    name: "Browser",
    kind: "fetch",
    argument: { field: "url" },
    subject: (input) =>
      [input.url, ...STEPS.map((step) => input[step] && `${step} ${input[step]}`), input.screenshot && "screenshot"]
        .filter(Boolean).join(", "),
  },
} satisfies Record<string, ToolTraits>;
