import type { Models, Usage } from "../protocol/rows.ts";
import type { Cost } from "./records.ts";

export const NO_USAGE: Usage = {
  input_tokens: 0,
  cached_input_tokens: 0,
  cache_write_input_tokens: 0,
  output_tokens: 0,
};

function addUsage(a: Usage, b: Usage): Usage {
  const reasoning = (a.reasoning_output_tokens ?? 0) + (b.reasoning_output_tokens ?? 0);
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    cached_input_tokens: a.cached_input_tokens + b.cached_input_tokens,
    cache_write_input_tokens: a.cache_write_input_tokens + b.cache_write_input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    ...(reasoning > 0 && { reasoning_output_tokens: reasoning }),
  };
}

const addCost = (a: number | undefined, b: number | undefined) => (b === undefined ? a : (a ?? 0) + b);

/** What some model calls used and cost. */
export class Totals {
  usage = NO_USAGE;
  models: Models = {};
  /** Of the priced calls; absent while there are none. */
  costUsd: number | undefined;
  apiMs = 0;

  add(model: string, { usage, costUsd, apiMs }: Cost): void {
    const before = this.models[model];
    const after = {
      ...addUsage(before ?? NO_USAGE, usage),
      web_searches: 0,
      cost_usd: addCost(before?.cost_usd, costUsd),
    };
    this.models = { ...this.models, [model]: after };
    this.usage = addUsage(this.usage, usage);
    this.costUsd = addCost(this.costUsd, costUsd);
    this.apiMs += apiMs;
  }
}
