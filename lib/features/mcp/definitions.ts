import { resolve } from "node:path";
import { messageOf, UsageError } from "../../protocol/errors.ts";
import { isJsonObject } from "../../protocol/messages.ts";
import { parseJsonc } from "../../settings/jsonc.ts";
import type { Tree } from "../../settings/tree.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import type { Contribution } from "../extensions/contribution.ts";
import { type Entry, entryOf } from "./entry.ts";
import type { Scope, ServerFile } from "./scopes.ts";

export interface Definition extends ServerFile {
  name: string;
  /** As written, with its references. */
  entry: Entry;
}

export interface Sources {
  files: ServerFile[];
  extensions: Contribution[];
  /** The values of `--mcp`. */
  given?: string[];
  onlyGiven?: boolean;
}

const PRIORITY: Scope[] = ["extension", "user", "project", "local", "flag", "managed"];

/** The entries of a file's text, unchecked. */
export function serversIn(text: string, file: string): Tree {
  const root = parseJsonc(text, file);
  const { mcpServers = Object.keys(root).some((key) => key !== "$schema") ? undefined : {} } = root;
  if (isJsonObject(mcpServers)) return mcpServers;
  throw new UsageError(`Cannot read "${file}": put the servers, by name, in an object under "mcpServers"`);
}

function givenServers(value: string, place: Place): { file: string; servers: Tree } {
  if (value.trimStart().startsWith("{")) return { file: "--mcp", servers: serversIn(value, "--mcp") };
  const file = resolve(place.cwd, value);
  const text = readText(file);
  if (text === undefined) throw new UsageError(`Cannot read --mcp "${value}": give a file that exists, or JSON`);
  return { file, servers: serversIn(text, file) };
}

/** Every definition, lowest priority first. A broken file or entry is named and dropped; a broken flag is refused. */
export function readDefinitions(sources: Sources, place: Place, warn: (text: string) => void): Definition[] {
  const definitions: Definition[] = [];

  function take(origin: ServerFile, servers: Tree, prefix = ""): void {
    for (const [name, written] of Object.entries(servers)) {
      try {
        definitions.push({ ...origin, name: prefix + name, entry: entryOf(written) });
      } catch (error) {
        warn(`Skipping the MCP server "${name}" in "${origin.file}": ${messageOf(error)}`);
      }
    }
  }

  for (const value of sources.given ?? []) {
    const { file, servers } = givenServers(value, place);
    take({ scope: "flag", file }, servers);
  }
  if (sources.onlyGiven) return definitions;
  for (const { name, root, servers } of sources.extensions) {
    take({ scope: "extension", file: root }, servers, `ext:${name}:`);
  }
  for (const origin of sources.files) {
    try {
      take(origin, serversIn(readText(origin.file) ?? "", origin.file));
    } catch (error) {
      warn(`Skipping the MCP servers in "${origin.file}". ${messageOf(error)}`);
    }
  }
  return definitions.sort((a, b) => PRIORITY.indexOf(a.scope) - PRIORITY.indexOf(b.scope));
}
