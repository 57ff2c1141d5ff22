import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { within } from "../../protocol/waiting.ts";
import { git, type GitPlace, tryGit } from "../../workspace/git.ts";
import type { Lock } from "../../workspace/lock.ts";
import { gitRoot, ignoreInGit, mainCheckout } from "../../workspace/project.ts";
import { copyInstalled, installedFolders } from "./copy-installed.ts";
import { installing } from "./installing.ts";
import { linkFolders } from "./link-folders.ts";
import { freshName, pullRequestOf, worktreeName } from "./names.ts";
import { discard } from "./remove-worktree.ts";
import { furnishingsOf } from "./work-in.ts";
import {
  gitFolderOf,
  type Notes,
  occupy,
  readNotes,
  withRepository,
  withWorktree,
  type Worktree,
  worktreeNamed,
  writeNotes,
} from "./worktree.ts";

const COPY_PATIENCE_MS = 250;

/** How a new worktree is set up. */
export interface WorktreeSetup {
  /** Whether the project's own programs may run. */
  trusted: boolean;
  symlinkDirectories?: readonly string[];
  sparsePaths?: readonly string[];
  /** `isTrusted` is false in an untrusted project, and for a pull request in any. */
  prepare?(worktree: Worktree, isTrusted: boolean): Promise<void>;
  signal?: AbortSignal;
  warn?(text: string): void;
}

interface WorktreeRequest extends WorktreeSetup {
  /** A name, `#<n>` or a pull request's link. Without it, a name is made up. */
  name?: string;
  /** What to cut it from. The default is the place's current commit. */
  ref?: string;
}

/** It cannot be removed until it is released. */
type OpenWorktree = Worktree & Lock;

/**
 * Enters the worktree of a name, cutting it first if there is none. Any number of calls may run at once.
 *
 * ```ts
 * const worktree = await openWorktree(place, { ref: "main", trusted: true });
 * await workAt(worktree.cwd).finally(worktree.release);
 * const whyKept = await removeWorktree(worktree);
 * ```
 */
export async function openWorktree(place: GitPlace, request: WorktreeRequest): Promise<OpenWorktree> {
  const worktree = worktreeNamed(place, await worktreeName(place, request.name ?? freshName()));
  try {
    ignoreInGit(worktree.main.cwd, "worktrees");
    return await withWorktree(worktree, async () => {
      await (existsSync(worktree.cwd) ? checkWhole(worktree) : cut(place, worktree, request));
      const lock = occupy(worktree);
      const stop = new AbortController();
      const copying = installing.get(worktree.cwd) ?? copyPackages(worktree, request, stop.signal);
      installing.set(worktree.cwd, copying);
      copying.then(() => installing.delete(worktree.cwd));
      // Most copies are over by then, and the rest go on while the model thinks.
      await within(COPY_PATIENCE_MS, copying);
      return {
        ...worktree,
        release() {
          stop.abort();
          lock.release();
        },
      };
    });
  } catch (cause) {
    throw new MercuryError(`Cannot open the worktree "${worktree.name}": ${messageOf(cause)}`, "command", { cause });
  }
}

/** A failure costs a warning, and never the session. */
async function copyPackages(worktree: Worktree, setup: WorktreeSetup, signal: AbortSignal): Promise<void> {
  try {
    const gitFolder = await gitFolderOf(worktree);
    const folders = readNotes(gitFolder) ? await installedFolders(worktree, setup.symlinkDirectories ?? []) : [];
    for (const folder of folders) {
      if (readNotes(gitFolder)?.copied?.[folder]) continue;
      const staging = join(gitFolder, `copying-${crypto.randomUUID()}`);
      await copyInstalled(worktree, folder, staging, signal).finally(() =>
        rm(staging, { recursive: true, force: true })
      );
      const notes = readNotes(gitFolder)!;
      writeNotes(gitFolder, { ...notes, copied: { ...notes.copied, [folder]: Date.now() } });
    }
  } catch (error) {
    if (signal.aborted) return;
    setup.warn?.(`Cannot copy installed packages into "${worktree.cwd}": ${messageOf(error)}; install them there`);
  }
}

async function checkWhole(worktree: Worktree): Promise<void> {
  const { cwd, main } = worktree;
  if (gitRoot(cwd) !== cwd || mainCheckout(cwd) !== main.cwd) {
    throw new Error(`"${cwd}" is not a worktree of this repository; move it away, or give another name`);
  }
  const notes = readNotes(await gitFolderOf(worktree));
  if (notes && !notes.furnished) throw new Error(`its setup was cut short; run git worktree remove --force "${cwd}"`);
}

async function commitAt(place: GitPlace, ref: string): Promise<string | undefined> {
  const { stdout } = await tryGit(place, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  return stdout.trim() || undefined;
}

/** Makes the worktree's branch, unless an earlier worktree of that name left one. */
async function makeBranch(place: GitPlace, worktree: Worktree, request: WorktreeRequest) {
  const { ref = "HEAD", trusted, signal } = request;
  const { main, name } = worktree;
  const branch = `refs/heads/${worktree.branch}`;
  if (await commitAt(main, branch)) return { base: "main-worktree/HEAD", ownsBranch: false };
  const pull = pullRequestOf(name);
  if (pull) {
    const words = [
      "fetch",
      "--no-tags",
      "--no-write-fetch-head",
      pull.remote,
      `refs/pull/${pull.number}/head:${branch}`,
    ];
    await git(main, words, { online: true, trusted, signal });
  }
  const base = await commitAt(place, pull ? branch : ref);
  if (!base) throw new Error(`there is no commit at "${ref}"; commit first, or name another`);
  if (!pull) await git(main, ["update-ref", branch, base, ""]);
  return { base, ownsBranch: true };
}

async function cut(place: GitPlace, worktree: Worktree, request: WorktreeRequest): Promise<void> {
  const { main, cwd, branch, name } = worktree;
  const notes = { ...await makeBranch(place, worktree, request), trusted: request.trusted && !pullRequestOf(name) };
  await withRepository(worktree, async () => {
    // Git still lists a worktree whose folder was deleted by hand.
    await tryGit(main, ["worktree", "remove", cwd]);
    await git(main, ["worktree", "add", "--no-checkout", cwd, branch]);
  });
  try {
    await furnish(worktree, notes, request);
  } catch (error) {
    await discard(worktree, notes.ownsBranch);
    throw error;
  }
}

async function furnish(worktree: Worktree, notes: Notes, setup: WorktreeSetup): Promise<void> {
  const { sparsePaths = [], symlinkDirectories = [], prepare, signal } = setup;
  const { trusted } = notes;
  const gitFolder = await gitFolderOf(worktree);
  writeNotes(gitFolder, notes);
  if (sparsePaths.length > 0) {
    await withRepository(worktree, () => git(worktree, ["sparse-checkout", "set", "--cone", "--", ...sparsePaths]));
  }
  // A partial clone fetches its files now.
  await git(worktree, ["read-tree", "--reset", "-u", "HEAD"], { trusted, online: trusted, signal });
  await linkFolders(worktree, symlinkDirectories);
  await prepare?.(worktree, trusted);
  writeNotes(gitFolder, { ...notes, furnished: await furnishingsOf(worktree, trusted) });
}
