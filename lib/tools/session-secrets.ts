import { attempt } from "../protocol/errors.ts";
import { isJsonObject } from "../protocol/messages.ts";
import { followKeys } from "../providers/accounts/keys-in-use.ts";
import { KEY_VARIABLES } from "../providers/families.ts";
import { storedCredentials } from "../settings/credentials.ts";
import type { SettingsValues } from "../settings/schema.ts";
import type { Place } from "../workspace/place.ts";
import { secretsIn } from "./secrets.ts";

const SECRET_FIELD = /(key|token|secret|authorization)$/i;

/** What a session masks: the secrets of its environment, what is stored, and each key that comes into use later. */
export function sessionSecrets(place: Place, { compatProvider = {} }: SettingsValues): Map<string, string> {
  // A damaged file is reported by whatever needs a key from it.
  const stored = attempt(() => storedCredentials(place).read());
  const headers = Object.entries(compatProvider).flatMap(([name, { headers }]) => fieldsIn(headers, name));
  const named = Object.fromEntries([...fieldsIn(stored, "stored"), ...headers]);
  const secrets = new Map([...secretsIn(place.env, KEY_VARIABLES), ...secretsIn(named, Object.keys(named))]);
  followKeys(secrets);
  return secrets;
}

function fieldsIn(value: unknown, name: string): [string, string][] {
  if (isJsonObject(value)) return Object.entries(value).flatMap(([key, held]) => fieldsIn(held, `${name} ${key}`));
  return typeof value === "string" && SECRET_FIELD.test(name) ? [[name, value.replace(/^(Bearer|Basic) /i, "")]] : [];
}
