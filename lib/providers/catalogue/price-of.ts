import type { ProviderContext } from "../family.ts";
import type { Reply } from "../model.ts";
import type { Chosen } from "./model-lists.ts";
import { costOf } from "./rates.ts";

/** What a call costs: at the user's own prices, or else as the provider billed it, or else by the catalogue. */
export function priceOf(
  { usage, costUsd }: Pick<Reply, "usage" | "costUsd">,
  { id, account: { family }, catalogued }: Chosen,
  { settings }: Pick<ProviderContext, "settings">,
): number | undefined {
  const stated = settings.values.models?.[id]?.prices;
  if (!stated && costUsd !== undefined) return costUsd;
  if (!stated && family.server) return 0;
  return costOf(usage, catalogued?.rates, stated) ?? costUsd;
}
