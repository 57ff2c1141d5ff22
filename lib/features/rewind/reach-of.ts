import { basename, dirname, isAbsolute, join } from "node:path";
import { isReadOnly } from "../../permissions/effects.ts";
import { attempt } from "../../protocol/errors.ts";
import type { ReadyCall } from "../../tools/call.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import type { Place, Platform } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { Reach } from "./checkpoints/reach.ts";

/** A link itself, and where it leads: a call may replace the one or write through to the other. */
export function bothEnds(path: string, platform: Platform): string[] {
  return [...new Set([join(realPath(dirname(path), platform), basename(path)), realPath(path, platform)])];
}

/** The whole paths among a call's arguments, at any depth, that lie in a folder which exists. */
function pathsAmong(value: unknown, place: Place): string[] {
  if (typeof value === "object") return Object.values(value ?? {}).flatMap((each) => pathsAmong(each, place));
  if (typeof value !== "string" || /\p{Cc}/u.test(value) || !(isAbsolute(value) || value.startsWith("~/"))) return [];
  const path = absolutePath(value, place);
  return attempt(() => isFolder(dirname(path)) ? bothEnds(path, place.platform) : []) ?? [];
}

/** What a call that may write may do to files. */
export function reachOf({ tool, effects, input }: ReadyCall, place: Place): Reach {
  const { platform } = place;
  const writes = effects.filter((effect) => effect.kind === "write");
  const isUnderstood = writes.length > 0 && isReadOnly(effects.filter(({ kind }) => kind !== "write"));
  // A bare redirection has no command, but like every effect of a shell line it names its part.
  const isShell = !isUnderstood || effects.some((effect) => effect.kind === "command" || effect.part !== undefined);
  const pathsOf = (some: typeof writes) => some.flatMap(({ path }) => bothEnds(path, platform));
  const removed = pathsOf(writes.filter(({ how }) => how === "delete"));
  const folders = pathsOf(writes.filter(({ how }) => how !== "delete")).filter((path) => isFolder(path));
  // Where a move into a folder puts things.
  const landings = folders.flatMap((folder) => removed.map((path) => join(folder, basename(path))));
  // What the shell checker saw a script or a cell write.
  const targets = effects.flatMap((effect) => effect.kind === "hazard" && effect.target || []);
  // An MCP tool declares no paths, so its arguments stand in for them. One that runs beside others only reads.
  const given = !tool.concurrent && effects.every(({ kind }) => kind === "use") ? pathsAmong(input, place) : [];
  return {
    by: isShell ? "shell" : "tool",
    paths: [...pathsOf(writes), ...landings, ...targets, ...given],
    trees: [...pathsOf(writes.filter(({ recursive }) => recursive)), ...removed, ...targets],
    isUnderstood,
    isPlain: isUnderstood && removed.length === 0,
  };
}
