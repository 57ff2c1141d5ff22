// Puts together what the table, the provider's list and the settings say of a model, for its wire to use.
import { UsageError } from "../protocol/errors.ts";
import type { Env } from "../workspace/place.ts";
import { credentialHeaders, credentialOf, requireCredential } from "./accounts/credential.ts";
import type { Chosen } from "./catalogue/model-lists.ts";
import type { Endpoint, Quirks } from "./endpoint.ts";
import type { ProviderContext, Traits } from "./family.ts";
import { isSmall, isTiny } from "./is-small.ts";

const IDLE_TIMEOUT_MS = 360_000;
const [UNKNOWN_CAP, LARGEST_CAP] = [16_384, 64_000];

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

const outputLimitOf = ({ listed, catalogued }: Chosen) => listed.maxOutputTokens ?? catalogued?.outputLimit;

/** The family's guess, corrected by the catalogue. */
function cataloguedTraits({ account: { family }, listed, catalogued = {} }: Chosen): Traits {
  const { contextWindow, efforts, images, reasons } = catalogued;
  const guessed = family.traits?.(listed.id) ?? {};
  const wire = (family.wireVaries && catalogued.wire) || guessed.wire;
  // The catalogue says whether a model reasons, and its id how. Other makers' copies of Claude's wire take a budget.
  const way = guessed.reasoning ?? (wire === "messages" && !efforts?.length ? "budget" : "adaptive");
  const reasoning = reasons === undefined ? guessed.reasoning : reasons ? way : undefined;
  return {
    ...mergeTraits(guessed, { contextWindow, efforts: reasons === false ? [] : efforts, images, wire }),
    reasoning,
  };
}

/** Many hosts refuse a cap that the window has no room for, so it stays within what compaction keeps free. */
function usualCapOf(chosen: Chosen, { contextWindow }: Traits): number | undefined {
  if (chosen.account.family.keyOptional) return undefined;
  const room = contextWindow ? Math.min(contextWindow / 4, Math.max(32_000, contextWindow / 10)) : Infinity;
  return Math.floor(Math.min(outputLimitOf(chosen) ?? UNKNOWN_CAP, room, LARGEST_CAP));
}

/** A model's traits: the family's guess, then the catalogue, its provider's list, what was `measured`, and settings. */
export function modelTraitsOf(
  chosen: Chosen,
  { settings }: ProviderContext,
  measured?: Traits,
): Traits {
  const { id, listed } = chosen;
  const { contextWindow, maxOutputTokens, efforts, images, reasoning } = settings.values.models?.[id] ?? {};
  const guessed = cataloguedTraits(chosen);
  // A list states the most that a reply may have, where we want a cap only if the wire requires one.
  const cap = guessed.maxOutputTokens && Math.min(guessed.maxOutputTokens, outputLimitOf(chosen) ?? Infinity);
  const found = mergeTraits(guessed, { ...listed, maxOutputTokens: cap }, measured);
  const stated: Traits = { contextWindow, maxOutputTokens, efforts, images };
  if (reasoning === false) stated.reasoning = "off";
  else if ((reasoning || efforts?.length) && (found.reasoning ?? "off") === "off") stated.reasoning = "adaptive";
  // No setting can make a server read more than it was started with.
  if (measured?.contextWindow) stated.contextWindow = Math.min(measured.contextWindow, contextWindow ?? Infinity);
  return mergeTraits(found, stated);
}

export function endpointOf(chosen: Chosen, traits: Traits, context: ProviderContext): Endpoint {
  const { id, account, listed } = chosen;
  const { family } = account;
  const wire = traits.wire ?? family.wire;
  const { place, settings } = context;
  const { reasoning: wantsReasoning = true, pins } = settings.values.engine ?? {};
  const reasoning = (wantsReasoning && traits.reasoning) || "off";
  const promptCaching = place.env.MERCURY_PROMPT_CACHING !== "0";
  const quirks: Quirks = { ...family.quirks, ...traits.quirks };
  if (isTiny(listed.id, traits)) delete quirks.constrain;
  const body = (sessionId: string) => ({
    ...(traits.reasoning && family.thinking?.(reasoning !== "off")),
    ...(promptCaching && family.caching?.(sessionId)),
    ...quirks.body?.(sessionId),
  });
  return {
    id,
    wireId: (family.id === "anthropic" && pins?.[id]) || listed.id,
    label: family.label,
    wire,
    // The Messages wire has the version in its own path.
    baseUrl: family.wireVaries && wire === "messages" ? account.baseUrl.replace(/\/v1$/, "") : account.baseUrl,
    // The credential is looked up afresh, so that signing in again takes effect in a session that is already open.
    headers: async (sessionId, renew) => ({
      ...family.headers?.(sessionId),
      ...await credentialHeaders({ ...family, wire }, requireCredential(family, context), renew),
    }),
    async refused(status, message) {
      const { recordRefusal, remedyFor } = await import("./accounts/refusal.ts");
      const credential = credentialOf(family, context);
      // The refusal matters more than a failure to note it.
      if (credential) await recordRefusal(family, credential, { status, message }, place).catch(() => {});
      return remedyFor(family, credential);
    },
    maxOutputTokens: countIn(place.env, "MERCURY_MAX_OUTPUT_TOKENS") ?? traits.maxOutputTokens,
    usualCap: usualCapOf(chosen, traits),
    reasoning,
    efforts: traits.efforts ?? [],
    images: traits.images ?? false,
    isSmall: settings.values.models?.[id]?.small ?? isSmall(listed.id, traits),
    promptCaching,
    idleTimeoutMs: idleTimeoutIn(place.env),
    startTimeoutMs: countIn(place.env, "MERCURY_API_TIMEOUT_MS"),
    quirks: { ...quirks, body },
  };
}
