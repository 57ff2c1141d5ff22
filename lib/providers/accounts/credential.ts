// Where a family's secret comes from: the environment, then a key command, then what was stored.
import { storedCredentials } from "../../settings/credentials.ts";
import type { Family, ProviderContext } from "../family.ts";
import { ProviderError } from "../provider-error.ts";
import { type Credential, loginCommand, maskedKey } from "./account.ts";
import { noteKey } from "./keys-in-use.ts";

/** Whether a secret can travel in a header. One that cannot would be quoted in the runtime's complaint. */
export const isKeyShaped = (secret: string) => /^[\x21-\x7e]+$/.test(secret);

export const keyCredential = (key: string): Credential => ({
  kind: "key",
  source: `stored key ${maskedKey(key)}`,
  secret: () => key,
});

/** Every credential that a family has, the one in use first. Each is looked for only when it is asked for. */
export function* credentialsOf(family: Family, context: ProviderContext): Generator<Credential> {
  const { place, settings } = context;
  for (const variable of family.keyVariables) {
    const key = place.env[variable]?.trim();
    if (key) yield { kind: "environment", variable, source: `${variable} ${maskedKey(key)}`, secret: () => key };
  }

  const { keyCommand, keyCommands } = settings.values.credentials ?? {};
  const command = family.keyCommand ?? keyCommands?.[family.id] ?? (family.id === "anthropic" && keyCommand);
  if (command) {
    const secret = async (renew: boolean) => {
      const { keyCommandFailure, keyFrom } = await import("./key-command.ts");
      return keyFrom(command, keyCommandFailure(family), place, renew);
    };
    yield { kind: "command", source: "key command", secret };
  }

  const stored = storedCredentials(place).read()[family.id];
  if (stored?.kind === "key") yield keyCredential(stored.key);
  if (stored?.kind === "oauth") {
    const secret = async (renew: boolean) =>
      (await import("../sign-in/tokens.ts")).accessToken(family, stored, context, renew);
    yield { kind: "oauth", source: "OAuth sign-in", secret };
  }
}

/** The credential that a family's requests carry. */
export function credentialOf(family: Family, context: ProviderContext): Credential | undefined {
  return credentialsOf(family, context).next().value;
}

/** As `credentialOf`, for a request that is about to be made. */
export function requireCredential(family: Family, context: ProviderContext): Credential | undefined {
  const credential = credentialOf(family, context);
  if (credential || family.keyOptional || family.cloud) return credential;
  throw new ProviderError(
    `Cannot use ${family.label}: there is no key; set ${family.keyVariables[0]} or run ${loginCommand(family)}`,
    "auth",
    "refused",
  );
}

/** The headers that carry a credential in the way that its provider expects. */
export async function credentialHeaders(
  family: Family,
  credential: Credential | undefined,
  renew = false,
): Promise<Record<string, string>> {
  if (!credential) return {};
  const secret = await credential.secret(renew);
  noteKey(family.id, secret);
  if (!isKeyShaped(secret)) {
    const from = credential.variable ?? credential.source;
    const message =
      `Cannot use the ${family.label} key from ${from}: it holds a space or an odd character; copy it again`;
    throw new ProviderError(message, "auth", "refused");
  }
  const isOauth = credential.kind === "oauth" || credential.variable === "MERCURY_OAUTH_TOKEN";
  if (family.wire === "messages" && (secret.startsWith("sk-ant-oat") || (isOauth && family.id === "anthropic"))) {
    return { authorization: `Bearer ${secret}`, "anthropic-beta": "oauth-2025-04-20" };
  }
  // Azure takes a key and an Entra token in different headers, and the token is a JWT.
  const isToken = isOauth || credential.variable?.endsWith("_TOKEN")
    || (family.cloud && (family.id !== "azure" || secret.startsWith("eyJ")));
  if (!isToken && family.wire === "messages") return { "x-api-key": secret };
  if (!isToken && family.wire === "gemini") return { "x-goog-api-key": secret };
  if (!isToken && family.id === "azure") return { "api-key": secret };
  return { authorization: `Bearer ${secret}` };
}
