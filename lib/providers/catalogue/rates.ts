import type { Usage } from "../../protocol/rows.ts";

/** US dollars for a million tokens. With tiers, all of a reply is charged at the last one whose start its prompt passes. */
type Rate = number | { base: number; tiers: { start: number; price: number }[] };

export type Rates = Partial<Record<"input" | "output" | "cacheRead" | "cacheWrite", Rate>>;

function rateAt(rate: Rate, promptTokens: number): number {
  if (typeof rate === "number") return rate;
  return rate.tiers.findLast(({ start }) => promptTokens > start)?.price ?? rate.base;
}

/** What a reply cost in US dollars, or undefined when a rate is missing. */
export function costOf(usage: Usage, rates: Rates): number | undefined {
  const { input, output, cacheRead = input, cacheWrite = input } = rates;
  if (input === undefined || output === undefined) return undefined;
  const charge = (tokens: number, rate: Rate = 0) => tokens * rateAt(rate, usage.input_tokens);
  const uncached = Math.max(0, usage.input_tokens - usage.cached_input_tokens - usage.cache_write_input_tokens);
  const millionths = charge(uncached, input)
    + charge(usage.cached_input_tokens, cacheRead)
    + charge(usage.cache_write_input_tokens, cacheWrite)
    + charge(usage.output_tokens, output);
  return millionths / 1e6;
}
