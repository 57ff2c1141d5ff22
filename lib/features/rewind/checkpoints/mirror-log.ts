// The mirror, on disk as it changes, so that what a call did can be found out even when Mercury was killed during it.
import { appendFileSync, statSync, utimesSync } from "node:fs";
import { basename, dirname } from "node:path";
import { readLines } from "../../../journal/read-records.ts";
import { attempt } from "../../../protocol/errors.ts";
import type { Named } from "./mirror.ts";
import type { Sighting } from "./sighting.ts";

export const MIRROR_LOG = "mirror.jsonl";

const SIGHTINGS_PER_LINE = 1000;

/** What was under way at the last look. */
export interface Underway {
  input: string;
  named: Named;
  isEverywhere: boolean;
  since: number;
}

type Saved = Omit<Sighting, "names"> & { names?: true };
type Line = { sightings: [path: string, sighting: Saved | null][] } | { underway: Underway | null };

export class MirrorLog {
  #lines: string[] = [];

  constructor(private readonly file: string) {}

  note(path: string, sighting: Sighting | undefined): void {
    this.#lines.push(JSON.stringify([path, sighting ? { ...sighting, names: sighting.names && true } : null]));
    if (this.#lines.length >= SIGHTINGS_PER_LINE) this.#write([]);
  }

  /** Ends a look. Its sightings count only from here. */
  commit(underway: Underway | undefined): void {
    this.#write([JSON.stringify({ underway: underway ?? null })]);
  }

  /** Shows that we still lived, and so that what changed later was not our doing. */
  beat(): void {
    attempt(() => utimesSync(this.file, new Date(), new Date()));
  }

  #write(more: string[]): void {
    const sightings = this.#lines.length > 0 ? [`{"sightings":[${this.#lines.join(",")}]}`] : [];
    this.#lines = [];
    appendFileSync(this.file, `${[...sightings, ...more].join("\n")}\n`, { mode: 0o600 });
  }

  /** The last look of a process that died with something under way. */
  static read(file: string): { seen: Map<string, Sighting>; underway: Underway; livedUntil: number } | undefined {
    const stats = statSync(file, { throwIfNoEntry: false });
    const seen = new Map<string, Sighting>();
    const uncommitted: [string, Saved | null][][] = [];
    let underway: Underway | null = null;
    for (const bytes of stats ? readLines(file) : []) {
      const line: Line | undefined = attempt(() => JSON.parse(bytes.toString()));
      if (!line) break;
      if ("sightings" in line) {
        uncommitted.push(line.sightings);
        continue;
      }
      underway = line.underway;
      for (const [path, saved] of uncommitted.splice(0).flat()) {
        if (saved) seen.set(path, { ...saved, names: saved.names && new Set() });
        else seen.delete(path);
      }
    }
    if (!underway) return undefined;
    for (const path of seen.keys()) seen.get(dirname(path))?.names?.add(basename(path));
    return { seen: new Map([...seen].sort(([a], [b]) => a < b ? -1 : 1)), underway, livedUntil: stats!.mtimeMs };
  }
}
