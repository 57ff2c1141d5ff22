// One server's definition, as it is written and as it is used.
import * as v from "valibot";
import { MercuryError, UsageError } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import { isJsonObject } from "../../protocol/messages.ts";
import { text } from "../../settings/keys.ts";
import { maskShapes } from "../../tools/secret-shapes.ts";
import { type Secrets, secretsIn } from "../../tools/secrets.ts";
import type { Env } from "../../workspace/place.ts";

const scalar = v.pipe(v.union([v.string(), v.number(), v.boolean()], "expected some text"), v.transform(String));
const textsByName = v.optional(v.record(v.string(), scalar));
const disabled = v.optional(v.boolean());

const StdioSchema = v.object({
  type: v.literal("stdio"),
  command: text(),
  args: v.optional(v.array(scalar)),
  env: textsByName,
  cwd: v.optional(text()),
  disabled,
});

const RemoteSchema = v.object({
  type: v.picklist(["http", "sse"]),
  url: v.pipe(v.string(), v.regex(/^(https?:\/\/|\$\{)/i, "expected an http:// or https:// address")),
  headers: textsByName,
  headersHelper: v.optional(text()),
  oauth: v.optional(v.object({
    clientId: v.optional(text()),
    clientMetadataUrl: v.optional(
      v.pipe(v.string(), v.regex(/^(https:\/\/[^/]+\/.|\$\{)/i, "expected an https:// address with a path")),
    ),
    callbackPort: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(65535))),
  })),
  disabled,
});

const EntrySchema = v.variant("type", [StdioSchema, RemoteSchema], "expected stdio, http or sse");

type StdioEntry = v.InferOutput<typeof StdioSchema>;
export type RemoteEntry = v.InferOutput<typeof RemoteSchema>;
export type Entry = StdioEntry | RemoteEntry;

/** Reads a definition. Without a `type`, one that has a `url` is HTTP, and any other is a command. */
export function entryOf(written: unknown): Entry {
  if (!isJsonObject(written)) throw new UsageError("expected an object with a command or a url");
  const { type = "url" in written ? "http" : "stdio" } = written;
  return checked(EntrySchema, { ...written, type: type === "streamable-http" ? "http" : type });
}

/** A copy with every text changed, except for the helper, which is a shell's to read. */
export function mapTexts(entry: Entry, change: (text: string) => string): Entry {
  const reviver = (key: string, value: unknown) =>
    typeof value === "string" && key !== "headersHelper" ? change(value) : value;
  return JSON.parse(JSON.stringify(entry), reviver);
}

/** Fills in `${NAME}` and `${NAME:-fallback}`. */
export function expand(entry: Entry, env: Env): Entry {
  return mapTexts(
    entry,
    (text) =>
      text.replace(/\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
        const value = env[name] || (fallback ?? env[name]);
        if (value === undefined) throw new MercuryError(`it needs the variable ${name}, which is not set for it`);
        return value;
      }),
  );
}

/** Fills in `~` where a shell would: at the start of a command's word, variable or folder, or after `--flag=`. */
export function withHome(entry: Entry, home: string): Entry {
  if (entry.type !== "stdio") return entry;
  return mapTexts(entry, (text) => text.replace(/(?<=^|^-[\w-]+=)~(?=$|[/\\])/, () => home));
}

export const commandOf = ({ command, args = [] }: StdioEntry): string[] => [command, ...args];

/** The values in an entry's variables and headers that are named like secrets. */
export function secretsOf(entry: Entry): Secrets {
  if (entry.type === "stdio") return secretsIn(entry.env ?? {}, []);
  const variables = Object.entries(entry.headers ?? {})
    .map(([name, value]) => [name.toUpperCase().replaceAll("-", "_"), value.replace(/^(Bearer|Basic) /i, "")]);
  return secretsIn(Object.fromEntries(variables), ["AUTHORIZATION", "COOKIE"]);
}

const HIDDEN = "***";
const SECRET_NAME = String.raw`[\w-]*(?:key|token|secret|password|auth)[\w-]*`;
const SECRET_WORD = new RegExp(`^${SECRET_NAME}$`, "i");
/** A `name=value` or `Name: value`, as a word or in an address's query. */
const SECRET_FIELD = new RegExp(`(?<=^|[?&])(${SECRET_NAME}(?:=|: ?))([^&]+)`, "gi");

/** A value for people to read: a reference shows, and anything else may be a secret. */
export const shownValue = (value: string) => (/^(\w+ )?\$\{\w+\}$/.test(value) ? value : HIDDEN);

function shownWord(word: string, before = ""): string {
  if (before.startsWith("-") && SECRET_WORD.test(before) && !word.startsWith("-")) return shownValue(word);
  return word
    .replace(/(:\/\/[^/:@]*:)([^/@]+)@/, (_, user, password) => `${user}${shownValue(password)}@`)
    .replace(SECRET_FIELD, (_, label, value) => label + shownValue(value));
}

/** The command or the address, without the passwords and keys that it holds. */
export function targetOf(entry: Entry): string {
  const words = entry.type === "stdio" ? commandOf(entry) : [entry.url];
  return words.map((word, index) => shownWord(word, words[index - 1])).join(" ");
}

/** Whether a definition spells out a secret, where a reference to a variable would have done. */
export function holdsSecret(entry: Entry): boolean {
  const isSpelled = (value: string) => value !== "" && !/\$\{\w+(:-)?\}/.test(value);
  const named = Object.entries((entry.type === "stdio" ? entry.env : entry.headers) ?? {});
  // However short, since this is no question of garbling output.
  const isCredential = ([name, value]: [string, string]) =>
    /(token|secret|password|api[_-]?key|authorization|[_-]auth)$/i.test(name) && isSpelled(value);
  const spelled = JSON.stringify(entry).replace(/\$\{\w+:-/g, "");
  return targetOf(entry).includes(HIDDEN) || named.some(isCredential) || [...secretsOf(entry).values()].some(isSpelled)
    || /\[masked:(key|token|password|webhook|private-key)\]/.test(maskShapes(spelled));
}
