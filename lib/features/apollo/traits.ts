import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  ApolloReview: { name: "ApolloReview", kind: "switch_mode", label: "Review", subject: () => "the specification" },
} satisfies Record<string, ToolTraits>;
