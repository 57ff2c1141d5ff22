import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Agent, CommandResult } from "../../agent/agent.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { git, type GitOptions, type GitPlace, tryGit } from "../../workspace/git.ts";
import { gitRoot } from "../../workspace/project.ts";

/** Untracked files beyond these limits are only named, and beyond `MOST_NAMED` only counted. */
const MOST_SHOWN = 40;
const MOST_NAMED = 100;
const MAX_FILE_BYTES = 256 * 1024;
const MAX_CHARACTERS = 500_000;

/** Whatever the user's own git settings say, the diff has the usual shape. */
const DIFF = ["diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"];

async function trackedChanges(place: GitPlace, options: GitOptions): Promise<string> {
  const hasCommit = (await tryGit(place, ["rev-parse", "--verify", "--quiet", "HEAD"], options)).code === 0;
  const base = hasCommit
    ? "HEAD"
    : await git(place, ["hash-object", "-t", "tree", "--stdin"], { ...options, input: "" });
  return await git(place, [...DIFF, base, "--"], options);
}

async function untrackedFiles(place: GitPlace, options: GitOptions): Promise<string[]> {
  const listing = await git(place, ["ls-files", "--others", "--exclude-standard", "-z"], options);
  const sections: string[] = [];
  const unshown: string[] = [];
  for (const name of listing.split("\0").filter(Boolean)) {
    const stats = sections.length < MOST_SHOWN && lstatSync(join(place.cwd, name), { throwIfNoEntry: false });
    const isShown = stats && stats.isFile() && stats.size <= MAX_FILE_BYTES;
    const shown = isShown && await tryGit(place, [...DIFF, "--no-index", "--", "/dev/null", name], options);
    if (shown && shown.stdout) sections.push(shown.stdout.replace(/\n$/, ""));
    else unshown.push(name);
  }
  if (unshown.length === 0) return sections;
  const names = unshown.slice(0, MOST_NAMED).map((name) => `  ${name}`);
  return [...sections, `Untracked and not shown (${unshown.length}):`, ...names];
}

/** All that differs from the last commit: staged, unstaged and untracked. */
export async function showDiff({ place, settings, toolEnv }: Agent, signal: AbortSignal): Promise<CommandResult> {
  const root = gitRoot(place.cwd);
  if (!root) {
    throw new MercuryError(`Cannot show a diff: "${place.cwd}" is not in a git repository; git init makes one`);
  }
  const top = { ...place, cwd: root };
  const options = { signal, trusted: settings.trustsCode };
  const sections = await Promise.all([trackedChanges(top, options), untrackedFiles(top, options)]);
  const diff = toolEnv.mask(sections.flat().filter(Boolean).join("\n"));
  if (diff.length <= MAX_CHARACTERS) return { output: diff || "Nothing has changed since the last commit." };
  const head = diff.slice(0, diff.lastIndexOf("\n", MAX_CHARACTERS));
  return { output: `${head}\nThe diff goes on: see the rest with git diff HEAD and git status.` };
}
