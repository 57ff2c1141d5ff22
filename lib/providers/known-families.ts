// The table's families, the routes to them, and the custom endpoints that settings and the environment add.
import { MercuryError } from "../protocol/errors.ts";
import type { SettingsValues } from "../settings/schema.ts";
import { checkedAddress } from "./accounts/address.ts";
import { FAMILIES } from "./families.ts";
import type { Family, ProviderContext } from "./family.ts";
import { claudeTraits, geminiTraits } from "./model-traits.ts";
import { ROUTES } from "./routes.ts";

type EndpointSettings = NonNullable<SettingsValues["compatProvider"]>[string];

const SERVER_OF_DIALECT: Record<string, Family["server"]> = {
  ollama: "ollama",
  lmstudio: "lmstudio",
  vllm: "vllm",
  sglang: "vllm",
  llamacpp: "llamacpp",
};

/** What follows from a dialect that is a maker's own. Its prices there are unknown. */
const MAKERS_DIALECTS: Record<string, Partial<Family>> = {
  responses: { wire: "responses" },
  messages: { wire: "messages", traits: claudeTraits, catalogue: "anthropic", borrowsCatalogue: true },
  gemini: { wire: "gemini", traits: geminiTraits, catalogue: "gemini", borrowsCatalogue: true },
};

function customFamily(name: string, endpoint: EndpointSettings, baseUrl: string): Family {
  const { label, keyCommand, models, headers, sessionAffinityHeader, dialect = "chat-completions" } = endpoint;
  const server = SERVER_OF_DIALECT[dialect];
  const address = baseUrl.replace(dialect === "messages" ? /(\/v1)?\/*$/ : /\/+$/, "");
  const isDefault = name === "default";
  const keyVariable = `MERCURY_COMPAT_${name.toUpperCase().replaceAll("-", "_")}_API_KEY`;
  return {
    id: isDefault ? "compat" : `compat/${name}`,
    label: label ?? (isDefault ? "Custom endpoint" : name),
    keyVariables: isDefault ? ["MERCURY_COMPAT_API_KEY", keyVariable] : [keyVariable],
    keyCommand,
    keyOptional: true,
    baseUrl: server && !address.endsWith("/v1") ? `${address}/v1` : address,
    headers: (sessionId) => ({ ...headers, ...(sessionAffinityHeader && { [sessionAffinityHeader]: sessionId }) }),
    wire: "chat",
    ...MAKERS_DIALECTS[dialect],
    models: models?.length ? models : undefined,
    server,
  };
}

/** The custom endpoints that have an address. `compat` comes last, since its prefix begins all the others. */
export function customFamilies({ place: { env }, settings }: ProviderContext): Family[] {
  const { default: unnamed, ...named } = settings.values.compatProvider ?? {};
  const address = env.MERCURY_COMPAT_BASE_URL;
  const fromEnvironment: EndpointSettings = {
    ...unnamed,
    baseUrl: address ? checkedAddress(address, "MERCURY_COMPAT_BASE_URL") : unnamed?.baseUrl,
    label: env.MERCURY_COMPAT_LABEL || unnamed?.label,
    models: env.MERCURY_COMPAT_MODELS?.split(/[\s,]+/).filter(Boolean) ?? unnamed?.models,
  };
  return [...Object.entries(named), ["default", fromEnvironment] as const]
    .flatMap(([name, endpoint]) => (endpoint.baseUrl ? [customFamily(name, endpoint, endpoint.baseUrl)] : []));
}

export const knownFamilies = (context: ProviderContext): Family[] => [
  ...FAMILIES,
  ...customFamilies(context),
  ...ROUTES,
];

/** Whether `engine.disabledProviders` names a family. `compat` covers every custom endpoint. */
export function isDisabled(
  { id, aliases = [] }: Pick<Family, "id" | "aliases">,
  { settings }: ProviderContext,
): boolean {
  const names = [id, id.split("/")[0], ...aliases];
  return settings.values.engine?.disabledProviders?.some((name) => names.includes(name.toLowerCase())) ?? false;
}

/** The family that a user means by a name or an alias. */
export function familyNamed(name: string, context: ProviderContext): Family {
  const families = knownFamilies(context);
  const wanted = name.toLowerCase().replace(/^compat\/default$/, "compat");
  const family = families.find(({ id, aliases }) => id === wanted || aliases?.includes(wanted));
  if (family) return family;
  if (/^compat(\/|$)/.test(wanted)) {
    const setting = `compatProvider.${wanted.split("/")[1] || "default"}.baseUrl`;
    throw new MercuryError(
      `Cannot find the endpoint "${name}": give it an address with ${setting} in your user settings`,
    );
  }
  throw new MercuryError(`Unknown provider "${name}": choose one of ${families.map(({ id }) => id).join(", ")}`);
}
