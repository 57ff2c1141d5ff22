import { join, relative } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { MercuryError } from "../../protocol/errors.ts";
import type { GitPlace } from "../../workspace/git.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import { gitRoot, mainCheckout } from "../../workspace/project.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { CrewmateRecord } from "./records.ts";

/** A worktree that outlived its crewmate, and why. */
export interface KeptWorktree {
  path: string;
  branch: string;
  why: string;
}

/** Where a crewmate works. */
export interface Workplace {
  cwd: string;
  /** What the crewmate should know of the place. */
  note?: string;
  /** Removes a worktree that holds no work. */
  leave(): Promise<KeptWorktree | undefined>;
}

const MOST_NAMED = 30;

/** A worktree is cut from a commit, so the lead's task may speak of code that is not there. */
async function whatIsLacking(place: GitPlace, trusted: boolean): Promise<string> {
  const { tryGit } = await import("../../workspace/git.ts");
  const { stdout } = await tryGit(place, ["status", "--porcelain", "-z", "--no-renames"], { trusted });
  const files = stdout.split("\0").filter(Boolean).map((entry) => entry.slice(3));
  const names = [...files.slice(0, MOST_NAMED), ...files.length > MOST_NAMED ? ["and more"] : []].join(", ");
  return `You work in a git worktree of your own, cut from a commit. It lacks the lead's uncommitted edits${
    names
      ? `, which are in: ${names}. If your task depends on them, say so in your report`
      : ", though there are none yet"
  }.`;
}

export async function openWorkplace(lead: Agent, record: CrewmateRecord, signal: AbortSignal): Promise<Workplace> {
  if (!isFolder(record.folder)) throw new MercuryError(`Cannot work in "${record.folder}": there is no such folder`);
  const folder = realPath(record.folder, lead.place.platform);
  if (!record.worktree) return { cwd: folder, leave: () => Promise.resolve(undefined) };

  const root = gitRoot(folder);
  if (!root || mainCheckout(folder) !== mainCheckout(lead.place.cwd)) {
    throw new MercuryError(
      `Cannot make a worktree of "${folder}": it is not in this project's git repository; leave out isolation`,
    );
  }
  const [{ openWorktree }, { removeWorktree }, { worktreeSetup }] = await Promise.all([
    import("../worktrees/open-worktree.ts"),
    import("../worktrees/remove-worktree.ts"),
    import("../worktrees/worktree-setup.ts"),
  ]);
  const place = { ...lead.place, cwd: folder };
  const setup = worktreeSetup(place, lead.settings, signal);
  const worktree = await openWorktree(place, { ...setup, name: record.id, ref: record.worktree.ref });
  const counterpart = join(worktree.cwd, relative(root, folder));
  const isUsable = isFolder(counterpart) && realPath(counterpart, place.platform) === counterpart;
  return {
    cwd: isUsable ? counterpart : worktree.cwd,
    note: await whatIsLacking(place, setup.trusted),
    async leave() {
      worktree.release();
      const why = await removeWorktree(worktree);
      return why ? { path: worktree.cwd, branch: worktree.branch, why } : undefined;
    },
  };
}
