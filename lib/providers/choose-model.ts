// From what the user asked for, or from nothing, to one model on one account.
import { MercuryError } from "../protocol/errors.ts";
import type { Account } from "./accounts/account.ts";
import { accountOf, overriddenAddress } from "./accounts/address.ts";
import { credentialOf, credentialsOf, requireCredential } from "./accounts/credential.ts";
import { signInLedger } from "./accounts/records.ts";
import { type Catalogue, catalogueOf, lookUp, spellingIn } from "./catalogue/look-up.ts";
import { type Chosen, type ListedModel, type ModelList, newestOf, savedList } from "./catalogue/model-lists.ts";
import { SHARED_KEY_VARIABLES } from "./families.ts";
import type { Family, Line, ProviderContext } from "./family.ts";
import { isDisabled, knownFamilies } from "./known-families.ts";
import { type Choice, isOnRoster, LOCAL_PREFIX, parseModelId, spelledId, unusableModel } from "./model-id.ts";
import { unlessHurried } from "./unless-hurried.ts";

const LIST_LIFE_MS = 24 * 3600_000;

/** A run waits on the catalogue only briefly, and an id that it never learns costs one try in six hours. */
const REFRESH = { timeoutMs: 3000, restMs: 6 * 3600_000 };

/** A provider's list, or undefined when it cannot be had: the model call will then say what is wrong. */
async function tryFetching(account: Account, context: ProviderContext): Promise<ModelList | undefined> {
  const { tryFetchModels } = await import("./catalogue/fetch-models.ts");
  return unlessHurried(() => tryFetchModels(account, context.place), context);
}

/** Anthropic's list leaves out aliases, and a gateway's may leave out anything: such ids go unchecked. */
function needsNoList(family: Family, wireId: string, catalogue: Catalogue, { settings }: ProviderContext): boolean {
  const { engine, models } = settings.values;
  const entry = lookUp(catalogue, family, wireId);
  return !family.ids?.test(wireId) || Boolean(engine?.pins?.[wireId] ?? models?.[wireId] ?? (entry && !entry.isGuess));
}

async function exactModel(
  account: Account,
  wireId: string,
  catalogue: Catalogue,
  context: ProviderContext,
): Promise<ListedModel> {
  const { family } = account;
  if (family.cloud) return { id: wireId };
  const names = [wireId, wireId.replace(family.idSuffix ?? /$/, "")].map((name) => name.toLowerCase());
  const findIn = (list?: ModelList) => {
    const found = list?.models.find(({ id }) => names.includes(id.toLowerCase()));
    return found && { ...found, id: found.id.length === wireId.length ? found.id : wireId };
  };
  const saved = savedList(account, context.place);
  const known = findIn(saved);
  if (known || family.models?.includes(wireId)) return known ?? { id: wireId };
  if (family.id === "anthropic" && needsNoList(family, wireId, catalogue, context)) return { id: wireId };
  if (!saved && family.ids && spellingIn(catalogue, wireId) === wireId) return { id: wireId };

  const fetched = await tryFetching(account, context);
  const found = findIn(fetched);
  if (found || !fetched?.models.length) return found ?? { id: wireId };
  throw unusableModel(spelledId(family, wireId), `${family.label} does not list it; see mercury models`);
}

/** The account's list of the last day, for those that have one to go by. */
async function recentList(account: Account, context: ProviderContext): Promise<ListedModel[]> {
  const { family } = account;
  // Anthropic serves everyone the same, so the catalogue decides, whether or not a sign-in has left a list behind.
  if (family.cloud || (family.id === "anthropic" && !overriddenAddress(family, context.place.env))) return [];
  const saved = savedList(account, context.place);
  const isStale = !saved || Date.now() - saved.fetchedAt > LIST_LIFE_MS;
  return ((isStale && await tryFetching(account, context)) || saved)?.models ?? [];
}

async function newestModel(
  account: Account,
  line: Line | undefined,
  catalogue: Catalogue,
  context: ProviderContext,
): Promise<ListedModel> {
  const { family } = account;
  if (family.models?.[0]) return exactModel(account, family.models[0], catalogue, context);
  const listed = await recentList(account, context);
  const pickFrom = (models: ListedModel[]) =>
    line?.picks.map((pattern) => newestOf(models.filter(({ id }) => pattern.test(id)))).find(Boolean);
  // Anthropic's words name different models, so one never stands in for another.
  const others = family.id === "anthropic" ? [] : listed.filter(({ id }) => family.ids?.test(id) ?? true);
  const newest = pickFrom(listed) ?? newestOf(others) ?? pickFrom(Object.keys(catalogue).map((id) => ({ id })));
  if (newest) return newest;
  const why = family.cloud ? "it has no list to pick from" : "its list could not be read";
  throw new MercuryError(`Cannot pick a model of ${family.label}: ${why}; name one with --model`, "model");
}

