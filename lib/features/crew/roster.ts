// Every agent definition that a session can use, and where each came from.
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type Definition, GENERAL, SCOUT, SOURCES } from "../../agent/definition.ts";
import { messageOf, UsageError } from "../../protocol/errors.ts";
import { isJsonObject } from "../../protocol/messages.ts";
import { parseJson } from "../../protocol/parse-json.ts";
import { usableModel } from "../../providers/choose-model.ts";
import { providerContext } from "../../providers/provider-context.ts";
import { MANAGED_FOLDERS } from "../../settings/managed.ts";
import { type AgentName, type OtherFile, projectFiles, usersFiles } from "../../settings/other-agents.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { contributionsOf } from "../extensions/contributions.ts";
import type { Values } from "../extensions/substitute.ts";

export interface Roster {
  /** Lowest priority first. */
  all: Definition[];
  /** Those in force, by name. */
  active: Map<string, Definition>;
  invalid: { where: string; problem: string }[];
}

interface RosterOptions {
  /** `--agent-defs`: JSON, or a file that holds it. */
  agentDefs?: string;
  /** `--config-layers`. */
  layers?: readonly string[];
}

interface DefinitionFolder {
  folder: string;
  source: Definition["source"];
  prefix?: string;
  /** The other agent whose spelling its files are in. */
  agent?: AgentName;
  /** What an extension substitutes in them. */
  values?: Values;
}

async function definitionFolders(
  place: Place,
  settings: Settings,
  { layers }: RosterOptions,
): Promise<DefinitionFolder[]> {
  const isNative = settings.values.briefs?.profile === "native";
  // Of one agent that is kept for several programs, Claude Code's copy loses least, so it comes last and wins.
  const under = (source: "user" | "project", others: OtherFile[], own: string): DefinitionFolder[] => [
    ...(isNative ? [] : others.toReversed()).map(({ path, agent }) => ({ folder: path, source, agent })),
    { folder: join(own, "agents"), source },
  ];
  const users = under("user", usersFiles(place, "agents"), place.configHome);
  const inProject = settings.folders
    .flatMap((folder) => under("project", projectFiles(folder, "agents"), join(folder, ".mercury")));
  const chosen = [...users, ...inProject.filter(({ folder }) => !users.some((own) => own.folder === folder))];
  return [
    ...(await contributionsOf(place, settings)).flatMap(({ name, agents, isPlugin, values }) => {
      const agent = isPlugin ? "claude" : undefined;
      return agents.map((folder): DefinitionFolder => ({
        folder,
        source: "extension",
        prefix: `${name}:`,
        agent,
        values,
      }));
    }),
    ...chosen.filter(({ source }) => !layers || layers.includes(source)),
    { folder: join(MANAGED_FOLDERS[place.platform], "agents"), source: "policy" },
  ];
}

function filesIn(folder: string): string[] {
  if (folder.endsWith(".md")) return [folder];
  const isDefinition = (name: string) => name.endsWith(".md") && basename(name) !== "README.md";
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter(isDefinition).sort().map((name) => join(folder, name));
}

function flagEntries(given: string, { cwd }: Place): [string, unknown][] {
  try {
    const text = /^\s*[{[]/.test(given) ? given : readText(resolve(cwd, given));
    if (text === undefined) throw new Error(`there is no file "${given}"`);
    const definitions = parseJson(text);
    if (!isJsonObject(definitions)) throw new Error("not an object");
    return Object.entries(definitions);
  } catch (error) {
    const shape = `{"name": {"description": "…", "prompt": "…"}}`;
    throw new UsageError(`Cannot read --agent-defs: ${messageOf(error)}; give ${shape}, or a file that holds it`);
  }
}

/** A broken definition costs only itself. Throws a `UsageError` when `--agent-defs` cannot be read at all. */
export async function loadRoster(place: Place, settings: Settings, options: RosterOptions): Promise<Roster> {
  const all = [GENERAL, SCOUT];
  const invalid: Roster["invalid"] = [];
  const parser = () => import("./parse-definition.ts");
  const attempt = (where: string, work: () => Promise<unknown>) =>
    work().catch((error) => invalid.push({ where, problem: messageOf(error) }));

  const reachable = new Map<string, boolean>();
  async function isReachable(model: string): Promise<boolean> {
    if (!reachable.has(model)) reachable.set(model, !!await usableModel(model, providerContext(place, settings)));
    return reachable.get(model)!;
  }

  async function readFile(file: string, from: DefinitionFolder): Promise<void> {
    if (!statSync(file).isFile()) throw new Error("it is not a regular file");
    const definition = await (await parser()).definitionIn(file, from);
    if (!definition) return;
    const { name, model, notes = [] } = definition;
    // Another agent's definitions name its models, which someone who has left it may no longer have.
    const inherits = from.agent && model && !await isReachable(model);
    const standIn = inherits ? { model: undefined, notes: [...notes, `${model} cannot be reached`] } : {};
    all.push({ ...definition, ...standIn, file, name: (from.prefix ?? "") + name });
  }

  for (const from of await definitionFolders(place, settings, options)) {
    if (!existsSync(from.folder)) continue;
    await attempt(from.folder, async () => {
      for (const file of filesIn(from.folder)) await attempt(file, () => readFile(file, from));
    });
  }
  for (const [name, fields] of options.agentDefs === undefined ? [] : flagEntries(options.agentDefs, place)) {
    await attempt(
      `--agent-defs ${name}`,
      async () => all.push((await parser()).definitionOf({ ...Object(fields), name }, "flag")),
    );
  }
  all.sort((a, b) => SOURCES.indexOf(a.source) - SOURCES.indexOf(b.source));
  return { all, active: new Map(all.map((definition) => [definition.name, definition])), invalid };
}

/** Throws a `UsageError` when there is none of that name. */
export function definitionNamed({ active, invalid }: Roster, name: string): Definition {
  const definition = active.get(name);
  if (definition) return definition;
  const hint = invalid.length > 0 ? `. mercury roster shows ${invalid.length} that could not be read` : "";
  throw new UsageError(
    `Cannot use the agent "${name}": there is none; the agents are ${[...active.keys()].join(", ")}${hint}`,
  );
}
