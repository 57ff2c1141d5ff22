// A first look at the project, which saves the model its first calls.
import { type Dirent, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { attempt } from "../../protocol/errors.ts";

const MOST_NAMES = 40;
const MOST_CHANGES = 10;
const STATUS_MS = 300;
const NOT_OPENED = /^(\.|node_modules$|__pycache__$|target$|venv$|dist$|build$)/;

/** By the file that git keeps for as long as each lasts. */
const OPERATIONS = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  BISECT_LOG: "bisect",
};

/** A stranger chose these names, so none may start a line of its own. */
const shown = (name: string) => (/^[\p{L}\p{N}_./@+-]+$/u.test(name) ? name : JSON.stringify(name));

/** The top-level names. With `isDeep`, folders are opened for as long as their files fit. */
function namesIn({ place, toolEnv }: Agent, isDeep: boolean): string {
  const entriesOf = (folder: string): string[] => {
    const entries = attempt(() => readdirSync(join(place.cwd, folder), { withFileTypes: true })) ?? [];
    return entries.filter(({ name }) => name !== ".git").map((entry: Dirent) =>
      folder + entry.name + (entry.isDirectory() ? "/" : "")
    ).sort();
  };
  const names = entriesOf("");
  for (let index = 0; isDeep && index < names.length && names.length < MOST_NAMES; index++) {
    const name = names[index]!;
    const inside = name.endsWith("/") && !NOT_OPENED.test(name.split("/").at(-2)!) ? entriesOf(name) : [];
    if (inside.length > 0 && names.length + inside.length <= MOST_NAMES) names.splice(index--, 1, ...inside);
  }
  // Hidden files are the first to give way.
  const ranked = names.length > MOST_NAMES
    ? names.toSorted((a, b) => Number(a[0] === ".") - Number(b[0] === "."))
    : names;
  const listed = ranked.slice(0, MOST_NAMES).filter((name) => toolEnv.mayRead(join(place.cwd, name)));
  const more = names.length > MOST_NAMES ? `, and ${names.length - MOST_NAMES} more` : "";
  return (listed.map(shown).join(", ") || "none") + more;
}

/** Git is started only in a trusted folder, and not for a headless run, where it would be a quarter of a short turn. */
async function gitState({ place, settings, toolEnv, attended }: Agent, root: string): Promise<string[]> {
  const underWay = Object.entries(OPERATIONS).find(([file]) => existsSync(join(root, ".git", file)));
  const lines = underWay ? [`A git ${underWay[1]} is in progress.`] : [];
  if (!settings.trusted || !attended) return lines;
  const { tryGit } = await import("../../workspace/git.ts");
  const words = ["status", "--porcelain", "-z", "--no-renames"];
  const options = { trusted: settings.trustsCode, signal: AbortSignal.timeout(STATUS_MS) };
  const status = await tryGit(place, words, options).catch(() => undefined);
  if (status?.code !== 0) return lines;
  const changes = status.stdout.split("\0").filter(Boolean);
  const listed = changes.slice(0, MOST_CHANGES).filter((change) => toolEnv.mayRead(join(root, change.slice(3))))
    .map((change) => `${change.slice(0, 2).trim()} ${shown(change.slice(3))}`);
  const more = changes.length > listed.length ? [`${changes.length - listed.length} more`] : [];
  return [...lines, `Uncommitted changes: ${[...listed, ...more].join(", ") || "none"}`];
}

export async function projectPicture(agent: Agent, gitRoot: string | undefined): Promise<string> {
  const { isSmall } = agent.model.facts;
  const git = gitRoot && !isSmall && agent.settings.values.briefs?.git !== false ? await gitState(agent, gitRoot) : [];
  return agent.toolEnv.mask([`Files at the start: ${namesIn(agent, isSmall)}`, ...git].join("\n"));
}
