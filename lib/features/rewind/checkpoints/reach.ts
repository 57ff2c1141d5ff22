import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { contains } from "../../../workspace/contains.ts";
import type { Place } from "../../../workspace/place.ts";
import type { Named } from "./mirror.ts";
import { statsAt, unlessClosed } from "./state.ts";

/** What a call may change. The paths have no link among their folders. */
export interface Reach extends Named {
  /** A `tool` changes only what it names. A `shell` call may change anything, so its changes are inferred. */
  by: "tool" | "shell";
  /** The trees that it deletes, and does not move. */
  doomed?: string[];
  /** For a package manager: matches the names of the folders whose files it deletes and replaces. */
  reinstalls?: RegExp;
  /** Whether it may have git delete objects. */
  prunes?: boolean;
  /** Says whether it ran in the sandbox, once it has. */
  wasConfined?(): boolean;
  /** The files that it writes into. */
  rewritten?: string[];
  /** Paths that it only mentions, and may as well read. They are watched, and little of them is copied. */
  mentioned?: string[];
  /** Whether it does nothing but write to the paths that it names, and takes their content from nowhere else. */
  isPlain?: boolean;
  /** Whether it changes no path that it does not name. */
  isUnderstood?: boolean;
}

/** Commands mention these to run them or to read them, and other programs write there. */
export const SYSTEM = /^\/(usr|bin|sbin|lib\w*|nix|snap|run|var\/(log|lib|run)|System|Library|Applications)(\/|$)/;

/** Above a home lie the system's own files, which are no project. */
export const isWatchable = (root: string, { userHome }: Place): boolean =>
  dirname(root) !== root && (root === userHome || !contains(root, userHome));

/** Whether a folder is one such as /tmp. */
export const isOpenToAll = (folder: string): boolean => !!((unlessClosed(() => statsAt(folder))?.mode ?? 0) & 0o1000);

/** The part of a reach that is to be watched. */
export function narrowed(reach: Reach, root: string, { userHome }: Place, excludes: (path: string) => boolean): Reach {
  const isWanted = (path: string) => !excludes(path) && !/^\/(proc|sys|dev(?!\/shm))\//.test(path);
  // Whoever else uses a folder such as /tmp or the home would have their files taken for the agent's.
  const isShared = (tree: string) =>
    [root, userHome].some((home) => contains(tree, home))
    || isOpenToAll(tree);
  const isOwn = (tree: string) => isWanted(tree) && !isShared(tree);
  const mentioned = (reach.mentioned ?? []).filter((path) => isOwn(path) && !reach.paths.includes(path));
  return {
    ...reach,
    paths: [...new Set([...reach.paths.filter(isWanted), ...mentioned].flatMap(withMissingFolders))],
    trees: [...reach.trees.filter(isOwn), ...mentioned],
    doomed: reach.doomed?.filter((tree) => isOwn(tree) || (tree === root && root !== userHome)),
    mentioned,
  };
}

function withMissingFolders(path: string): string[] {
  const folder = dirname(path);
  return folder === path || existsSync(folder) ? [path] : [...withMissingFolders(folder), path];
}
