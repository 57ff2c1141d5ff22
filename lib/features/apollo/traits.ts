import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  ApolloReview: {
    name: "ApolloReview",
    kind: "switch_mode",
    label: "Review",
    subject: () => "the specification",
    summary({ output }) {
      const [, added] = output.split("\nThe user adds: ");
      return (output.startsWith("Approved") ? "Approved" : "More questions") + (added ? `: ${added}` : "");
    },
  },
} satisfies Record<string, ToolTraits>;
