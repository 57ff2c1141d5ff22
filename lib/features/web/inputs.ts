// What the web tools take.
import * as v from "valibot";

export const fetchInput = v.object({
  url: v.optional(v.string()),
  urls: v.optional(v.pipe(v.array(v.string()), v.maxLength(3))),
  prompt: v.optional(v.string()),
  from: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
});

export const searchInput = v.object({
  query: v.pipe(v.string(), v.trim(), v.nonEmpty()),
  allowed_domains: v.optional(v.array(v.string())),
  blocked_domains: v.optional(v.array(v.string())),
});

export type FetchInput = v.InferOutput<typeof fetchInput>;
export type SearchInput = v.InferOutput<typeof searchInput>;
