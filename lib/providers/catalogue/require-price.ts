import { UsageError } from "../../protocol/errors.ts";
import type { ProviderContext } from "../family.ts";
import type { Chosen } from "./model-lists.ts";
import { priceOf } from "./price-of.ts";

const ONE_TOKEN = { input_tokens: 1, cached_input_tokens: 0, cache_write_input_tokens: 0, output_tokens: 1 };

/** Throws for a model whose spending a budget could not count. OpenRouter states the cost of each reply. */
export function requirePrice(chosen: Chosen, context: ProviderContext): void {
  if (chosen.account.family.id === "openrouter") return;
  if (priceOf({ usage: ONE_TOKEN }, chosen, context) !== undefined) return;
  const setting = `"models": { "${chosen.id}": { "prices": { "input": 1, "output": 5 } } }`;
  throw new UsageError(
    `Cannot keep to --budget with "${chosen.id}": it has no price; set models.<id>.prices in dollars for a million tokens, as in ${setting}`,
  );
}
