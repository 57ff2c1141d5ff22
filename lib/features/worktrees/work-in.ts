import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { contains } from "../../workspace/contains.ts";
import { git } from "../../workspace/git.ts";
import { readText } from "../../workspace/read-text.ts";
import { CACHES } from "./copy-installed.ts";
import { gitFolderOf, readNotes, type Worktree } from "./worktree.ts";

const KINDS: Record<string, string> = { "??": "untracked files", "!!": "ignored files" };

/** When anything at or beneath a path last changed. Links are not followed. */
function lastChange(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.ctimeMs ?? 0;
  return readdirSync(path).reduce((latest, name) => Math.max(latest, lastChange(join(path, name))), stats.ctimeMs);
}

/** Whether a file beneath a copied folder of packages has been written since, other than in a cache. */
function isTouchedSince(time: number, path: string): boolean {
  const stats = CACHES.test(basename(path)) ? undefined : lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return (stats?.ctimeMs ?? 0) > time + 1;
  return readdirSync(path).some((name) => isTouchedSince(time, join(path, name)));
}

async function statusOf(worktree: Worktree, trusted: boolean): Promise<string[]> {
  const words = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching"];
  return (await git(worktree, words, { trusted })).split("\0").filter(Boolean);
}

const changeOf = ({ cwd }: Worktree, entry: string) => lastChange(join(cwd, entry.slice(3)));

/** Each entry of `git status`, ignored ones too, with the time that it last changed. */
export async function furnishingsOf(worktree: Worktree, trusted: boolean): Promise<Record<string, number>> {
  const entries = await statusOf(worktree, trusted);
  return Object.fromEntries(entries.map((entry) => [entry, changeOf(worktree, entry)]));
}

async function hasUnmergedCommits(worktree: Worktree, base: string): Promise<boolean> {
  // The session may have moved to another branch, or deleted this one.
  const tips = ["--ignore-missing", "HEAD", `refs/heads/${worktree.branch}`];
  return await git(worktree, ["rev-list", "-1", ...tips, "--not", base, "main-worktree/HEAD", "--"]) !== "";
}

/** Commits on a detached head that was then left. Only the worktree's own log still names them. */
async function hasStrandedCommits(worktree: Worktree, gitFolder: string, base: string): Promise<boolean> {
  const log = readText(join(gitFolder, "logs", "HEAD")) ?? "";
  const left = [...log.matchAll(/\tcheckout: moving from ([0-9a-f]{40,64}) to /g)].map(([, commit]) => commit!);
  const kept = ["--not", base, "main-worktree/HEAD", "--branches", "--tags", "--remotes", "--"];
  return left.length > 0
    && await git(worktree, ["rev-list", "-1", "--ignore-missing", ...new Set(left), ...kept]) !== "";
}

/** `git status` is silent on a file marked assume-unchanged or skip-worktree. A sparse checkout's are not on disk. */
async function hasUnwatchedFiles(worktree: Worktree): Promise<boolean> {
  const entries = (await git(worktree, ["ls-files", "-v", "-z"])).split("\0");
  return entries.some((entry) => /^[a-zS] /.test(entry) && existsSync(join(worktree.cwd, entry.slice(2))));
}

/** The kinds of work that removing a worktree would lose, in words. Empty when it holds none. */
export async function workIn(worktree: Worktree): Promise<string[]> {
  const gitFolder = await gitFolderOf(worktree);
  const notes = readNotes(gitFolder);
  if (!notes?.furnished) return ["files that Mercury did not put there"];
  const { base, trusted, furnished, copied = {} } = notes;
  const isWork = (entry: string) => {
    const path = join(worktree.cwd, entry.slice(3));
    const copy = Object.entries(copied).find(([folder]) => contains(join(worktree.cwd, folder), path));
    return copy ? isTouchedSince(copy[1], path) : furnished[entry] !== changeOf(worktree, entry);
  };
  const [entries, isAhead] = await Promise.all([statusOf(worktree, trusted), hasUnmergedCommits(worktree, base)]);
  const kinds = entries
    .filter(isWork)
    .map((entry) => KINDS[entry.slice(0, 2)] ?? "uncommitted changes");
  if (isAhead) kinds.push("unmerged commits");
  if (await hasStrandedCommits(worktree, gitFolder, base)) kinds.push("commits made on a detached head");
  if (await hasUnwatchedFiles(worktree)) kinds.push("files that git was told not to watch");
  // Their repositories are kept in this folder, and git is not let in to look at them.
  if (existsSync(join(gitFolder, "modules"))) kinds.push("submodules");
  return [...new Set(kinds)];
}