/** What the catalogue says of a provider's own model, once it has had the chance to learn of a new one. */
async function catalogued({ id, account: { family }, listed }: Chosen, catalogue: Catalogue, context: ProviderContext) {
  const entry = lookUp(catalogue, family, listed.id);
  const isUsers = family.keyOptional || family.id === "azure" || context.settings.values.models?.[id]?.contextWindow;
  if ((entry && !entry.isGuess) || !family.catalogue || isUsers) return entry;
  const { refreshCatalogue } = await import("./catalogue/refresh.ts");
  await unlessHurried(() => refreshCatalogue(context.place, REFRESH), context);
  return lookUp(await catalogueOf(family, context.place), family, listed.id);
}

async function settle(choice: Choice, context: ProviderContext): Promise<Chosen> {
  const { family } = choice;
  const credential = requireCredential(family, context);
  const account = await unlessHurried(() => accountOf(family, credential, context), context)
    ?? { family, credential, baseUrl: overriddenAddress(family, context.place.env) ?? family.baseUrl };
  const catalogue = await catalogueOf(family, context.place);
  const listed = "wireId" in choice
    ? await exactModel(account, choice.wireId, catalogue, context)
    : await newestModel(account, choice.line, catalogue, context);
  if ("isUnclaimed" in choice) return { id: choice.wireId, account, listed };
  const chosen = { id: spelledId(family, listed.id), account, listed };
  return { ...chosen, catalogued: await catalogued(chosen, catalogue, context) };
}

function refuseIfDisabled(id: string, family: Pick<Family, "id">, context: ProviderContext): void {
  if (isDisabled(family, context)) throw unusableModel(id, `engine.disabledProviders turns off ${family.id}`);
}

async function named(id: string, context: ProviderContext): Promise<Chosen> {
  if (id.startsWith(LOCAL_PREFIX)) {
    refuseIfDisabled(id, { id: "local" }, context);
    return (await import("./local/choose-local.ts")).namedLocalModel(id, context);
  }
  const choice = parseModelId(id, context);
  refuseIfDisabled(id, choice.family, context);
  return settle(choice, context);
}

/** Whether the user has set a family up for Mercury, as opposed to having a variable that it happens to read. */
function isSetUp(family: Family, context: ProviderContext): boolean {
  for (const { variable } of credentialsOf(family, context)) {
    if (!variable || !SHARED_KEY_VARIABLES.includes(variable)) return true;
  }
  return family.keyOptional ?? false;
}

/** The family of the latest sign-in. Those that were never signed in to follow, in the table's order. */
export function defaultFamily(context: ProviderContext): Family | undefined {
  const ledger = signInLedger(context.place).read();
  const signedInAt = ({ id }: Family) => ledger[id]?.at ?? 0;
  return knownFamilies(context)
    .sort((a, b) => signedInAt(b) - signedInAt(a))
    .find((family) => !isDisabled(family, context) && isSetUp(family, context));
}

/** The id that the environment or settings name, if they do. */
export function configuredModelId({ place, settings }: ProviderContext): string | undefined {
  return place.env.MERCURY_MODEL || settings.values.engine?.model;
}

async function firstUsableOnRoster(context: ProviderContext): Promise<Chosen | undefined> {
  for (const entry of context.settings.values.engine?.roster ?? []) {
    try {
      if (!entry.endsWith("*")) return await named(entry, context);
    } catch (error) {
      if (!(error instanceof MercuryError)) throw error;
    }
  }
}

function nothingToRunOn(context: ProviderContext): MercuryError {
  const unchosen = knownFamilies(context).find((family) =>
    !isDisabled(family, context) && credentialOf(family, context)
  );
  const [first, others] = unchosen
    ? [`name a model of ${unchosen.label} with --model (see mercury models)`, "or run mercury auth login"]
    : ["set a key such as ANTHROPIC_API_KEY", "run mercury auth login, or serve a model here with mercury host start"];
  // The headless image has no sign-in.
  const remedy = context.place.env.MERCURY_IMAGE ? first : `${first}, ${others}`;
  return new MercuryError(`Cannot start: not signed in to any provider; ${remedy}`, "auth");
}

async function byDefault(context: ProviderContext): Promise<Chosen> {
  const family = defaultFamily(context);
  const preferred = family
    ? await settle({ family, line: family.lines?.[0] }, context)
    : await (await import("./local/choose-local.ts")).defaultLocalModel(context);
  if (preferred && isOnRoster(preferred.id, context)) return preferred;
  const chosen = await firstUsableOnRoster(context) ?? preferred;
  if (!chosen) throw nothingToRunOn(context);
  return chosen;
}

/** Settles an id, a bare word or, given neither, the default. Rejects with a line that names the remedy. */
export async function chooseModel(id: string | undefined, context: ProviderContext): Promise<Chosen> {
  const wanted = id ?? configuredModelId(context);
  const chosen = wanted === undefined ? await byDefault(context) : await named(wanted.trim(), context);
  if (isOnRoster(chosen.id, context)) return chosen;
  throw unusableModel(chosen.id, `engine.roster allows only ${context.settings.values.engine?.roster?.join(", ")}`);
}

/** As `chooseModel`, for a view that has something to show even without a model. */
export async function usableModel(id: string | undefined, context: ProviderContext): Promise<Chosen | undefined> {
  try {
    return await chooseModel(id, context);
  } catch (error) {
    if (!(error instanceof MercuryError)) throw error;
  }
}
