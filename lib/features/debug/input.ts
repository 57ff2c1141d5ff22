import * as v from "valibot";
import { ADAPTERS } from "./adapters.ts";

const wholeFrom = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least));

export const debugInput = v.object({
  op: v.picklist(["launch", "breakpoints", "continue", "step", "pause", "stack", "variables", "evaluate", "stop"]),
  program: v.optional(v.string()),
  module: v.optional(v.pipe(v.string(), v.regex(/^[\p{L}\w]+(\.[\p{L}\w]+)*$/u, "expected a Python module's name"))),
  args: v.optional(v.array(v.string())),
  cwd: v.optional(v.string()),
  adapter: v.optional(v.picklist(ADAPTERS.map(({ id }) => id))),
  breakpoints: v.optional(
    v.array(v.object({ file: v.string(), line: wholeFrom(1), condition: v.optional(v.string()) })),
  ),
  step: v.optional(v.picklist(["over", "in", "out"])),
  frame: v.optional(wholeFrom(0)),
  reference: v.optional(wholeFrom(1)),
  expression: v.optional(v.string()),
  timeout: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(600_000))),
});

export type DebugInput = v.InferOutput<typeof debugInput>;
