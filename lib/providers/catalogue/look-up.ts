// Prices and context windows from @pydantic/genai-prices. Loading it costs more than the rest of a run's start-up, so
// the providers that most runs use are read from a digest of it, which scripts/price-digest.ts writes.
import type { ModelPrice } from "@pydantic/genai-prices";
import type { Family } from "../family.ts";
import type { Rates } from "./rates.ts";

interface CatalogueEntry {
  /** The catalogue's name for the model, of which the id that was asked for may be a variant. */
  id: string;
  contextWindow?: number;
  rates: Rates;
}

export interface DigestRow extends Omit<CatalogueEntry, "rates"> {
  /** A regular expression for its ids, in lower case. */
  match: string;
  /** Oldest first. Each holds from its date. */
  schedule: { from?: string; rates: Rates }[];
}

const DIGESTS: Record<string, () => Promise<{ default: DigestRow[] }>> = {
  anthropic: () => import("./digests/anthropic.json", { with: { type: "json" } }),
  openai: () => import("./digests/openai.json", { with: { type: "json" } }),
  google: () => import("./digests/google.json", { with: { type: "json" } }),
};

export const ratesIn = (price: ModelPrice): Rates => ({
  input: price.input_mtok,
  output: price.output_mtok,
  cacheRead: price.cache_read_mtok,
  cacheWrite: price.cache_write_mtok,
});

function fromDigest(rows: DigestRow[], id: string): CatalogueEntry | undefined {
  const row = rows.find((row) => row.id === id) ?? rows.find(({ match }) => new RegExp(match).test(id));
  const current = row?.schedule.findLast(({ from }) => !from || Date.parse(from) <= Date.now());
  return row && current && { id: row.id, contextWindow: row.contextWindow, rates: current.rates };
}

/** Asks the library itself. */
export async function fromLibrary(providerId: string, id: string): Promise<CatalogueEntry | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const found = calcPrice({}, id, { providerId });
  if (!found) return undefined;
  return { id: found.model.id, contextWindow: found.model.context_window, rates: ratesIn(found.model_price) };
}

/** What the catalogue says of a model, at the rates that hold now. */
export async function lookUp({ catalogue }: Family, wireId: string): Promise<CatalogueEntry | undefined> {
  if (!catalogue) return undefined;
  const digest = await DIGESTS[catalogue]?.();
  return digest ? fromDigest(digest.default, wireId.toLowerCase()) : fromLibrary(catalogue, wireId);
}
