// The models that the user's accounts reach: `mercury models`, `mercury://models` and the screen's model picker.
import { MercuryError } from "../protocol/errors.ts";
import type { Effort } from "../protocol/modes.ts";
import type { Account } from "./accounts/account.ts";
import { accountOf } from "./accounts/address.ts";
import { credentialOf } from "./accounts/credential.ts";
import { recordRefusal, refusalOf } from "./accounts/refusal.ts";
import { usableFamilies } from "./accounts/sign-in-state.ts";
import { ServiceError } from "./ask-service.ts";
import { fetchModels } from "./catalogue/fetch-models.ts";
import { catalogueOf, lookUp } from "./catalogue/look-up.ts";
import { type ListedModel, newestFirst, savedList } from "./catalogue/model-lists.ts";
import { usableModel } from "./choose-model.ts";
import { modelTraitsOf } from "./endpoint-of.ts";
import { FAMILIES } from "./families.ts";
import type { Family, ProviderContext } from "./family.ts";
import { discoverServers, rootOf } from "./local/discover.ts";
import { isOnRoster, spelledId } from "./model-id.ts";
import { ROUTES } from "./routes.ts";

interface ReachableModel {
  id: string;
  displayName: string;
  current?: true;
  contextWindow?: number;
  efforts?: readonly Effort[];
  /** Why it cannot be chosen. */
  unavailable?: string;
}

export interface ProviderModels {
  provider: string;
  providerName: string;
  account: string;
  /** `static` models come from settings or the catalogue. When a list is `unread`, they are the ones known from before. */
  list: { kind: "live" | "unread" | "static"; reason?: string };
  models: ReachableModel[];
}

interface ReachableModels {
  readAt: string;
  providers: ProviderModels[];
  notSignedIn: string[];
}

interface Reading extends Pick<ProviderModels, "list"> {
  account: Account;
  models: ListedModel[];
}

/** The last list that was read, or else the catalogue's models of the lines that a maker has words for. */
async function knownBefore(account: Account, { place }: ProviderContext): Promise<ListedModel[]> {
  const { family } = account;
  const saved = savedList(account, place);
  if (saved) return saved.models;
  const models = newestFirst(Object.keys(await catalogueOf(family, place)).map((id) => ({ id })));
  if (family.cloud) return models;
  const newest = family.lines?.flatMap(({ word, picks }) =>
    (word && models.find(({ id }) => picks[0]!.test(id))) || []
  );
  return [...new Set(newest)];
}

async function readList(family: Family, context: ProviderContext): Promise<Reading> {
  const { place } = context;
  const credential = credentialOf(family, context);
  let account: Account = { family, baseUrl: family.baseUrl, credential };
  if (family.models) return { account, list: { kind: "static" }, models: family.models.map((id) => ({ id })) };
  if (family.cloud) {
    const models = family.id === "azure" ? [] : await knownBefore(account, context);
    return { account, list: { kind: "static" }, models };
  }
  try {
    account = await accountOf(family, credential, context);
    return { account, list: { kind: "live" }, models: newestFirst((await fetchModels(account, place)).models) };
  } catch (error) {
    if (!(error instanceof MercuryError)) throw error;
    const isRefused = error instanceof ServiceError && error.isRefusal && credential;
    if (isRefused) await recordRefusal(family, credential, { status: error.status!, message: error.said }, place);
    const reason = (isRefused && refusalOf(family, credential, place)?.line) || error.message;
    return { account, list: { kind: "unread", reason }, models: await knownBefore(account, context) };
  }
}

async function describe({ account, list, models }: Reading, currentId: string | undefined, context: ProviderContext) {
  const { family, credential, baseUrl } = account;
  const catalogue = await catalogueOf(family, context.place);
  const describeModel = (listed: ListedModel): ReachableModel => {
    const catalogued = lookUp(catalogue, family, listed.id);
    const chosen = { id: spelledId(family, listed.id), account, listed, catalogued };
    const { contextWindow, efforts } = modelTraitsOf(chosen, context);
    return {
      id: chosen.id,
      displayName: listed.displayName ?? listed.id,
      current: chosen.id === currentId || undefined,
      contextWindow,
      efforts: efforts?.length ? efforts : undefined,
      unavailable: isOnRoster(chosen.id, context) ? undefined : "not in engine.roster",
    };
  };
  return {
    provider: family.id,
    providerName: family.label,
    account: family.id === "local" ? rootOf(baseUrl) : credential?.source ?? "no key needed",
    list,
    models: models.map(describeModel),
  };
}

/** Asks every signed-in provider and local server at once. A session passes its own model as `currentId`. */
export async function reachableModels(context: ProviderContext, currentId?: string): Promise<ReachableModels> {
  const [remote, servers] = await Promise.all([
    Promise.all(usableFamilies(context).map((family) => readList(family, context))),
    discoverServers(context),
  ]);
  const readings = [...remote, ...servers.map((server): Reading => ({ ...server, list: { kind: "live" } }))];
  currentId ??= (await usableModel(undefined, context))?.id;
  return {
    readAt: new Date().toISOString(),
    providers: await Promise.all(readings.map((reading) => describe(reading, currentId, context))),
    notSignedIn: FAMILIES.filter((family) => !credentialOf(family, context)).map(({ id }) => id),
  };
}

function providerLines({ providerName, account, list, models }: ProviderModels): string[] {
  const width = Math.max(...models.map(({ id }) => id.length));
  const lines = models.map(({ id, current, contextWindow, efforts, unavailable }) => {
    const facts = [
      contextWindow && `${contextWindow.toLocaleString("en-US")} tokens`,
      efforts && `efforts ${efforts.join(", ")}`,
      unavailable && `unavailable: ${unavailable}`,
      current && "current",
    ];
    return `${current ? "*" : " "} ${id.padEnd(width)}  ${facts.filter(Boolean).join(" · ")}`.trimEnd();
  });
  if (list.reason) lines.unshift(`  Its list could not be read: ${list.reason}`);
  else if (lines.length === 0) lines.push("  It lists no chat models.");
  return [`${providerName} — ${account}`, ...lines, ""];
}

/** The same facts as text, for a person or a model to read. */
export async function reachableModelsText(context: ProviderContext, currentId?: string): Promise<string> {
  const { providers, notSignedIn } = await reachableModels(context, currentId);
  const lines = providers.flatMap(providerLines);
  if (providers.length === 0) {
    lines.push("No model can be reached: run mercury auth login, or start a local model server.", "");
  }
  if (notSignedIn.length > 0) lines.push(`Not signed in: ${notSignedIn.join(", ")}`);
  lines.push(`Routes to the same models: ${ROUTES.map(({ id }) => `${id}/<model>`).join(", ")}`);
  return lines.join("\n");
}
