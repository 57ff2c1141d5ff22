// Works out which of the things that a look found is which of the things that were there before.
import { basename, dirname, sep } from "node:path";
import { groupBy } from "../../../protocol/group-by.ts";
import { type Difference, isSameThing, type Sighting } from "./sighting.ts";
import { foldersAbove, isSameTime } from "./state.ts";

export interface Entry {
  path: string;
  seen: Sighting;
}

/** Something that is there now. */
export interface Arrival extends Entry {
  /** What it is the later form of. Without it, it is new. */
  source?: Entry;
  /** Whether it was moved itself, and not along with its folder. */
  hasMoved: boolean;
}

export interface Matching {
  /** Folders come ahead of their contents. */
  arrivals: Arrival[];
  /** What was there and has no later form. */
  removed: Entry[];
}

/** A move to another file system is a copy that keeps the time, and a removal. */
export function isCarriedOver(before: Sighting, after: Sighting): boolean {
  return before.dev !== after.dev && before.state.kind === after.state.kind && isSameTime(before.mtimeMs, after.mtimeMs)
    && (after.state.kind === "folder" || before.size === after.size);
}

export const byPath = (a: { path: string }, b: { path: string }) => a.path < b.path ? -1 : 1;

export function matchMoves(differences: Difference[]): Matching {
  const befores = new Map<string, Entry>();
  const arrivals: Arrival[] = [];
  for (const { path, before, after } of differences.toSorted(byPath)) {
    if (before) befores.set(path, { path, seen: before });
    if (after) arrivals.push({ path, seen: after, hasMoved: false });
  }
  const unclaimed = new Set(befores.values());
  const claim = (arrival: Arrival, source: Entry | undefined) => {
    if (!arrival.source && source && unclaimed.delete(source)) arrival.source = source;
  };

  for (const arrival of arrivals) {
    const here = befores.get(arrival.path);
    if (here && isSameThing(here.seen, arrival.seen)) claim(arrival, here);
  }
  const byInode = groupBy(unclaimed, ({ seen }) => seen.ino);
  for (const arrival of arrivals) {
    claim(
      arrival,
      byInode.get(arrival.seen.ino)?.find((each) => unclaimed.has(each) && isSameThing(each.seen, arrival.seen)),
    );
  }

  const arrived = new Map(arrivals.map((arrival) => [arrival.path, arrival]));
  const bySecond = groupBy(unclaimed, ({ seen }) => Math.floor(seen.mtimeMs / 1000));
  for (const arrival of arrivals) {
    const { path, seen } = arrival;
    const parent = arrived.get(dirname(path));
    const folderBefore = parent ? parent.source?.path : dirname(path);
    const inPlace = folderBefore === undefined ? undefined : befores.get(folderBefore + sep + basename(path));
    if (inPlace && isCarriedOver(inPlace.seen, seen)) claim(arrival, inPlace);
    if (!arrival.source) claim(arrival, originalOf(arrival, bySecond.get(Math.floor(seen.mtimeMs / 1000)), unclaimed));
    if (inPlace && mayReplace(inPlace.seen, seen)) claim(arrival, inPlace);
    arrival.hasMoved = !!arrival.source && arrival.source !== inPlace;
  }

  // When only one side of a folder's move was listed, its contents came along, and were neither made nor removed.
  const halfSeen = arrivals.filter(({ seen, source }) => source && !seen.names !== !source.seen.names);
  const [from, to] = [new Set(halfSeen.map(({ source }) => source!.path)), new Set(halfSeen.map(({ path }) => path))];
  for (const { seen, source } of arrivals) if (source && seen.seal) from.add(source.path);
  const isBeneath = (folders: Set<string>, path: string) =>
    folders.size > 0 && [...foldersAbove(path)].some((folder) => folders.has(folder));
  return {
    arrivals: arrivals.filter(({ path, source }) => source || !isBeneath(to, path)),
    removed: [...unclaimed].filter(({ path }) => !isBeneath(from, path)),
  };
}

/** Whether another thing at the same path can be told as a change to the first. */
function mayReplace(before: Sighting, after: Sighting): boolean {
  return before.state.kind === after.state.kind && !before.seal && !after.seal;
}

/** What was carried over from another file system. Of several that look alike, the one with its name. */
function originalOf({ path, seen }: Entry, candidates: Entry[] = [], unclaimed: Set<Entry>): Entry | undefined {
  const alike = candidates.filter((each) => isCarriedOver(each.seen, seen) && unclaimed.has(each));
  return alike.find((each) => basename(each.path) === basename(path)) ?? alike[0];
}
