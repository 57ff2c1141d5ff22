// What each signed-in provider says is left, beside what a session has spent there.
import { MercuryError } from "../../protocol/errors.ts";
import type { Models } from "../../protocol/rows.ts";
import { counted } from "../../protocol/words.ts";
import type { Account } from "../../providers/accounts/account.ts";
import { accountOf } from "../../providers/accounts/address.ts";
import { credentialOf } from "../../providers/accounts/credential.ts";
import { signInStates, usableFamilies } from "../../providers/accounts/sign-in-state.ts";
import type { Chosen } from "../../providers/catalogue/model-lists.ts";
import { usableModel } from "../../providers/choose-model.ts";
import type { Family, ProviderContext } from "../../providers/family.ts";
import { rootOf } from "../../providers/local/discover.ts";
import { isCodingPlan, type Money, READERS, type Stated } from "./readers.ts";

const NOT_REPORTED = "credits: not reported by the provider";

/** A session's model, and its totals so far. */
interface SessionSpend {
  model: string;
  models: Models;
}

interface Sample {
  account: Account;
  stated: Stated;
  /** The address that was asked. */
  source?: string;
  observedAt: number;
  failure?: string;
}

async function sample(family: Family, context: ProviderContext): Promise<Sample> {
  const { place } = context;
  const credential = credentialOf(family, context);
  let account: Account = { family, baseUrl: family.baseUrl, credential };
  try {
    const reader = READERS[family.id];
    if (reader) account = await accountOf(family, credential, context);
    const source = reader?.address(account, place);
    const stated = reader && source ? await reader.read(account, source, place) : {};
    return { account, stated, source, observedAt: Date.now() };
  } catch (error) {
    if (!(error instanceof MercuryError)) throw error;
    return { account, stated: {}, observedAt: Date.now(), failure: `usage could not be read: ${error.message}` };
  }
}

function spendOn(family: Family, models: Models) {
  const rows = Object.entries(models)
    .filter(([id]) => family.ids?.test(id) ?? id.startsWith(`${family.id}/`))
    .map(([id, used]) =>
      [id, {
        inputTokens: used.input_tokens,
        outputTokens: used.output_tokens,
        costUSD: used.cost_usd ?? null,
      }] as const
    );
  const total = (field: "inputTokens" | "outputTokens" | "costUSD") =>
    rows.reduce((sum, [, row]) => sum + (row[field] ?? 0), 0);
  return {
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    costUSD: total("costUSD"),
    byModel: Object.fromEntries(rows),
  };
}

function sourceKindOf(account: Account, { place }: ProviderContext) {
  if (account.family.server) return "local";
  return account.credential?.kind === "oauth" || isCodingPlan(account, place) ? "subscription" : "api-key";
}

function readingOf({ account, stated, source, observedAt, failure }: Sample, models: Models, context: ProviderContext) {
  const { family } = account;
  const { tier, credits, figures = [], windows = [] } = stated;
  const stamp = {
    observedAt: new Date(observedAt).toISOString(),
    source,
    freshness: { state: "live", ageMs: Date.now() - observedAt },
  };
  const isSilent = !credits && windows.length === 0 && !family.server;
  return {
    provider: family.id,
    sourceKind: sourceKindOf(account, context),
    label: family.label,
    tier,
    windows: windows.map((window) => ({ ...window, state: window.usedPct >= 100 ? "exhausted" : "open", ...stamp })),
    pools: [],
    credits: credits && { ...credits, ...stamp },
    figures: figures.map((figure) => ({ ...figure, ...stamp })),
    absence: failure ?? (isSilent ? NOT_REPORTED : undefined),
    spend: spendOn(family, models),
  };
}

type Reading = ReturnType<typeof readingOf>;

const money = (
  { amount, currency }: Money,
) => (currency === "USD" ? `$${amount.toFixed(2)}` : `${amount.toFixed(2)} ${currency}`);

function figuresOf({ windows, credits, figures }: Reading): string[] {
  return [
    ...windows.map(({ label, usedPct }) => `${label} ${Math.round(usedPct)}% used`),
    ...(credits ? [`credits: ${money(credits)}`] : []),
    ...figures.map((figure) => `${figure.label}: ${money(figure)}`),
  ];
}

function lineOf(chosen: Chosen | undefined, active: Reading | undefined, readings: Reading[]): string {
  const parts = [chosen ? `${chosen.id} on ${chosen.account.family.label}` : "no model to run on"];
  if (chosen?.account.family.server) parts[0] += ` at ${rootOf(chosen.account.baseUrl)}`;
  if (active) parts.push(...figuresOf(active), ...(active.absence ? [active.absence] : []));
  for (const other of readings.filter((reading) => reading !== active)) {
    const figures = figuresOf(other);
    if (figures.length > 0) parts.push(`${other.label} ${figures.join(", ")}`);
  }
  const count = readings.filter(({ sourceKind }) => sourceKind === "subscription").length;
  return [...parts, `${counted(count, "subscription")} signed in`].join(" · ");
}

/** Asks each signed-in provider that has a reader, once. `line` is the whole reading in brief. */
export async function readUsage(context: ProviderContext, session?: SessionSpend) {
  const [chosen, samples] = await Promise.all([
    usableModel(session?.model, context),
    Promise.all(usableFamilies(context).map((family) => sample(family, context))),
  ]);
  if (chosen?.account.family.id === "local") {
    samples.push({ account: chosen.account, stated: {}, observedAt: Date.now() });
  }
  const providers = samples.map((sample) => readingOf(sample, session?.models ?? {}, context));
  const active = providers.find(({ provider }) => provider === chosen?.account.family.id);
  return {
    schema: 1,
    readAt: new Date().toISOString(),
    line: lineOf(chosen, active, providers),
    model: chosen?.id ?? null,
    sampled: samples.some(({ source }) => source),
    signIns: signInStates(context).map(({ id, signedIn, label, source }) => ({
      provider: id,
      credentialed: signedIn,
      label,
      identity: source ?? undefined,
    })),
    active: active ?? null,
    providers,
  };
}
