// The servers that people have already set up for other programs.
import { basename, join, sep } from "node:path";
import { parse as parseToml } from "smol-toml";
import * as v from "valibot";
import { messageOf } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import { isJsonObject } from "../../protocol/messages.ts";
import { parseJsonc } from "../../settings/jsonc.ts";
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
  locations(place: Place, project: string): Location[];
  /** Puts one of its entries in our terms. */
  translate?(written: unknown): unknown;
}

function editorHome({ platform, userHome, env }: Place): string {
  if (platform === "win32") return env.APPDATA ?? join(userHome, "AppData", "Roaming");
  if (platform === "darwin") return join(userHome, "Library", "Application Support");
  return env.XDG_CONFIG_HOME ?? join(userHome, ".config");
}

const byName = v.optional(v.record(v.string(), v.string()), {});
const CodexEntry = v.looseObject({
  enabled: v.optional(v.boolean(), true),
  bearer_token_env_var: v.optional(v.string()),
  http_headers: byName,
  env_http_headers: byName,
  oauth: v.optional(v.object({ client_id: v.optional(v.string()) })),
  enabled_tools: v.optional(v.never("it hides some tools; add it by hand, with deny rules for those")),
  disabled_tools: v.optional(v.strictTuple([], "it hides some tools; add it by hand, with deny rules for those")),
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

const PROGRAMS = {
  claude: {
    locations({ env, userHome }, project) {
      const file = join(env.CLAUDE_CONFIG_DIR ?? userHome, ".claude.json");
      return [
        { file, keys: ["mcpServers"], scope: "user" },
        { file, keys: ["projects", project.replaceAll(sep, "/"), "mcpServers"], scope: "local" },
        { file: join(project, ".mcp.json"), keys: ["mcpServers"], scope: "project" },
      ];
    },
  },
  cursor: {
    locations: ({ userHome }, project) => [
      { file: join(userHome, ".cursor", "mcp.json"), keys: ["mcpServers"], scope: "user" },
      { file: join(project, ".cursor", "mcp.json"), keys: ["mcpServers"], scope: "project" },
    ],
    translate: fromCursor,
  },
  vscode: {
    locations: (place, project) => [
      { file: join(editorHome(place), "Code", "User", "mcp.json"), keys: ["servers"], scope: "user" },
      { file: join(project, ".vscode", "mcp.json"), keys: ["servers"], scope: "project" },
    ],
  },
  codex: {
    locations: ({ env, userHome }, project) => [
      { file: join(env.CODEX_HOME ?? join(userHome, ".codex"), "config.toml"), keys: ["mcp_servers"], scope: "user" },
      { file: join(project, ".codex", "config.toml"), keys: ["mcp_servers"], scope: "project" },
    ],
    translate: fromCodex,
  },
} satisfies Record<string, Program>;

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

function entriesAt({ file, keys }: Location): [string, unknown][] {
  const text = readText(file) ?? "";
  const servers = valueAt(file.endsWith(".toml") ? { ...parseToml(text) } : parseJsonc(text, file), keys);
  return Object.entries(servers ?? {});
}

/** The servers of some programs, as our definitions. A file or an entry that cannot be taken is named and dropped. */
export function serversOf(programs: ProgramName[], place: Place, warn: (text: string) => void): Found[] {
  function orSkip<Item>(what: string, work: () => Item[]): Item[] {
    try {
      return work();
    } catch (error) {
      // Later lines of a parser's complaint quote the file, which may hold secrets.
      warn(`Skipped ${what}. ${messageOf(error).split("\n")[0]}`);
      return [];
    }
  }

  const project = projectRoot(place);
  return programs.flatMap((programName) => {
    const { locations, translate = (written) => written }: Program = PROGRAMS[programName];
    return locations(place, project).flatMap((location) => {
      const { file, scope } = location;
      if (scope === "project" && project === place.userHome) return [];
      return orSkip(`"${file}"`, () => entriesAt(location)).flatMap(([theirs, written]) =>
        orSkip(`"${theirs}" in "${file}"`, () => {
          if (valueAt(written, ["envFile"])) throw new Error("Its envFile cannot be kept: add it by hand, with -e");
          const name = theirs.replace(/[^\w.-]+/g, "-");
          return [{ name, entry: withOurVariables(checkedEntry(name, translate(written)), place), file, scope }];
        })
      );
    });
  });
}
