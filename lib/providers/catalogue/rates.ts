import type { Usage } from "../../protocol/rows.ts";

/** US dollars for a million tokens. */
export type Prices = Partial<Record<"input" | "output" | "cacheRead" | "cacheWrite", number>>;

export interface Rates extends Prices {
  /** Smallest first. All of a reply is charged at the last tier that its prompt is `above`. */
  tiers?: (Prices & { above: number })[];
}

/** What a reply cost in US dollars, or undefined when a rate is missing. `stated` prices outrank the rates. */
export function costOf(usage: Usage, rates: Rates = {}, stated: Prices = {}): number | undefined {
  const tier = rates.tiers?.findLast(({ above }) => usage.input_tokens > above);
  const prices = { ...rates, ...tier, ...stated };
  const { input, output } = prices;
  if (input === undefined || output === undefined) return undefined;
  const uncached = Math.max(0, usage.input_tokens - usage.cached_input_tokens - usage.cache_write_input_tokens);
  const millionths = uncached * input
    + usage.cached_input_tokens * (prices.cacheRead ?? input)
    + usage.cache_write_input_tokens * (prices.cacheWrite ?? input)
    + usage.output_tokens * output;
  return millionths / 1e6;
}
