import * as v from "valibot";

export const terminalInput = v.object({
  id: v.optional(v.string(), "main"),
  command: v.optional(v.string()),
  keys: v.optional(v.string()),
  wait_for: v.optional(v.string()),
  timeout: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(600_000)), 30_000),
});

export type TerminalInput = v.InferOutput<typeof terminalInput>;
