// opencode's providers and its names for models, in either version's spelling.
import { isJsonObject } from "../../../protocol/messages.ts";
import { FAMILIES } from "../../../providers/families.ts";
import { endpointName } from "../endpoint-name.ts";
import { listIn, objectIn, textIn } from "../fields.ts";

/** Providers whose models we know by their bare ids, and those that we name otherwise. */
const PREFIXES = new Map([
  ["anthropic", ""],
  ["openai", ""],
  ["google", ""],
  ["opencode", "zen/"],
  ["togetherai", "together/"],
]);

/** By the package that serves a provider, less its scope. */
const DIALECTS = new Map([
  ["openai-compatible", "chat-completions"],
  ["openai/chat", "chat-completions"],
  ["openai", "responses"],
  ["openai/responses", "responses"],
  ["openai-compatible/responses", "responses"],
  ["anthropic", "messages"],
  ["anthropic-compatible", "messages"],
  ["google", "gemini"],
]);
const SCOPE = /^((aisdk:)?@ai-sdk|@opencode\/ai\/providers)\//;

export function providerIn(id: string, given: unknown) {
  const { name, api, env, ...rest } = objectIn(given);
  const { baseURL = api, apiKey, headers = rest.headers } = objectIn(rest.settings ?? rest.options);
  const program = textIn(rest.package ?? rest.npm) ?? (DIALECTS.has(id) ? id : "openai-compatible");
  const variable = apiKey ? /^\{env:(\w+)\}$/.exec(String(apiKey))?.[1] : textIn(listIn(env)[0]);
  const models = Object.entries(objectIn(rest.models)).map(([alias, facts]) => {
    const { id, modelID = id, limit } = objectIn(facts);
    return { alias, id: textIn(modelID) ?? alias, limit: objectIn(limit) };
  });
  return {
    program,
    endpoint: { baseUrl: textIn(baseURL), label: name, dialect: DIALECTS.get(program.replace(SCOPE, "")), headers },
    key: { variable, isStored: !variable && Boolean(apiKey) },
    models,
  };
}

/** Takes `provider/model#variant`, or the same as an object. */
export function ourModel(given: unknown, providers?: unknown): string {
  const spelled = isJsonObject(given) ? `${given.providerID}/${given.model}` : String(given);
  const [provider = "", alias] = spelled.replace(/#.*/, "").split(/\/(.*)/s);
  if (alias === undefined) return provider;
  const { endpoint, models } = providerIn(provider, objectIn(providers)[provider]);
  const model = models.find((each) => each.alias === alias)?.id ?? alias;
  if (endpoint.baseUrl) return `compat/${endpointName(provider)}/${model}`;
  const isBare = FAMILIES.some((family) => family.id === provider && family.ids?.test(model));
  return (PREFIXES.get(provider) ?? (isBare ? "" : `${provider}/`)) + model;
}
