// The few things that the analysis must ask the disk, because no text of a line tells them.
import { isFolder } from "../../workspace/path-kind.ts";
import { pathsOf, type Platform } from "../../workspace/place.ts";
import { gitRoot } from "../../workspace/project.ts";
import { realPath } from "../../workspace/real-path.ts";
import { isExact } from "./values.ts";

/** Where the system takes a path with `..` in it: up from the end of a link, not from where the link stands. */
export function climbThroughLinks(path: string, folder: string, platform: Platform): string {
  const { dirname, join } = pathsOf(platform);
  const step = (reached: string, name: string) =>
    name === ".." ? dirname(realPath(reached, platform)) : join(reached, name);
  return path.split("/").reduce(step, path.startsWith("/") ? "/" : folder);
}

/** Whether a folder is there and may be entered. Looking at `folder/.` fails unless both hold. */
export function canEnter(folder: string, platform: Platform): boolean {
  return platform !== "win32" && isFolder(`${folder}/.`);
}

/** A folder, then each that holds it. */
export function foldersAbove(folder: string, platform: Platform): string[] {
  const parent = pathsOf(platform).dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersAbove(parent, platform)];
}

/** What `git rev-parse --show-toplevel` prints in a folder, if that is in a checkout. */
export function checkoutTop(folder: string, platform: Platform): string | undefined {
  return isExact(folder) ? gitRoot(realPath(folder, platform)) : undefined;
}
