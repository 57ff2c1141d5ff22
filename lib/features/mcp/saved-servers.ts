// Adding to and removing from the files that define servers.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { MercuryError, messageOf, UsageError } from "../../protocol/errors.ts";
import { editJsonc } from "../../settings/edit-jsonc.ts";
import { OWN_SOURCES, type OwnSource } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { ensureConfigHome } from "../../workspace/project.ts";
import { readText } from "../../workspace/read-text.ts";
import { serversIn } from "./definitions.ts";
import { type Entry, entryOf, expand, holdsSecret } from "./entry.ts";
import { fileOf } from "./scopes.ts";
import { signInStore } from "./sign-in-store.ts";

/** The entries that a scope's file holds, unchecked. */
export function savedServers(scope: OwnSource, place: Place): Record<string, unknown> {
  const file = fileOf(scope, place);
  return scope === "project" && file === fileOf("user", place) ? {} : serversIn(readText(file) ?? "", file);
}

/** A definition that is fit to be saved under this name. */
export function checkedEntry(name: string, written: unknown): Entry {
  try {
    if (!/^[a-zA-Z0-9][\w.-]*$/.test(name)) {
      throw new Error("a name takes letters, digits, dots, hyphens and underscores");
    }
    return entryOf(written);
  } catch (error) {
    throw new UsageError(`Cannot add the MCP server "${name}": ${messageOf(error)}`);
  }
}

/** Saves a definition as it is written, beside whatever the file holds, and returns the file. */
export async function addServer(name: string, entry: Entry, scope: OwnSource, place: Place): Promise<string> {
  const file = fileOf(scope, place);
  if (scope === "project" && file === fileOf("user", place)) {
    throw new UsageError(`Cannot add "${name}" to a project here: this folder is none; pass -s user`);
  }
  if (scope === "project" && holdsSecret(entry)) {
    const remedy = "name a variable in its place, as in -e 'TOKEN=${TOKEN}', or pass -s local";
    throw new UsageError(`Cannot add "${name}": it holds a secret, and the project's file is shared; ${remedy}`);
  }
  if (scope !== "project") ensureConfigHome(place);
  if (Object.hasOwn(savedServers(scope, place), name)) {
    throw new MercuryError(`Cannot add "${name}": the ${scope} scope already has it; remove it first`);
  }
  mkdirSync(dirname(file), { recursive: true });
  await editJsonc(file, ["mcpServers", name], () => entry, scope === "project" ? undefined : { mode: 0o600 });
  return file;
}

function storeOf(entry: Entry, place: Place) {
  const filled = entry.type === "stdio" ? entry : expand({ type: entry.type, url: entry.url }, place.env);
  return filled.type === "stdio" ? undefined : signInStore(filled.url, place);
}

/** Keeps an OAuth client's secret with the credentials, and out of the definition. */
export async function saveClientSecret(entry: Entry, clientId: string, secret: string, place: Place): Promise<void> {
  await storeOf(entry, place)?.saveClient({ client_id: clientId, client_secret: secret });
}

async function forgetSignIn(written: unknown, place: Place): Promise<void> {
  const store = storeOf(entryOf(written), place);
  await store?.saveTokens(undefined);
  await store?.saveClient(undefined);
  await store?.wantScope(undefined);
}

/** Removes a definition and its sign-in. Without a scope, exactly one must hold the name. Returns that scope. */
export async function removeServer(name: string, given: OwnSource | undefined, place: Place): Promise<OwnSource> {
  const holders = (given ? [given] : OWN_SOURCES).filter((scope) => Object.hasOwn(savedServers(scope, place), name));
  const [scope] = holders;
  if (!scope) throw new MercuryError(`Cannot remove "${name}": there is no such MCP server; see mercury mcp list`);
  if (holders.length > 1) {
    throw new MercuryError(`Cannot remove "${name}": it is in the ${holders.join(" and ")} scopes; choose with -s`);
  }
  const written = savedServers(scope, place)[name];
  await editJsonc(fileOf(scope, place), ["mcpServers", name], () => undefined);
  // A broken definition never signed in.
  await forgetSignIn(written, place).catch(() => {});
  return scope;
}
