// Tells the differences between two looks as events that lead from the first to the second, one after another.
import { dirname, join } from "node:path";
import type { Change, FileEvent, Move } from "./events.ts";
import { type Arrival, byPath, type Entry, isCarriedOver, type Matching } from "./match-moves.ts";
import { PACKAGED } from "./sealing.ts";
import { isSameThing, type Sighting } from "./sighting.ts";
import {
  ABSENT,
  CLOCK_LAG_MS,
  foldersAbove,
  identityOf,
  isSame,
  type State,
  stateAt,
  unlessClosed,
  unreadContent,
} from "./state.ts";

export interface Telling {
  /** When the first look was taken. */
  since: number;
  /** Backs up what a sighting held, and returns it as a state. */
  backUp(seen: Sighting): State;
  /** Keeps a sealed folder that has gone, if it was held, and returns where. */
  keepWhole(seen: Sighting): string | undefined;
  /** Where the content that is now at a path came from, if that is known and it is no older than `since`. */
  originOf(path: string): Change["origin"];
  /** Whether all that changed inside sealed folders is among the differences. */
  isComplete: boolean;
}

export function stateIn(seen: Sighting): State {
  return seen.state.kind === "file" ? { ...seen.state, stamp: unreadContent(seen) } : seen.state;
}

/** Whether the bytes and mode are as they were, by signs that need no reading. */
export function isUntouched({ seen, source }: Arrival): boolean {
  if (!source || seen.isRewritten) return false;
  const before = source.seen;
  if (before.state.kind !== "file" || seen.state.kind !== "file") return isSame(before.state, seen.state);
  if (before.state.mode !== seen.state.mode) return false;
  if (isCarriedOver(before, seen)) return true;
  if (before.object) return before.object === seen.object;
  return isSame(stateIn(before), stateIn(seen));
}

/** First all that left goes, from the inside out. Then all that is there comes, from the outside in. */
export function tellEvents({ arrivals, removed }: Matching, telling: Telling): FileEvent[] {
  const moved = arrivals.filter(({ hasMoved }) => hasMoved);
  const leaving = new Set([...removed, ...moved.map(({ source }) => source!)].map(({ path }) => path));
  const filled = new Set(arrivals.filter(({ source, hasMoved }) => hasMoved || !source).map(({ path }) => path));
  const departures: { path: string; event: FileEvent }[] = removed.map(({ path, seen }) => ({
    path,
    event: removalOf({ path, seen }, telling),
  }));
  const comings: FileEvent[] = [];
  const wholes = new Set<string>();
  const movedInto = new Set(moved.flatMap(({ path }) => [...foldersAbove(path)]));

  for (const arrival of arrivals) {
    const { path, source, hasMoved } = arrival;
    if (!source) {
      const isInWhole = wholes.size > 0 && [...foldersAbove(path)].some((folder) => wholes.has(folder));
      if (isInWhole && !movedInto.has(path)) continue;
      const change = creationOf(arrival, telling);
      if (change.isWhole) wholes.add(path);
      comings.push(change);
      continue;
    }
    const before = isUntouched(arrival) ? undefined : telling.backUp(source.seen);
    if (hasMoved) {
      const state = before ?? (unlessClosed(() => stateAt(path)) ?? stateIn(arrival.seen));
      const identity = state.kind === "folder" ? identityOf(arrival.seen) : undefined;
      const move: Move = { from: source.path, to: path, state, identity };
      // It can wait where it is, unless its place is needed or its folder goes.
      const canWait = !filled.has(move.from) && ![...foldersAbove(move.from)].some((folder) => leaving.has(folder));
      if (canWait) comings.push(move);
      else {
        const stop = join(steadyFolder(move.from, leaving), `.mercury-moving-${crypto.randomUUID().slice(0, 8)}`);
        const ends = [move.from, move.to];
        departures.push({ path: move.from, event: { ...move, to: stop, ends } });
        comings.push({ ...move, from: stop, ends });
      }
    }
    comings.push(...changesTo(arrival, source, before, telling));
  }
  return [...departures.sort(byPath).reverse().map(({ event }) => event), ...comings];
}

/** The nearest folder above a path that stays where it is. */
function steadyFolder(path: string, leaving: Set<string>): string {
  return dirname([...foldersAbove(path)].findLast((folder) => leaving.has(folder)) ?? path);
}

function removalOf({ path, seen }: Entry, { backUp, keepWhole }: Telling): Change {
  const removal = { path, before: backUp(seen), after: ABSENT };
  if (!seen.seal) return removal;
  const aside = keepWhole(seen);
  return aside ? { ...removal, isWhole: true, aside } : { ...removal, isLost: true };
}

function creationOf({ path, seen }: Entry, { since, originOf }: Telling): Change {
  const isOlder = Math.min(seen.birthtimeMs || Infinity, seen.mtimeMs) < since - CLOCK_LAG_MS;
  const isWhole = seen.state.kind === "folder" && (isOlder || !!seen.seal || PACKAGED.test(path));
  const origin = isOlder ? "outside" : originOf(path);
  return { path, before: ABSENT, after: stateIn(seen), origin, ...isWhole && { isWhole }, ...hardLinkOf(seen) };
}

const hardLinkOf = ({ state, nlink }: Sighting) => state.kind === "file" && nlink > 1 && { isHardLinked: true };

function changesTo(arrival: Arrival, source: Entry, before: State | undefined, telling: Telling): Change[] {
  const { path, seen } = arrival;
  const after = stateIn(seen);
  if (source.seen.seal && seen.seal && source.seen.seal !== seen.seal && !telling.isComplete) {
    return [{ path, before: source.seen.state, after, isLost: true }];
  }
  // As two events, since the two states cannot be told apart.
  if (before && seen.isRewritten) {
    return [{ path, before, after: ABSENT }, { path, before: ABSENT, after, origin: "outside" }];
  }
  if (!before || isSame(before, after)) return [];
  const isReplaced = after.kind !== "folder" && !isSameThing(source.seen, seen);
  const creation = isReplaced ? creationOf(arrival, telling) : undefined;
  if (creation?.origin === "outside") return [{ path, before, after: ABSENT }, creation];
  return [{ path, origin: telling.originOf(path), ...creation, before, after }];
}
