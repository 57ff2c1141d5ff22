// Finds what commands changed deep inside sealed folders. To walk those after every call would cost too much, so it is
// done once, for a rewind, by the times that the entries bear.
import type { Stats } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { pathsOf } from "./events.ts";
import type { Batch } from "./ledger.ts";
import { namesIn } from "./raw-path.ts";
import { CLOCK_LAG_MS, statsAt, unlessClosed } from "./state.ts";

/** Caches, which programs rewrite whenever they run. pnpm keeps the packages themselves in `.pnpm`. */
const CACHE = /^(\.(?!pnpm$).*|__pycache__)$/;
const BUILD_OUTPUT = /^(target|\.gradle|\.next)$/;

const birthOf = ({ birthtimeMs, ctimeMs }: Stats) => birthtimeMs || ctimeMs;

/** The paths that changed while these batches' commands ran, and that they hold no record of. */
export function sealedChanges(batches: Batch[], wants: (folder: string) => boolean): string[] {
  const recorded = new Set(batches.flatMap(({ changes }) => changes.flatMap(pathsOf)));
  const holders = new Set([...recorded].map((path) => dirname(path)));
  const folders = new Set(batches.flatMap(({ sealed = [] }) => sealed));

  return [...folders].filter((top) => !BUILD_OUTPUT.test(basename(top)) && wants(top)).flatMap((top) => {
    const spans = batches.flatMap(({ sealed, during }) => during && sealed?.includes(top) ? [during] : []);
    const wasOurs = (time: number) => spans.some(([start, end]) => time >= start - CLOCK_LAG_MS && time < end + 1);

    function* changedIn(folder: string, { mtimeMs }: Stats): Generator<string> {
      // A folder that has changed, though nothing came into it then, has lost an entry.
      let hasLost = folder !== top && !holders.has(folder) && wasOurs(mtimeMs);
      for (const name of unlessClosed(() => namesIn(folder)) ?? []) {
        const path = folder + sep + name;
        const stats = unlessClosed(() => statsAt(path));
        if (!stats) continue;
        if (Math.abs(birthOf(stats) - mtimeMs) <= CLOCK_LAG_MS) hasLost = false;
        if (CACHE.test(name)) continue;
        const isChanged = wasOurs(stats.birthtimeMs) || (!stats.isDirectory() && wasOurs(stats.mtimeMs));
        if (isChanged && !recorded.has(path)) yield path;
        else if (!isChanged && stats.isDirectory()) yield* changedIn(path, stats);
      }
      if (hasLost) yield folder;
    }
    const stats = unlessClosed(() => statsAt(top));
    return stats?.isDirectory() ? [...changedIn(top, stats)] : [];
  });
}
