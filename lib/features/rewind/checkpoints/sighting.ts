import type { Stats } from "node:fs";
import type { Slot } from "./parts.ts";
import { type State, stateOf } from "./state.ts";

/** What was at a path. A file's bytes are in `slot`, in git's `object`, under a `hold`, or nowhere. */
export interface Sighting
  extends Pick<Stats, "ctimeMs" | "mtimeMs" | "birthtimeMs" | "size" | "dev" | "ino" | "nlink">
{
  state: State;
  slot?: Slot;
  object?: string;
  hold?: string;
  /** Whether its bytes changed since the look before, though its size and time did not. */
  isRewritten?: boolean;
  /** Whether it was seen so soon after a write that another could leave its times as they are. */
  isFresh: boolean;
  /** Whether git ignores it, or a folder above it. */
  isIgnored?: boolean;
  /** Of a folder whose entries are each watched: their names. */
  names?: Set<string>;
  /** Of a folder that is watched only as a whole: a digest of its entries. */
  seal?: string;
}

export interface Difference {
  path: string;
  before?: Sighting;
  after?: Sighting;
}

export function sightingOf(path: string, stats: Stats): Sighting {
  const { ctimeMs, mtimeMs, birthtimeMs, size, dev, ino, nlink } = stats;
  // A file system that counts whole seconds may round by two. The others go by the kernel's tick.
  const isFresh = Date.now() - ctimeMs < (ctimeMs % 1000 === 0 ? 2000 : 25);
  return { state: stateOf(path, stats), ctimeMs, mtimeMs, birthtimeMs, size, dev, ino, nlink, isFresh };
}

export const looksUnchanged = (seen: Sighting, { ctimeMs, mtimeMs, size, ino }: Stats) =>
  seen.ctimeMs === ctimeMs && seen.mtimeMs === mtimeMs && seen.size === size && seen.ino === ino && !seen.isFresh;

/** Whether two sightings are of one file or folder. Where births are not recorded, a file must look the same too. */
export function isSameThing(a: Sighting, b: Sighting): boolean {
  return a.ino === b.ino && a.dev === b.dev && a.birthtimeMs === b.birthtimeMs && a.state.kind === b.state.kind
    && (a.birthtimeMs > 0 || a.state.kind === "folder" || (a.size === b.size && a.mtimeMs === b.mtimeMs));
}
