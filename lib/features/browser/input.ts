import * as v from "valibot";

const text = v.optional(v.string());
const flag = v.optional(v.boolean());

export const browserInput = v.object({
  url: text,
  width: v.optional(v.pipe(v.number(), v.integer(), v.minValue(200), v.maxValue(2000))),
  type: text,
  text,
  click: text,
  hover: text,
  press: text,
  evaluate: text,
  wait_for: text,
  screenshot: flag,
  close: flag,
});

export type BrowserInput = v.InferOutput<typeof browserInput>;
