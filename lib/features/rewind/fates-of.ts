import { type FileEvent, isMove, isOfFile, pathsOf } from "./checkpoints/events.ts";

/** What a rewind does to one path: moves it to another, removes it, or else gives it its earlier content. */
export interface Fate {
  path: string;
  movesTo?: string;
  isRemoved?: boolean;
}

export function fatesOf(steps: FileEvent[]): Fate[] {
  // A move with a stop on the way is two steps, and a replacement may be.
  const fates = new Map<string, Fate>();
  for (const step of steps.filter(isOfFile)) {
    const [path = "", movesTo] = pathsOf(step);
    const isRemoved = !isMove(step) && step.after.kind === "absent";
    fates.set(pathsOf(step).join("\0"), { path, movesTo, isRemoved });
  }
  return [...fates.keys()].sort().map((key) => fates.get(key)!);
}
