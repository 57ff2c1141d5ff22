// Which folders a session takes its configuration and instructions from.
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Platform } from "../workspace/place.ts";
import { gitRoot, mainCheckout } from "../workspace/project.ts";

/** Whether a path is a folder, or lies beneath it. Both must be real paths. */
export function covers(folder: string, path: string, platform: Platform): boolean {
  const closed = (each: string) => {
    const spelled = platform === "win32" ? each.replaceAll("\\", "/").toLowerCase() : each;
    return spelled.endsWith("/") ? spelled : `${spelled}/`;
  };
  return folder !== "" && closed(path).startsWith(closed(folder));
}

/** A folder of a worktree stands for the same folder of the main checkout; any other stands for itself. */
export function inMainCheckout(folder: string): string {
  const root = gitRoot(folder);
  return root ? join(mainCheckout(root) ?? root, relative(root, folder)) : folder;
}

/** The folders from `top` down to `folder`, which it must cover. */
export function chain(top: string, folder: string): string[] {
  const isTop = folder.length <= top.length || dirname(folder) === folder;
  return isTop ? [folder] : [...chain(top, dirname(folder)), folder];
}

/** Whether a folder is in the worktree of a pull request, whose code is a stranger's however trusted the project. */
export const isPullRequest = (folder: string): boolean =>
  /[\\/]\.mercury[\\/]worktrees[\\/]pr-[1-9]\d*(\+\w|[\\/]|$)/.test(folder);

/** The same folder in the main checkout, or that checkout's top where it has none. */
export function twinInMainCheckout(folder: string): string {
  const twin = inMainCheckout(folder);
  return existsSync(twin) ? twin : mainCheckout(folder) ?? folder;
}
