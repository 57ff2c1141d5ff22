import { runtime } from "#runtime";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { bytesOf } from "./byte-text.ts";

/** A larger file is known by its size and time of change, so that reading a part of it stays cheap. */
const MAX_HASHED_BYTES = 2 * 1024 * 1024;

/** The first and last of a run of lines. The last is `Infinity` at the end of the file. */
type LineRange = readonly [first: number, last: number];

export const WHOLE_FILE: LineRange = [1, Infinity];

/** How much of a file's present content the agent knows. */
export type Knowledge = "none" | "part" | "whole" | "stale";

/** Why a change that quotes nothing of a file is refused, when what the model knows of it is stale. */
export const IS_STALE = "it has changed since it was read. Read it again first.";

/** Differs between any two contents of a file. `unsaved` is the byte text that an editor holds in the disk's place. */
export function versionOf(path: string, unsaved?: string): string {
  if (unsaved !== undefined) return runtime.fingerprint(bytesOf(unsaved));
  const { size, mtimeMs } = statSync(path);
  return size > MAX_HASHED_BYTES ? `${size} ${mtimeMs}` : runtime.fingerprint(readFileSync(path));
}

/** The record of which lines an agent has read, of which version of each file. */
export class SeenFiles {
  #files = new Map<string, { version: string; ranges: LineRange[] }>();

  /** Take `version` before reading, so that a change in between shows as one. */
  record(path: string, ranges: readonly LineRange[], version = versionOf(path)): void {
    const key = realpathSync.native(path);
    const earlier = this.#files.get(key);
    this.#files.set(key, { version, ranges: [...(earlier?.version === version ? earlier.ranges : []), ...ranges] });
  }

  /** The file must exist. */
  knowledgeOf(path: string, unsaved?: string): Knowledge {
    const seen = this.#files.get(realpathSync.native(path));
    if (!seen) return "none";
    if (seen.version !== versionOf(path, unsaved)) return "stale";
    let covered = 0;
    for (const [first, last] of seen.ranges.toSorted((a, b) => a[0] - b[0])) {
      if (first <= covered + 1) covered = Math.max(covered, last);
    }
    return covered === Infinity ? "whole" : "part";
  }

  /** Returns a function that takes back whatever is recorded from now on. */
  mark(): () => void {
    const known = new Map(this.#files);
    return () => void (this.#files = known);
  }

  /** For when the model loses its context. */
  forget(): void {
    this.#files.clear();
  }
}
