// Who may connect, and what each may do.
import { chmodSync, statSync } from "node:fs";
import { resolve } from "node:path";
import * as v from "valibot";
import { isSessionId } from "../../journal/store.ts";
import { messageOf, UsageError } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import { parseJsonc } from "../../settings/jsonc.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { shellQuote } from "../../workspace/shell-quote.ts";

/** The words that stand for the sessions which `--lead` and `--coordinator` name. */
export const ROLES = ["lead", "coordinator"] as const;
export type Role = (typeof ROLES)[number];

export const CLIENT_NAME = /^[\w.-]{1,64}$/;
export const NAME_RULE = "give 1 to 64 letters, digits, dots, dashes or underscores";

const isTarget = (text: string) => isSessionId(text) || ROLES.some((role) => role === text);
const isRedirect = (text: string) => URL.canParse(text) && !text.includes("#");

// Each secret has a message of its own, because the library's would quote the value.
const oauth = v.strictObject({
  client_id: v.pipe(v.string(), v.nonEmpty()),
  client_secret: v.optional(v.pipe(v.string("give some text"), v.nonEmpty("give some text"))),
  redirect_uris: v.pipe(v.array(v.pipe(v.string(), v.check(isRedirect, "give a whole address"))), v.minLength(1)),
}, "give client_id, redirect_uris and perhaps client_secret");

const TOKEN_RULE = "give 32 or more characters, with no space";

const entry = v.pipe(
  v.strictObject({
    name: v.pipe(v.string(), v.regex(CLIENT_NAME, NAME_RULE)),
    token: v.optional(v.pipe(v.string(TOKEN_RULE), v.regex(/^[!-~]{32,}$/, TOKEN_RULE))),
    oauth: v.optional(oauth),
    run: v.optional(v.boolean(), false),
    send: v.optional(v.array(v.pipe(v.string(), v.check(isTarget, "give a session's id, lead or coordinator"))), []),
  }, "a client has name, token or oauth, run and send"),
  v.check(({ token, oauth }) => (token === undefined) !== (oauth === undefined), "give either token or oauth"),
);

const TokenFileSchema = v.strictObject({ clients: v.array(entry, "give a list") }, "give only clients");

export interface Client extends Omit<v.InferOutput<typeof entry>, "send"> {
  /** `project` is every session of the project. */
  send: string[] | "project";
}

function refuseTwins(clients: Client[]): void {
  const fields = { name: (c: Client) => c.name, token: (c: Client) => c.token, id: (c: Client) => c.oauth?.client_id };
  for (const [field, valueOf] of Object.entries(fields)) {
    const values = clients.map(valueOf).filter(Boolean);
    if (new Set(values).size < values.length) throw new Error(`two clients have the same ${field}; give each its own`);
  }
}

/** Refuses a file in which other users could grant themselves access, and closes one whose tokens they can read. */
function checkPrivacy(path: string, warn: (text: string) => void): void {
  const stats = statSync(path);
  // The mode of a pipe, as from `<(...)`, says nothing of who can reach it.
  if (!stats.isFile()) return;
  const remedy = `run chmod 600 ${shellQuote(path)}`;
  if (stats.mode & 0o022) throw new Error(`other users can write to it; ${remedy}`);
  if (!(stats.mode & 0o044)) return;
  try {
    chmodSync(path, stats.mode & 0o700);
    warn(`Other users could read the tokens in "${path}", so it is now private`);
  } catch {
    // A container's mounted secret is read-only, and its mode is the operator's choice.
    warn(`Other users can read the tokens in "${path}"; ${remedy}`);
  }
}

export function readTokenFile(file: string, place: Place, warn: (text: string) => void): Client[] {
  try {
    const path = resolve(place.cwd, file);
    const text = readText(path);
    if (text === undefined) throw new Error("there is no such file");
    if (place.platform !== "win32") checkPrivacy(path, warn);
    const { clients } = checked(TokenFileSchema, parseJsonc(text, file));
    refuseTwins(clients);
    return clients;
  } catch (error) {
    throw new UsageError(`Cannot use --token-file "${file}": ${messageOf(error)}`);
  }
}

/** The permission rule that covers reading one file. */
export function readRuleFor(file: string, { cwd, platform }: Place): string {
  const pattern = resolve(cwd, file).replace(/[*?[{]/g, "[$&]");
  return `Read(${platform === "win32" ? "" : "/"}${pattern})`;
}
