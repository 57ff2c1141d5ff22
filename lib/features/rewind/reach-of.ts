import { basename, dirname, join } from "node:path";
import type { Effect } from "../../permissions/effects.ts";
import type { Platform } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { Reach } from "./checkpoints/recorder.ts";

/** A link itself, and where it leads: a call may replace the one or write through to the other. */
export function bothEnds(path: string, platform: Platform): string[] {
  return [...new Set([join(realPath(dirname(path), platform), basename(path)), realPath(path, platform)])];
}

/** What a call with these effects may do to files, or undefined when it can change none. */
export function reachOf(effects: readonly Effect[], platform: Platform): Reach | undefined {
  const writes = effects.filter((effect) => effect.kind === "write");
  const runsUnknown = effects.some((effect) =>
    effect.kind === "command" ? !effect.readOnly : effect.kind === "hazard" || (effect.kind === "use" && effect.opaque)
  );
  if (writes.length === 0 && !runsUnknown) return undefined;
  // A bare redirection has no command, but like every effect of a shell line it names its part.
  const isShell = runsUnknown || effects.some((effect) => effect.kind === "command" || effect.part !== undefined);
  const pathsOf = (some: typeof writes) => some.flatMap(({ path }) => bothEnds(path, platform));
  return {
    by: isShell ? "shell" : "tool",
    paths: pathsOf(writes),
    trees: pathsOf(writes.filter(({ recursive }) => recursive)),
    removed: pathsOf(writes.filter(({ how }) => how === "delete")),
  };
}
