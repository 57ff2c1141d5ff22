// Moves a file or folder, whole, and overwrites nothing.
import * as fs from "node:fs";
import { dirname, join, sep } from "node:path";
import { attempt, codeOf } from "../../../protocol/errors.ts";
import { namesIn, raw, targetOf } from "./raw-path.ts";
import { statsAt } from "./state.ts";

/** Whether two names differ only in case, on a disk that takes them for one. */
export const isRespelling = (a: string, b: string) =>
  a.toLowerCase() === b.toLowerCase() && statsAt(a)?.ino === statsAt(b)?.ino;

/** Where unfinished work on a path lies. `id` names the restore, so that what a kill leaves can be found. */
export const besides = (path: string, id: string, what: "new" | "old") => join(dirname(path), `.mercury-${id}-${what}`);

export function moveWhole(from: string, to: string, id: string): void {
  if (statsAt(to) && !isRespelling(from, to)) throw new Error(`Cannot move "${from}": "${to}" is in the way`);
  fs.mkdirSync(raw(dirname(to)), { recursive: true });
  try {
    fs.renameSync(raw(from), raw(to));
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    try {
      copyWhole(from, besides(to, id, "new"));
      // The original steps aside only once the copy is complete, so that this is the sign that it is.
      fs.renameSync(raw(from), raw(besides(from, id, "old")));
    } finally {
      finishMove(from, to, id);
    }
  }
}

/** Ends a move between file systems wherever it has got to: a complete copy takes its place, and any other goes. */
export function finishMove(from: string, to: string, id: string): void {
  const [copy, original] = [besides(to, id, "new"), besides(from, id, "old")];
  if (statsAt(original) && statsAt(copy)) {
    if (statsAt(to)) throw new Error(`Cannot finish moving "${from}": "${to}" is in the way; it is at "${original}"`);
    fs.renameSync(raw(copy), raw(to));
  }
  attempt(() => removeWhole(copy));
  attempt(() => removeWhole(original));
}

function copyWhole(from: string, to: string): void {
  const stats = statsAt(from)!;
  if (stats.isSymbolicLink()) return fs.symlinkSync(raw(targetOf(from)), raw(to));
  if (stats.isDirectory()) {
    fs.mkdirSync(raw(to), 0o700);
    for (const name of namesIn(from)) copyWhole(from + sep + name, to + sep + name);
  } else if (stats.isFile()) {
    fs.copyFileSync(raw(from), raw(to), fs.constants.COPYFILE_EXCL);
    flush(to);
  } else return; // A socket or a pipe holds nothing.
  fs.chmodSync(raw(to), stats.mode & 0o7777);
  fs.utimesSync(raw(to), stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

function flush(path: string): void {
  const descriptor = fs.openSync(raw(path), "r");
  // Windows flushes only what is open for writing.
  attempt(() => fs.fsyncSync(descriptor));
  fs.closeSync(descriptor);
}

function removeWhole(path: string): void {
  if (!statsAt(path)?.isDirectory()) return fs.unlinkSync(raw(path));
  fs.chmodSync(raw(path), 0o700);
  for (const name of namesIn(path)) removeWhole(path + sep + name);
  fs.rmdirSync(raw(path));
}
