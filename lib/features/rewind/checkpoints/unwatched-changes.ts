// Finds what commands changed where no look reaches: deep inside sealed folders, and around the project. To walk those
// after every call would cost too much, so it is done once, for a rewind, by the times that the entries bear.
import type { Stats } from "node:fs";
import { basename, dirname, sep } from "node:path";
import type { Place } from "../../../workspace/place.ts";
import { pathsOf } from "./events.ts";
import { isActivityLog, isPrivateFolder } from "./home-entries.ts";
import type { Batch } from "./ledger.ts";
import { namesIn } from "./raw-path.ts";
import { isOpenToAll, isWatchable } from "./reach.ts";
import { INSTALLED } from "./sealing.ts";
import { CLOCK_LAG_MS, statsAt, unlessClosed } from "./state.ts";

/** Caches, which programs rewrite whenever they run. pnpm keeps the packages themselves in `.pnpm`. */
const CACHE = /^(\.(?!pnpm$).*|__pycache__)$/;
const BUILD_OUTPUT = /^(target|\.gradle|\.next)$/;

/** How many entries of each folder around the project are looked at, the nearest first. */
const MAX_AROUND = 20_000;

interface Search {
  /** Whether a command was running at a moment. */
  wasOurs(time: number): boolean;
  /** The paths that batches hold a record of, and their folders. */
  recorded: Set<string>;
  holders: Set<string>;
}

function searchOf(batches: Batch[], counts: (batch: Batch) => boolean | undefined): Search {
  const recorded = new Set(batches.flatMap(({ changes }) => changes.flatMap(pathsOf)));
  const spans = batches.flatMap((batch) => batch.during && counts(batch) ? [batch.during] : []);
  return {
    wasOurs: (time) => spans.some(([start, end]) => time >= start - CLOCK_LAG_MS && time < end + 1),
    recorded,
    holders: new Set([...recorded].map((path) => dirname(path))),
  };
}

const birthOf = ({ birthtimeMs, ctimeMs }: Stats) => birthtimeMs || ctimeMs;

const isTouched = (stats: Stats, { wasOurs }: Search) =>
  wasOurs(stats.birthtimeMs) || (!stats.isDirectory() && wasOurs(stats.mtimeMs));

/** What was made or written beneath a folder, and the folders that lost an entry. */
function* changesUnder(top: string, search: Search, skips?: (path: string, stats: Stats) => boolean, limit = Infinity) {
  const folders = [top];
  for (const folder of folders) {
    const { mtimeMs } = unlessClosed(() => statsAt(folder)) ?? { mtimeMs: 0 };
    // A folder that has changed, though nothing came into it then, has lost an entry.
    let hasLost = !search.holders.has(folder) && search.wasOurs(mtimeMs);
    for (const name of unlessClosed(() => namesIn(folder)) ?? []) {
      if (limit-- < 1) return;
      const path = folder + sep + name;
      const stats = unlessClosed(() => statsAt(path));
      if (!stats) continue;
      if (Math.abs(birthOf(stats) - mtimeMs) <= CLOCK_LAG_MS) hasLost = false;
      if (skips?.(path, stats)) continue;
      const hasChanged = isTouched(stats, search);
      if (hasChanged && !search.recorded.has(path)) yield path;
      if (!hasChanged && stats.isDirectory()) folders.push(path);
    }
    if (hasLost) yield folder;
  }
}

/** What changed in sealed folders while these batches' commands ran, with no record. A cache is named as a whole. */
export function sealedChanges(batches: Batch[], wants: (folder: string) => boolean) {
  const found = { paths: [] as string[], caches: [] as string[] };
  for (const top of [...new Set(batches.flatMap(({ sealed = [] }) => sealed))].filter(wants)) {
    if (!unlessClosed(() => statsAt(top))?.isDirectory()) continue;
    const search = searchOf(batches, ({ sealed }) => sealed?.includes(top));
    const holdsChange = (folder: string) => !changesUnder(folder, search).next().done;
    if (BUILD_OUTPUT.test(basename(top))) {
      if (holdsChange(top)) found.caches.push(top);
      continue;
    }
    const skipsCache = (path: string, stats: Stats) => {
      if (!CACHE.test(basename(path))) return false;
      const hasChanged = isTouched(stats, search) || (stats.isDirectory() && holdsChange(path));
      if (hasChanged && !search.recorded.has(path)) found.caches.push(path);
      return true;
    };
    // The seal speaks for the folder's own entries.
    for (const path of changesUnder(top, search, skipsCache)) if (path !== top) found.paths.push(path);
  }
  found.caches.sort();
  return found;
}

/** What changed beside the project or in the home, with no record, while code ran that could write anywhere. */
export function changesAround(batches: Batch[], root: string, place: Place, ownFolders: string[]): string[] {
  if (!batches.some(({ isUnconfined }) => isUnconfined)) return [];
  const { userHome, platform } = place;
  const search = searchOf(batches, ({ isUnconfined }) => isUnconfined);
  const tops = new Set([dirname(root), userHome].filter((top) => isWatchable(top, place) && !isOpenToAll(top)));
  const passed = new Set([...tops, ...ownFolders, root]);
  const skips = (path: string, stats: Stats) => {
    const name = basename(path);
    if (passed.has(path) || INSTALLED.test(name)) return true;
    if (dirname(path) !== userHome) return CACHE.test(name);
    return stats.isDirectory() ? isPrivateFolder(name, platform) : isActivityLog(name);
  };
  return [...tops].flatMap((top) => [...changesUnder(top, search, skips, MAX_AROUND)]).sort();
}
