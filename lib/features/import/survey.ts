// Looks through other agents' files for what needs a yes, and for what Mercury cannot use.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { attempt } from "../../protocol/errors.ts";
import { parseTheirJson } from "../../settings/claude-rules.ts";
import type { AgentName } from "../../settings/other-agents.ts";
import { OWN_SOURCES, type Settings } from "../../settings/settings.ts";
import { sift } from "../../settings/sift.ts";
import { merge, type Tree, valueAt, withValueAt } from "../../settings/tree.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { targetOf } from "../mcp/entry.ts";
import { PROGRAM_NAMES, serversOf } from "../mcp/other-programs.ts";
import { savedServers } from "../mcp/saved-servers.ts";
import { Finder, type Findings, type Offer } from "./findings.ts";
import { readClaude } from "./readers/claude.ts";
import { readCodex, readCodexRules } from "./readers/codex.ts";
import { readGemini, readGeminiPolicy } from "./readers/gemini.ts";
import { readOpencode } from "./readers/opencode.ts";
import { type SetupFile, setupFiles } from "./setup-files.ts";

const READERS: Partial<Record<AgentName, (content: Tree, finder: Finder) => void>> = {
  claude: readClaude,
  codex: readCodex,
  opencode: readOpencode,
  gemini: readGemini,
};

/** What to do about a file that Mercury has no reader for, by its name. */
const REMEDIES: [RegExp, string][] = [
  [/ignore$/, "write its paths as Read(…) rules in guardrails.deny"],
  [/^(agents|commands)$/, "write each as Markdown, in the folder of that name under .mercury"],
  [/^output-styles$/, "put the one that you use in MERCURY.md"],
  [/^keybindings/, "see view.keys"],
  [/^hooks/, "write them under events.hooks"],
  [/./, "offer what it does as an MCP server, a hook or a skill"],
];

function readFile({ agent, kind, path }: SetupFile, finder: Finder): void {
  if (kind === "unread") {
    const [, remedy] = REMEDIES.find(([name]) => name.test(basename(path)))!;
    if (!isFolder(path) || readdirSync(path).length > 0) finder.leave(`Mercury does not read this; ${remedy}`);
  } else if (kind === "policies") {
    const [ending, read] = agent === "gemini" ? [".toml", readGeminiPolicy] : [".rules", readCodexRules];
    for (const name of readdirSync(path).filter((name) => name.endsWith(ending))) {
      finder.attempt(name, () => read(readText(join(path, name)) ?? "", finder));
    }
  } else if (kind !== "servers") {
    const text = readText(path) ?? "";
    READERS[agent]?.(path.endsWith(".toml") ? { ...parseToml(text) } : parseTheirJson(text, path), finder);
  }
}

function findServers(place: Place, { trusted }: Settings, { offers, leftovers }: Findings, from?: AgentName): void {
  const ours = new Set(OWN_SOURCES.flatMap((scope) => Object.keys(attempt(() => savedServers(scope, place)) ?? {})));
  for (const agent of PROGRAM_NAMES.filter((name) => !from || name === from)) {
    const originOf = ({ file, scope }: { file: string; scope: string }) =>
      ({ agent, file, scope: scope === "user" ? scope : "local" }) as const;
    const isRead = ({ scope }: { scope: string }) => trusted || scope !== "project";
    const found = serversOf([agent], place, (text, location) => {
      // A settings file that cannot be read has been named already.
      const isNamed = leftovers.some(({ file, text }) =>
        file === location.file && text.startsWith("it cannot be read")
      );
      if (isRead(location) && !isNamed) leftovers.push({ ...originOf(location), text });
    });
    for (const server of found.filter(isRead).filter(({ name, entry }) => !ours.has(name) && !entry.disabled)) {
      const { name, entry } = server;
      const extras = entry.type === "stdio"
        ? Object.keys(entry.env ?? {})
        : entry.headersHelper
        ? [entry.headersHelper]
        : [];
      const text = `${name}: ${targetOf(entry)}${extras.length > 0 ? ` (with ${extras.join(", ")})` : ""}`;
      offers.push({ ...originOf(server), kind: "MCP server", text, changes: [], server });
    }
  }
}

/** Keeps the offers that would change something, each once, and that our settings would accept. */
function sifted({ offers, leftovers }: Findings, { layers }: Settings): Findings {
  const valuesOf = (source: string) =>
    layers.filter((layer) => layer.source === source).map(({ values }): unknown => values);
  // What each scope will hold once the offers so far are taken, but for the items that they add to lists.
  const will = { user: valuesOf("user").reduce(merge, {}), local: valuesOf("local").reduce(merge, {}) };
  const servers = new Set<string>();
  const lists = new Map<string, Set<string>>();

  /** The items that a setting will have, as JSON. */
  function itemsIn(source: Offer["scope"] | "project", path: readonly string[]): Set<string> {
    const key = JSON.stringify([source, path]);
    if (!lists.has(key)) {
      const trees = source === "project" ? valuesOf(source) : [will[source]];
      lists.set(key, new Set(trees.flatMap((tree) => valueAt(tree, path)).map((item) => JSON.stringify(item))));
    }
    return lists.get(key)!;
  }

  function take(scope: Offer["scope"], { path, value }: Offer["changes"][number]): void {
    for (const item of [value].flat()) itemsIn(scope, path).add(JSON.stringify(item));
    if (!Array.isArray(value)) will[scope] = merge(will[scope], withValueAt({}, path, value));
  }

  function isNew(offer: Offer): boolean {
    const { scope, changes, server, kind, text } = offer;
    if (server) return servers.size < servers.add(`${scope} ${server.name}`).size;
    const sources = scope === "local" ? ["user", "local", "project"] as const : ["user"] as const;
    const isHeld = ({ path, value }: Offer["changes"][number]) =>
      sources.some((source) => itemsIn(source, path).has(JSON.stringify([value].flat()[0])));
    if (changes.every(isHeld)) return false;
    const added = changes.reduce((tree: unknown, { path, value }) => withValueAt(tree, path, value), {});
    const clash = changes.find(({ path, value }) => !Array.isArray(value) && valueAt(will[scope], path) !== undefined);
    const why = clash ? `${clash.path.join(".")} keeps its value` : sift(added as Tree, scope, true).problems[0]?.text;
    if (why) leftovers.push({ ...offer, text: `the ${kind} ${text}: ${why}` });
    else for (const change of changes) take(scope, change);
    return !why;
  }
  return { offers: offers.filter(isNew), leftovers };
}

/** A project's files are looked at only once it is trusted. Nothing is written. */
export function survey(place: Place, settings: Settings, from?: AgentName): Findings {
  const findings: Findings = { offers: [], leftovers: [] };
  for (const file of setupFiles(place, settings)) {
    if (from && file.agent !== from) continue;
    const finder = new Finder(place, { agent: file.agent, file: file.path, scope: file.scope }, findings);
    finder.attempt("it cannot be read", () => readFile(file, finder));
  }
  findServers(place, settings, findings, from);
  return sifted(findings, settings);
}
