// Brings the catalogue up to date from models.dev. The request carries no key, and says nothing of the user's model.
import * as v from "valibot";
import { EFFORTS } from "../../protocol/modes.ts";
import { RecordFile } from "../../settings/record-file.ts";
import type { Place } from "../../workspace/place.ts";
import { checkedAddress } from "../accounts/address.ts";
import { askService, lenient, unlessItFails } from "../ask-service.ts";
import type { Wire } from "../endpoint.ts";
import type { DigestName } from "./digests.ts";
import type { Entry } from "./entry.ts";
import { savedDigest } from "./look-up.ts";
import type { Prices } from "./rates.ts";

const ADDRESS = "https://models.dev/api.json";

/** Each provider's name at models.dev. */
const PROVIDERS: Record<DigestName, string> = {
  anthropic: "anthropic",
  openai: "openai",
  gemini: "google",
  zai: "zai",
  moonshot: "moonshotai",
  deepseek: "deepseek",
  xai: "xai",
  meta: "meta",
  mistral: "mistral",
  minimax: "minimax",
  cohere: "cohere",
  qwen: "alibaba",
  openrouter: "openrouter",
  huggingface: "huggingface",
  zen: "opencode",
  together: "togetherai",
  groq: "groq",
  cerebras: "cerebras",
  fireworks: "fireworks-ai",
  bedrock: "amazon-bedrock",
  vertex: "google-vertex",
  azure: "azure",
  "kimi-coding": "kimi-for-coding",
};

/** It names a model's wire by the library that speaks it. */
const WIRES: Record<string, Wire> = {
  "@ai-sdk/anthropic": "messages",
  "@ai-sdk/openai": "responses",
  "@ai-sdk/google": "gemini",
  "@ai-sdk/openai-compatible": "chat",
};

const count = lenient(v.pipe(v.number(), v.safeInteger(), v.minValue(1)));
const price = lenient(v.pipe(v.number(), v.minValue(0)));
const texts = lenient(v.array(v.nullable(v.string())));
const Cost = v.object({ input: price, output: price, cache_read: price, cache_write: price });

const Model = v.object({
  tool_call: lenient(v.boolean()),
  reasoning: lenient(v.boolean()),
  reasoning_options: lenient(v.array(v.object({ type: v.string(), values: texts }))),
  modalities: lenient(v.object({ input: texts })),
  limit: lenient(v.object({ context: count, input: count, output: count })),
  provider: lenient(v.object({ npm: v.string() })),
  cost: lenient(v.object({
    ...Cost.entries,
    tiers: lenient(v.array(v.object({ ...Cost.entries, tier: v.object({ type: v.string(), size: count }) }))),
  })),
});
type Model = v.InferOutput<typeof Model>;

const Provider = lenient(v.object({ models: v.record(v.string(), lenient(Model)) }));

const pricesIn = ({ input, output, cache_read, cache_write }: v.InferOutput<typeof Cost>): Prices => (
  { input, output, cacheRead: cache_read, cacheWrite: cache_write }
);

function entryOf(id: string, { reasoning, reasoning_options, modalities, limit, provider, cost }: Model): Entry {
  const levels = reasoning_options?.find(({ type }) => type === "effort")?.values;
  const tiers = cost?.tiers?.flatMap(({ tier: { type, size }, ...prices }) =>
    type === "context" && size ? { above: size, ...pricesIn(prices) } : []
  );
  return {
    contextWindow: limit?.input ?? limit?.context,
    outputLimit: limit?.output,
    reasons: reasoning,
    efforts: levels && EFFORTS.filter((effort) => levels.includes(effort)),
    images: modalities?.input?.includes("image"),
    wire: provider && WIRES[provider.npm],
    // A subscription lists its models at zero, which is no price.
    rates: cost && (cost.input || /free/.test(id))
      ? { ...pricesIn(cost), tiers: tiers?.sort((a, b) => a.above - b.above) }
      : undefined,
  };
}

/**
 * Fetches the catalogue, unless that was tried in the last `restMs` or `MERCURY_CATALOGUE_URL` is `none`. A failure
 * leaves what was known before.
 */
export async function refreshCatalogue(place: Place, { restMs = 0, timeoutMs = 5000 } = {}): Promise<void> {
  const given = place.env.MERCURY_CATALOGUE_URL || ADDRESS;
  const tries = new RecordFile<number>(place, "cache/catalogue/tries.json", { disposable: true });
  if (given === "none" || Math.abs(Date.now() - (tries.read().last ?? 0)) < restMs) return;
  const address = checkedAddress(given, "MERCURY_CATALOGUE_URL");
  const madeAt = Date.now();
  // Where nothing can be saved, there is nothing to gain.
  if (!await tries.set("last", madeAt).then(() => true, () => false)) return;

  const reply = await unlessItFails(askService(address, place, { timeoutMs }));
  const providers = v.parse(v.fallback(v.record(v.string(), v.unknown()), {}), reply);
  for (const [name, provider] of Object.entries(PROVIDERS) as [DigestName, string][]) {
    const entries = Object.entries(v.parse(Provider, providers[provider])?.models ?? {})
      .flatMap(([id, model]) => (model && model.tool_call !== false ? [[id, entryOf(id, model)] as const] : []));
    if (entries.length === 0) continue;
    await savedDigest(name, place).set("digest", { madeAt, models: Object.fromEntries(entries) }).catch(() => {});
  }
}
