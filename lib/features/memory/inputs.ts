// What the memory tools take.
import * as v from "valibot";

const words = v.pipe(v.string(), v.trim(), v.nonEmpty());

const item = v.object({
  content: words,
  context: v.optional(v.string()),
  topic: v.optional(v.string()),
  pin: v.optional(v.boolean()),
});

export const retainInput = v.object({ items: v.pipe(v.array(item), v.minLength(1), v.maxLength(20)) });

export const recallInput = v.object({
  query: v.optional(v.string()),
  read: v.optional(v.string()),
  limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(20))),
});

export const correctInput = v.object({
  op: v.picklist(["supersede", "amend", "retract"]),
  id: words,
  reason: words,
  content: v.optional(words),
  replacementId: v.optional(words),
});

export type RetainItem = v.InferOutput<typeof item>;
export type RecallInput = v.InferOutput<typeof recallInput>;
export type CorrectInput = v.InferOutput<typeof correctInput>;
