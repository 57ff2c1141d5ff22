import { basename, dirname, join } from "node:path";
import { type Effect, isReadOnly } from "../../permissions/effects.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import type { Platform } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { Reach } from "./checkpoints/recorder.ts";

/** A link itself, and where it leads: a call may replace the one or write through to the other. */
export function bothEnds(path: string, platform: Platform): string[] {
  return [...new Set([join(realPath(dirname(path), platform), basename(path)), realPath(path, platform)])];
}

/** What a call that may write, and has these effects, may do to files. */
export function reachOf(effects: readonly Effect[], platform: Platform): Reach {
  const writes = effects.filter((effect) => effect.kind === "write");
  const isUnderstood = writes.length > 0 && isReadOnly(effects.filter(({ kind }) => kind !== "write"));
  // A bare redirection has no command, but like every effect of a shell line it names its part.
  const isShell = !isUnderstood || effects.some((effect) => effect.kind === "command" || effect.part !== undefined);
  const pathsOf = (some: typeof writes) => some.flatMap(({ path }) => bothEnds(path, platform));
  const removed = pathsOf(writes.filter(({ how }) => how === "delete"));
  const folders = pathsOf(writes.filter(({ how }) => how !== "delete")).filter((path) => isFolder(path));
  // Where a move into a folder puts things.
  const landings = folders.flatMap((folder) => removed.map((path) => join(folder, basename(path))));
  return {
    by: isShell ? "shell" : "tool",
    paths: [...pathsOf(writes), ...landings],
    trees: [...pathsOf(writes.filter(({ recursive }) => recursive)), ...removed],
    isUnderstood,
    isPlain: isUnderstood && removed.length === 0,
  };
}
