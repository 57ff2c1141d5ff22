// The servers that people have already set up for other programs.
import { basename, sep } from "node:path";
import { parse as parseToml } from "smol-toml";
import * as v from "valibot";
import { attempt, messageOf } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import { isJsonObject } from "../../protocol/messages.ts";
import { parseTheirJson } from "../../settings/claude-rules.ts";
import {
  type AgentName,
  claudeState,
  OTHER_AGENTS,
  type OtherFile,
  projectFiles,
  usersFiles,
} from "../../settings/other-agents.ts";
import type { OwnSource } from "../../settings/settings.ts";
import { valueAt } from "../../settings/tree.ts";
import type { Place } from "../../workspace/place.ts";
import { projectRoot } from "../../workspace/project.ts";
import { readText } from "../../workspace/read-text.ts";
import { type Entry, mapTexts } from "./entry.ts";
import { checkedEntry } from "./saved-servers.ts";

interface Location {
  file: string;
  /** The keys that lead to the servers. */
  keys: string[];
  /** A project's file stays a project's, so that its servers still need trust and approval. */
  scope: OwnSource;
}

interface Program {
  /** The key that its servers are under. */
  key: string;
  /** Puts one of its entries in our terms. */
  translate?(written: unknown): unknown;
  /** Its entries by name, where they are not simply what lies under its key. */
  entries?(servers: object, content: unknown): object;
}

const HIDES_TOOLS = "It hides some tools; add it by hand, with deny rules for those";
const byName = v.optional(v.record(v.string(), v.string()), {});
const CodexEntry = v.looseObject({
  enabled: v.optional(v.boolean(), true),
  bearer_token_env_var: v.optional(v.string()),
  http_headers: byName,
  env_http_headers: byName,
  oauth: v.optional(v.object({ client_id: v.optional(v.string()) })),
  enabled_tools: v.optional(v.never(HIDES_TOOLS)),
  disabled_tools: v.optional(v.strictTuple([], HIDES_TOOLS)),
});

function fromCodex(written: unknown): unknown {
  const entry = checked(CodexEntry, written);
  const headers = { ...entry.http_headers };
  for (const [header, variable] of Object.entries(entry.env_http_headers)) headers[header] = `\${${variable}}`;
  if (entry.bearer_token_env_var) headers.Authorization = `Bearer \${${entry.bearer_token_env_var}}`;
  return {
    ...entry,
    headers: Object.keys(headers).length > 0 ? headers : undefined,
    oauth: entry.oauth && { clientId: entry.oauth.client_id },
    disabled: !entry.enabled || undefined,
  };
}

/** Cursor finds out by trying whether an address speaks SSE; by custom, those that do end in `/sse`. */
function fromCursor(written: unknown): unknown {
  return isJsonObject(written) && /\/sse\/?$/.test(String(written.url)) ? { type: "sse", ...written } : written;
}

/** opencode gives a command as one list, and a variable as `{env:NAME}`. */
function fromOpencode(written: unknown): unknown {
  const json = JSON.stringify(written);
  if (json.includes("{file:")) throw new Error("It reads a value from a file: add it by hand");
  const { type, command, environment, enabled, oauth, ...rest } = JSON.parse(json.replace(/\{env:(\w+)\}/g, "$${$1}"));
  const [program, ...args] = [command].flat();
  const client = oauth && { clientId: oauth.client_id, callbackPort: oauth.callback_port, ...oauth };
  const own = type === "remote" ? { oauth: client || undefined } : { command: program, args, env: environment };
  return fromCursor({ ...rest, ...own, disabled: enabled === false || rest.disabled || undefined });
}

/** opencode 2 keeps them under `servers`, beside a `timeout`, and still reads those of opencode 1. */
function opencodeEntries(table: object): object {
  const isEntry = (value: unknown) => isJsonObject(value) && ("type" in value || "enabled" in value);
  const older = Object.entries(table).filter(([name, value]) => isEntry(value) || !/^(servers|timeout)$/.test(name));
  const newer = valueAt(table, ["servers"]);
  return { ...Object.fromEntries(older), ...isJsonObject(newer) && !isEntry(newer) ? newer : {} };
}

/** Gemini CLI turns servers off in lists of their own. */
function geminiEntries(table: object, content: unknown): object {
  const [allowed, excluded] = ["allowed", "excluded"].map((key) => valueAt(content, ["mcp", key]));
  const isOff = (name: string) =>
    [excluded].flat().includes(name) || (Array.isArray(allowed) && !allowed.includes(name));
  return Object.fromEntries(
    Object.entries(table).map(([name, entry]) => [name, isOff(name) ? { ...entry, disabled: true } : entry]),
  );
}

/** Gemini CLI tells the two kinds of address apart by key, and takes `$NAME` for a variable. */
function fromGemini(written: unknown): unknown {
  const { httpUrl, includeTools, excludeTools, ...rest } = JSON.parse(
    JSON.stringify(written).replace(/\$([A-Za-z_]\w*)/g, "$${$1}"),
  );
  if (includeTools || excludeTools?.length) throw new Error(HIDES_TOOLS);
  return httpUrl ? { ...rest, type: "http", url: httpUrl } : fromCursor(rest);
}

