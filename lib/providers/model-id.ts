// How users spell models, and how that becomes a family and the id that the provider is sent.
import { UsageError } from "../protocol/errors.ts";
import { credentialOf } from "./accounts/credential.ts";
import { FAMILIES } from "./families.ts";
import type { Family, Line, ProviderContext } from "./family.ts";
import { customFamilies } from "./known-families.ts";
import { ROUTES } from "./routes.ts";

export const LOCAL_PREFIX = "local/";

/** An exact model, or the newest of a line. An id that `isUnclaimed` goes to a gateway as it was given. */
export type Choice = { family: Family; wireId: string; isUnclaimed?: true } | {
  family: Family;
  line: Line | undefined;
};

export const unusableModel = (id: string, why: string) => new UsageError(`Cannot use the model "${id}": ${why}`);

/** The id that users know a provider's model by. */
export function spelledId(family: Family, wireId: string): string {
  if (family.ids?.test(wireId)) return wireId;
  const { idPath } = family;
  return `${family.id}/${idPath && wireId.startsWith(idPath) ? wireId.slice(idPath.length) : wireId}`;
}

function byPrefix(id: string, families: readonly Family[]): Choice | undefined {
  const family = families.find((family) => id.startsWith(`${family.id}/`));
  if (!family) return undefined;
  const name = id.slice(family.id.length + 1);
  if (!name) throw unusableModel(id, "name a model after the slash; see mercury models");
  return { family, wireId: family.idPath && !name.includes("/") ? family.idPath + name : name };
}

function byWord(word: string): Choice | undefined {
  for (const family of FAMILIES) {
    const line = family.lines?.find((line) => line.word === word);
    if (line) return { family, line };
  }
}

function byPattern(id: string): Choice | undefined {
  const family = FAMILIES.find(({ ids }) => ids?.test(id));
  return family && { family, wireId: id };
}

/** Finds the one family that an id belongs to, without asking any provider. Local ids are not its business. */
export function parseModelId(id: string, context: ProviderContext): Choice {
  if (id.startsWith("compat/")) {
    const choice = byPrefix(id, customFamilies(context));
    if (choice) return choice;
    throw unusableModel(id, "there is no such endpoint; set compatProvider.<name>.baseUrl or MERCURY_COMPAT_BASE_URL");
  }
  const prefixed = byPrefix(id, [...FAMILIES, ...ROUTES]);
  const choice = prefixed ?? byWord(id.toLowerCase()) ?? byPattern(id);
  const gateway = context.place.env.ANTHROPIC_BASE_URL;
  const hasGateway = id && gateway && !/^https:\/\/api\.anthropic\.com\/*$/.test(gateway);
  // A gateway has its own `openai/…`, and that is the one meant by someone who has no key for OpenAI.
  const isGateways = hasGateway && prefixed?.family.ids && !credentialOf(prefixed.family, context);
  if (choice && !isGateways) return choice;
  if (hasGateway) return { family: FAMILIES[0]!, wireId: id, isUnclaimed: true };
  throw unusableModel(id, "no provider has ids like that; see mercury models");
}

/** Whether `engine.roster` lets a model be chosen. An entry is an id, a bare word, or the start of ids and a `*`. */
export function isOnRoster(id: string, { settings }: ProviderContext): boolean {
  const roster = settings.values.engine?.roster;
  if (!roster?.length) return true;
  return roster.some((entry) => {
    const word = byWord(entry.toLowerCase());
    if (word && "line" in word) return word.line?.picks.some((pattern) => pattern.test(id));
    return entry.endsWith("*")
      ? id.startsWith(entry.slice(0, -1))
      : entry === id || (entry.endsWith(`/${id}`) && byPattern(id)?.family.id === entry.split("/")[0]);
  });
}
