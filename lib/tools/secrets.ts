import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { MercuryError } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/messages.ts";
import type { Env } from "../workspace/place.ts";
import {
  addressPasswords,
  LONGEST_SIGN_IN,
  maskAddresses,
  MASKED_ADDRESS,
  PASSWORD_MASK,
  startOfOpenAddress,
} from "./address-passwords.ts";
import { firstFieldPassword, LONGEST_FIELD, MASKED_FIELD, startOfOpenField } from "./field-passwords.ts";

/** Values that must not be shown, by the name that their mask shows. */
export type Secrets = ReadonlyMap<string, string>;

const SECRET_NAME = /SECRET|PASSW(OR)?D|PASSPHRASE|(TOKEN|APIKEY|CREDENTIALS?|_KEY|_PASS|_PAT|_PWD)(_|$)/i;
const NAMES_SOMETHING_ELSE = /_(FILE|PATH|DIR|ID|NAME|URL|TYPE|COMMAND)$|PUBLIC_KEY|^GIT_CONFIG_KEY_/i;
const SHORTEST_SECRET = 8;

/** Masking a short value, a plain word such as "postgres" or a file's path would garble ordinary output. */
function isTrivial(value: string): boolean {
  return value.length < SHORTEST_SECRET || /^[a-z]{1,11}$/.test(value) || (isAbsolute(value) && existsSync(value));
}

/** The values of the providers' key variables, of every variable that is named like a secret, and the passwords in addresses. */
export function secretsIn(env: Env, keyVariables: Iterable<string>): Map<string, string> {
  const keys = new Set(keyVariables);
  const secrets = new Map<string, string>();
  for (const name of Object.keys(env)) {
    const isSecret = keys.has(name) || (SECRET_NAME.test(name) && !NAMES_SOMETHING_ELSE.test(name));
    const value = isSecret && env[name]?.trim();
    if (value && !isTrivial(value)) secrets.set(name, value);
    const password = env[name] && passwordIn(name, env[name]);
    if (password && !isTrivial(password)) secrets.set(`password in ${name}`, password);
  }
  return secrets;
}

/** A proxy's address may lack its scheme, and all that it has before the last `@` is the sign-in. */
function passwordIn(name: string, value: string): string | undefined {
  return /_proxy$/i.test(name)
    ? /^(?:\w+:\/\/)?[^:]*:(?!\/\/)(.*)@/.exec(value)?.[1]
    : addressPasswords(value)[0]?.password ?? firstFieldPassword(value);
}

export const maskOf = (name: string) => `[masked:${name}]`;

/** A secret of several lines is masked line by line, so that it is hidden in numbered or partial views too. */
export function linesOf(value: string): string[] {
  if (!value.includes("\n")) return value ? [value] : [];
  return value.split(/\s*\n\s*/).filter((line) => line.length >= SHORTEST_SECRET && !line.startsWith("-----"));
}

/** Masks a text that arrives in pieces, holding back an end that could be the start of a secret. */
export class Masker {
  readonly #masks: { secret: string; mask: string }[];
  #held = "";
  /** The end of what has been shown, which tells whether a field belongs to an address. */
  #shown = "";

  constructor(secrets: Secrets) {
    this.#masks = [...secrets]
      .flatMap(([name, value]) => linesOf(value).map((secret) => ({ secret, mask: maskOf(name) })))
      .sort((a, b) => b.secret.length - a.secret.length);
  }

  /** Returns as much as is safe to show. */
  push(piece: string): string {
    const text = this.#held + piece;
    const longest = this.#masks[0]?.secret.length ?? 0;
    let cut = Math.max(text.length - longest, text.lastIndexOf("\n") + 1);
    for (let before = -1; before !== cut;) {
      before = cut;
      cut = startOfOpenAddress(text.slice(0, startOfOpenField(text, cut)));
      if (text.codePointAt(cut - 1)! > 0xffff) cut--;
      for (const { secret } of this.#masks) {
        const start = text.indexOf(secret, cut - secret.length + 1);
        if (start >= 0 && start < cut) cut = start;
      }
    }
    // A secret that overlaps itself, repeated without end, must not be held without end.
    if (text.length - cut > 4 * (longest + LONGEST_SIGN_IN + LONGEST_FIELD)) cut = text.length - longest;
    this.#held = text.slice(cut);
    const masked = this.#mask(text.slice(0, cut));
    this.#shown = (this.#shown + masked.slice(-LONGEST_FIELD)).slice(-LONGEST_FIELD);
    return masked;
  }

  /** Returns the rest. */
  finish(piece = ""): string {
    return this.#mask(this.#held + piece);
  }

  #mask(text: string): string {
    const masked = this.#masks.reduce((masked, { secret, mask }) => masked.replaceAll(secret, () => mask), text);
    return maskAddresses(masked, this.#shown);
  }
}

/** Replaces every secret in a text by its mask. */
export function mask(text: string, secrets: Secrets): string {
  return secrets.size === 0 ? maskAddresses(text) : new Masker(secrets).finish(text);
}

/** An input that code has made, and not the model, may hold a secret's real value. */
export function maskInput(input: JsonObject, secrets: Secrets): JsonObject {
  return JSON.parse(JSON.stringify(input), (_key, value) => (typeof value === "string" ? mask(value, secrets) : value));
}

/** Throws when `text` has gained a mask over `before`: writing it would put the mask where the secret was. */
export function refuseMasks(text: string, secrets: Secrets, before = ""): void {
  if (!text.includes("[masked:")) return;
  const hasGained = (mask: string) => text.split(mask).length > before.split(mask).length;
  const name = [...secrets.keys()].find((name) => hasGained(maskOf(name)));
  if (name === undefined && !(hasGained(PASSWORD_MASK) && (text.match(MASKED_ADDRESS) ?? text.match(MASKED_FIELD)))) {
    return;
  }
  const variable = name && /^\w+$/.test(name) ? `, or refer to the variable ${name}` : "";
  throw new MercuryError(
    `Cannot use "${
      name ? maskOf(name) : PASSWORD_MASK
    }": it stands for a secret that is hidden from you, and would replace the real value. `
      + `An edit can keep it in a file that has it. Otherwise leave that text out${variable}.`,
  );
}
