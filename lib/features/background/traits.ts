import type { ToolTraits } from "../../tools/traits.ts";

export const TRAITS = {
  Monitor: { name: "Monitor", argument: { field: "command", others: { description: "" } } },
  Service: { name: "Service", argument: { field: "command", others: { op: "start", name: "service" } } },
  TaskStop: { name: "TaskStop", harmless: true },
  Wait: {
    name: "Wait",
    argument: { field: "until" },
    subject: ({ id, until }) => [id, until].filter(Boolean).join(" until "),
  },
} satisfies Record<string, ToolTraits>;
