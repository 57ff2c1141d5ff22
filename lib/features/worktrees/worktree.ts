// A managed worktree: where its parts are, who is in it, and what is noted of it.
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../protocol/errors.ts";
import { git, type GitPlace } from "../../workspace/git.ts";
import { type Lock, lockHolder, tryLock, withLock } from "../../workspace/lock.ts";
import { mainCheckout } from "../../workspace/project.ts";
import { readText } from "../../workspace/read-text.ts";
import { WORKTREES } from "../../workspace/worktree-paths.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";

/** Git can be run in one: `cwd` is its top. */
export interface Worktree extends GitPlace {
  name: string;
  branch: string;
  /** The checkout that it belongs to. */
  main: GitPlace;
}

/** How Mercury left a worktree that it cut. */
export interface Notes {
  /** A commit whose history is not the worktree's own work. */
  base: string;
  ownsBranch: boolean;
  /** Whether the repository's own filters made its files. */
  trusted: boolean;
  /** What setting it up left in `git status`, with the time that each last changed. Absent until it is set up. */
  furnished?: Record<string, number>;
  /** The folders of installed packages that were copied into it, with the time at which each was complete. */
  copied?: Record<string, number>;
}

/** The worktree of that name in a place's project. It may not exist. */
export function worktreeNamed({ cwd, env }: GitPlace, name: string): Worktree {
  const root = mainCheckout(cwd);
  const refuse = (why: string) => new UsageError(`Cannot use a worktree in "${cwd}": ${why}`);
  if (!root) throw refuse("it is not in a git repository; run git init and commit, or leave out -w");
  // Only an ordinary checkout is known to its worktrees as the source of their settings and trust.
  if (!lstatSync(join(root, ".git")).isDirectory()) throw refuse("its .git is not a folder; use an ordinary clone");
  const link = [".mercury", WORKTREES].find((each) =>
    lstatSync(join(root, each), { throwIfNoEntry: false })?.isSymbolicLink()
  );
  if (link) throw refuse(`"${link}" is a link, which could lead anywhere; make it a folder`);
  return { name, branch: `worktree-${name}`, cwd: join(root, WORKTREES, name), env, main: { cwd: root, env } };
}

const locksOf = ({ main }: Worktree) => join(main.cwd, WORKTREES, ".locks");

/** One process at a time makes, enters or removes a worktree. */
export const withWorktree = <T>(worktree: Worktree, work: () => Promise<T>) =>
  withLock(join(locksOf(worktree), `${worktree.name}.lock`), work);

/** Git's list of worktrees, and its settings, take one writer at a time. */
export const withRepository = <T>(worktree: Worktree, work: () => Promise<T>) =>
  withLock(join(locksOf(worktree), ".repository"), work);

/** Keeps a worktree from being removed, until the lock is released or this process ends. */
export function occupy(worktree: Worktree): Lock {
  return tryLock(join(locksOf(worktree), `${worktree.name}@${crypto.randomUUID()}`)) as Lock;
}

/** Whether any live session occupies it. */
export function isOccupied(worktree: Worktree): boolean {
  const locks = locksOf(worktree);
  const names = existsSync(locks) ? readdirSync(locks) : [];
  return names.some((name) => name.startsWith(`${worktree.name}@`) && lockHolder(join(locks, name)) !== undefined);
}

/** Git's own folder for a worktree, which goes when the worktree does. */
export const gitFolderOf = (worktree: Worktree) => git(worktree, ["rev-parse", "--absolute-git-dir"]);

export function readNotes(gitFolder: string): Notes | undefined {
  const text = readText(join(gitFolder, "mercury.json"));
  return text === undefined ? undefined : JSON.parse(text);
}

export function writeNotes(gitFolder: string, notes: Notes): void {
  writeFileSafely(join(gitFolder, "mercury.json"), JSON.stringify(notes));
}