const PROGRAMS = {
  claude: { key: "mcpServers" },
  codex: { key: "mcp_servers", translate: fromCodex },
  opencode: { key: "mcp", translate: fromOpencode, entries: opencodeEntries },
  gemini: { key: "mcpServers", translate: fromGemini, entries: geminiEntries },
  cursor: { key: "mcpServers", translate: fromCursor },
  vscode: { key: "servers" },
} satisfies Partial<Record<AgentName, Program>>;

function locationsOf(name: ProgramName, place: Place, project: string): Location[] {
  const { key } = PROGRAMS[name];
  const kind = OTHER_AGENTS[name].project.servers ? "servers" : "settings";
  const located = (files: OtherFile[], scope: OwnSource): Location[] =>
    files.filter(({ agent }) => agent === name).map(({ path }) => ({ file: path, keys: [key], scope }));
  const state = (scope: OwnSource, ...keys: string[]) => ({ file: claudeState(place), keys: [...keys, key], scope });
  return [
    ...name === "claude" ? [state("user"), state("local", "projects", project.replaceAll(sep, "/"))] : [],
    ...located(usersFiles(place, kind), "user"),
    ...project === place.userHome ? [] : located(projectFiles(project, kind), "project"),
  ];
}

/** The servers of `.mcp.json` that the user has turned down in Claude Code. */
function rejectedInClaude(place: Place, project: string): unknown[] {
  const files = [...usersFiles(place, "settings"), ...projectFiles(project, "settings", "localSettings")];
  const holders = [
    ...files.filter(({ agent }) => agent === "claude").map(({ path }) => ({ file: path, keys: [] })),
    { file: claudeState(place), keys: ["projects", project.replaceAll(sep, "/")] },
  ];
  return holders.flatMap(({ file, keys }) =>
    attempt(() => valueAt(contentOf(file), [...keys, "disabledMcpjsonServers"])) ?? []
  );
}

export type ProgramName = keyof typeof PROGRAMS;
export const PROGRAM_NAMES = Object.keys(PROGRAMS) as ProgramName[];

/** The editors' variables, in our terms. What an editor would prompt for comes from a variable of that name. */
function withOurVariables(entry: Entry, place: Place): Entry {
  const known = new Map([
    ["workspaceFolder", "."],
    ["workspaceFolderBasename", basename(projectRoot(place))],
    ["userHome", place.platform === "win32" ? "${USERPROFILE}" : "${HOME}"],
    ["pathSeparator", sep],
    ["/", sep],
  ]);
  return mapTexts(entry, (text) =>
    text.replace(/\$\{(?:(env|input):(?!-))?([^}]+)\}/g, (whole, kind, name: string) => {
      if (kind === "input") return `\${${name.replace(/\W/g, "_").toUpperCase()}}`;
      return kind === "env" ? `\${${name}}` : known.get(name) ?? whole;
    }));
}

export interface Found {
  name: string;
  entry: Entry;
  file: string;
  scope: OwnSource;
}

function contentOf(file: string): unknown {
  const text = readText(file) ?? "";
  return file.endsWith(".toml") ? { ...parseToml(text) } : parseTheirJson(text, file);
}

function entriesAt({ file, keys }: Location, { entries = (servers) => servers }: Program) {
  const content = contentOf(file);
  return Object.entries(entries(valueAt(content, keys) ?? {}, content));
}

/** The servers of some programs, as our definitions. A file or an entry that cannot be taken is named and dropped. */
export function serversOf(
  programs: ProgramName[],
  place: Place,
  warn: (text: string, location: Location) => void,
): Found[] {
  function orSkip<Item>(what: string, location: Location, work: () => Item[]): Item[] {
    try {
      return work();
    } catch (error) {
      // Later lines of a parser's complaint quote the file, which may hold secrets.
      warn(`Skipped ${what}. ${messageOf(error).split("\n")[0]}`, location);
      return [];
    }
  }

  const project = projectRoot(place);
  return programs.flatMap((programName) => {
    const { translate = (written) => written }: Program = PROGRAMS[programName];
    return locationsOf(programName, place, project).flatMap((location) => {
      const { file, scope } = location;
      const rejected = programName === "claude" && scope === "project" ? rejectedInClaude(place, project) : [];
      return orSkip(`"${file}"`, location, () => entriesAt(location, PROGRAMS[programName])).flatMap((
        [theirs, written],
      ) =>
        orSkip(`"${theirs}" in "${file}"`, location, () => {
          if (rejected.includes(theirs)) throw new Error("It is turned off in Claude Code");
          if (valueAt(written, ["envFile"])) throw new Error("Its envFile cannot be kept: add it by hand, with -e");
          const name = theirs.replace(/[^\w.-]+/g, "-");
          return [{ name, entry: withOurVariables(checkedEntry(name, translate(written)), place), file, scope }];
        })
      );
    });
  });
}
