import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { contains } from "../../../workspace/contains.ts";
import type { Named } from "./mirror.ts";
import { statsAt, unlessClosed } from "./state.ts";

/** What a call may change. The paths have no link among their folders. */
export interface Reach extends Named {
  /** A `tool` changes only what it names. A `shell` call may change anything, so its changes are inferred. */
  by: "tool" | "shell";
  /** Whether it does nothing but write to the paths that it names, and takes their content from nowhere else. */
  isPlain?: boolean;
  /** Whether it changes no path that it does not name. */
  isUnderstood?: boolean;
}

/** The part of a reach that is to be watched. `homes` are the project and the user's home. */
export function narrowed(reach: Reach, homes: string[], excludes: (path: string) => boolean): Reach {
  const isWanted = (path: string) => !excludes(path) && !/^\/(proc|sys|dev(?!\/shm))\//.test(path);
  // Whoever else uses a folder such as /tmp or the home would have their files taken for the agent's.
  const isShared = (tree: string) =>
    homes.some((home) => contains(tree, home)) || !!((unlessClosed(() => statsAt(tree))?.mode ?? 0) & 0o1000);
  const paths = [...new Set(reach.paths.filter(isWanted).flatMap(withMissingFolders))];
  return { ...reach, paths, trees: reach.trees.filter((tree) => isWanted(tree) && !isShared(tree)) };
}

function withMissingFolders(path: string): string[] {
  const folder = dirname(path);
  return folder === path || existsSync(folder) ? [path] : [...withMissingFolders(folder), path];
}
