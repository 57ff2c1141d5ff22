import { existsSync, rmSync } from "node:fs";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { git, tryGit } from "../../workspace/git.ts";
import { installing } from "./installing.ts";
import { workIn } from "./work-in.ts";
import { gitFolderOf, isOccupied, readNotes, withRepository, withWorktree, type Worktree } from "./worktree.ts";

/** Deletes a worktree whatever it holds. */
export async function discard(worktree: Worktree, ownsBranch: boolean): Promise<void> {
  const { cwd, main, branch } = worktree;
  if (existsSync(`${await gitFolderOf(worktree)}/locked`)) throw new MercuryError("git has it locked");
  // Some versions of git on Windows would follow our links and empty the main checkout's folders.
  rmSync(cwd, { recursive: true, maxRetries: 3 });
  await withRepository(worktree, async () => {
    await git(main, ["worktree", "remove", cwd]);
    if (ownsBranch) await tryGit(main, ["branch", "-D", branch]);
  });
}

/** Removes a worktree and its branch, unless that could lose something. Returns why it was kept, if it was. */
export async function removeWorktree(worktree: Worktree): Promise<string | undefined> {
  try {
    await installing.get(worktree.cwd);
    return await withWorktree(worktree, async () => {
      if (!existsSync(worktree.cwd)) return undefined;
      if (isOccupied(worktree)) return "another session is in it";
      const work = await workIn(worktree);
      if (work.length > 0) return `it holds ${work.join(", ")}`;
      await discard(worktree, readNotes(await gitFolderOf(worktree))?.ownsBranch ?? false);
    });
  } catch (error) {
    return messageOf(error);
  }
}
