import { sha256 } from "#sha256";
import type { Stats } from "node:fs";
import { basename, sep } from "node:path";
import type { Slot } from "./pending-copies.ts";
import { namesIn } from "./raw-path.ts";
import { type State, stateOf, statsAt, unlessClosed } from "./state.ts";

/** What was at a path. A file's bytes are in `slot`, in git's `object`, or nowhere. */
export interface Sighting
  extends Pick<Stats, "ctimeMs" | "mtimeMs" | "birthtimeMs" | "size" | "dev" | "ino" | "nlink">
{
  state: State;
  slot?: Slot;
  object?: string;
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

/** Changes when a package is added to such a folder, removed or replaced. Caches hide under names with a dot. */
export function sealOf(folder: string): string {
  if (basename(folder) === ".git") return "repository";
  const names = (unlessClosed(() => namesIn(folder)) ?? []).filter((name) => !name.startsWith(".")).sort();
  const lineOf = (name: string) => {
    const stats = unlessClosed(() => statsAt(folder + sep + name));
    return `${name}/${stats?.size}/${Math.floor(stats?.mtimeMs ?? 0)}`;
  };
  return sha256(names.map(lineOf).join("/"));
}

/** Whether a folder holds more than so many entries, at any depth. It reads no further than it must. */
export function holdsMoreThan(limit: number, folder: string): boolean {
  const paths = [folder];
  for (const path of paths) {
    if (!unlessClosed(() => statsAt(path))?.isDirectory() || basename(path) === ".git") continue;
    const names = unlessClosed(() => namesIn(path)) ?? [];
    if (paths.length + names.length > limit + 1) return true;
    for (const name of names) paths.push(path + sep + name);
  }
  return false;
}
