// Puts together what the table, the provider's list and the settings say of a model, for its wire to use.
import { UsageError } from "../protocol/errors.ts";
import type { Env } from "../workspace/place.ts";
import { credentialHeaders, credentialOf, requireCredential } from "./accounts/credential.ts";
import { lookUp } from "./catalogue/look-up.ts";
import type { Chosen } from "./catalogue/model-lists.ts";
import type { Endpoint, Quirks } from "./endpoint.ts";
import type { ProviderContext, Traits } from "./family.ts";
import { isSmall } from "./is-small.ts";

const IDLE_TIMEOUT_MS = 360_000;

/** What a model's calls need. */
export interface Prepared {
  traits: Traits;
  endpoint: Endpoint;
  overflowsSilently?: boolean;
}

function countIn(env: Env, variable: string): number | undefined {
  const value = env[variable]?.trim();
  if (!value) return undefined;
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw new UsageError(`Cannot use ${variable}="${value}": give a whole number above zero, of nine digits at most`);
}

/** How many milliseconds a reply may go without progress. */
export const idleTimeoutIn = (env: Env): number => countIn(env, "MERCURY_STREAM_IDLE_TIMEOUT_MS") ?? IDLE_TIMEOUT_MS;

/** Takes each trait from the last source that states it. */
function mergeTraits(...sources: (Traits | undefined)[]): Traits {
  return Object.fromEntries(
    sources.flatMap((source) => Object.entries(source ?? {})).filter(([, value]) => value !== undefined),
  );
}

/** A model's traits: the family's guess, then its provider's list, then what its server `measured`, then settings. */
export function modelTraitsOf(
  { id, account, listed }: Chosen,
  { settings }: ProviderContext,
  measured?: Traits,
): Traits {
  const { contextWindow, maxOutputTokens, efforts, images, reasoning } = settings.values.models?.[id] ?? {};
  const guessed = account.family.traits?.(listed.id);
  // A list states the most that a reply may have, where we want a cap only if the wire requires one.
  const cap = guessed?.maxOutputTokens && Math.min(guessed.maxOutputTokens, listed.maxOutputTokens ?? Infinity);
  const found = mergeTraits(guessed, { ...listed, maxOutputTokens: cap }, measured);
  const stated: Traits = { contextWindow, maxOutputTokens, efforts, images };
  if (reasoning === false) stated.reasoning = "off";
  else if ((reasoning || efforts?.length) && (found.reasoning ?? "off") === "off") stated.reasoning = "adaptive";
  // No setting can make a server read more than it was started with.
  if (measured?.contextWindow) stated.contextWindow = Math.min(measured.contextWindow, contextWindow ?? Infinity);
  return mergeTraits(found, stated);
}

/** The window of a model: from settings or its provider if they say, else from the catalogue, else by its family. */
export async function contextWindowOf(chosen: Chosen, context: ProviderContext): Promise<number | undefined> {
  const { id, account: { family }, listed } = chosen;
  return context.settings.values.models?.[id]?.contextWindow
    ?? listed.contextWindow
    ?? (await lookUp(family, listed.id))?.contextWindow
    ?? family.traits?.(listed.id).contextWindow;
}

export function endpointOf({ id, account, listed }: Chosen, traits: Traits, context: ProviderContext): Endpoint {
  const { family } = account;
  const { place, settings } = context;
  const { reasoning: wantsReasoning = true, pins } = settings.values.engine ?? {};
  const reasoning = (wantsReasoning && traits.reasoning) || "off";
  const promptCaching = place.env.MERCURY_PROMPT_CACHING !== "0";
  const quirks: Quirks = { ...family.quirks, ...traits.quirks };
  const switches = {
    ...(traits.reasoning && family.thinking?.(reasoning !== "off")),
    ...(promptCaching && family.caching?.(listed.id)),
  };
  return {
    id,
    wireId: (family.id === "anthropic" && pins?.[id]) || listed.id,
    label: family.label,
    wire: traits.wire ?? family.wire,
    baseUrl: account.baseUrl,
    // The credential is looked up afresh, so that signing in again takes effect in a session that is already open.
    headers: async (sessionId, renew) => ({
      ...family.headers?.(sessionId),
      ...await credentialHeaders(family, requireCredential(family, context), renew),
    }),
    async refused(status, message) {
      const { recordRefusal, remedyFor } = await import("./accounts/refusal.ts");
      const credential = credentialOf(family, context);
      // The refusal matters more than a failure to note it.
      if (credential) await recordRefusal(family, credential, { status, message }, place).catch(() => {});
      return remedyFor(family, credential);
    },
    maxOutputTokens: countIn(place.env, "MERCURY_MAX_OUTPUT_TOKENS") ?? traits.maxOutputTokens,
    reasoning,
    efforts: traits.efforts ?? [],
    images: traits.images ?? false,
    isSmall: settings.values.models?.[id]?.small ?? isSmall(listed.id, traits),
    promptCaching,
    idleTimeoutMs: idleTimeoutIn(place.env),
    startTimeoutMs: countIn(place.env, "MERCURY_API_TIMEOUT_MS"),
    quirks: { ...quirks, body: (sessionId) => ({ ...switches, ...quirks.body?.(sessionId) }) },
  };
}
