import { appendFileSync, existsSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, normalize, sep } from "node:path";
import { type GitPlace, tryGit } from "../../workspace/git.ts";
import { withRepository, type Worktree } from "./worktree.ts";

const isIgnored = async (place: GitPlace, path: string) =>
  (await tryGit(place, ["check-ignore", "-q", "--", `./${path}`])).code === 0;

/** Whether nothing is at a path, and no checked-out link on the way leads out of the worktree. */
export function isFree(top: string, parts: string[]): boolean {
  return parts.every((_, index) => {
    const stats = lstatSync(join(top, ...parts.slice(0, index + 1)), { throwIfNoEntry: false });
    return !stats || (stats.isDirectory() && index < parts.length - 1);
  });
}

/** A pattern such as `node_modules/` matches only a real folder, so `git add -A` would commit the link. */
async function keepIgnored(worktree: Worktree, path: string): Promise<void> {
  if (await isIgnored(worktree, path) || !await isIgnored(worktree.main, path)) return;
  const exclude = join(worktree.main.cwd, ".git", "info", "exclude");
  mkdirSync(dirname(exclude), { recursive: true });
  appendFileSync(exclude, `\n/${path.replace(/[*?[\\ ]/g, "\\$&")}\n`);
}

/** Links each of the main checkout's folders that exists there and not in the worktree. */
export async function linkFolders(worktree: Worktree, folders: readonly string[]): Promise<void> {
  for (const folder of folders) {
    const parts = normalize(folder).split(sep).filter(Boolean);
    const [target, link] = [join(worktree.main.cwd, ...parts), join(worktree.cwd, ...parts)];
    if (!existsSync(target) || !isFree(worktree.cwd, parts)) continue;
    mkdirSync(dirname(link), { recursive: true });
    // On Windows a junction needs no privilege. Elsewhere the kind is ignored.
    symlinkSync(target, link, "junction");
    await withRepository(worktree, () => keepIgnored(worktree, parts.join("/")));
  }
}
