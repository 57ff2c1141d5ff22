import { renameSync } from "node:fs";
import process from "node:process";
import { codeOf } from "../protocol/errors.ts";

const IN_USE: unknown[] = ["EBUSY", "EPERM", "EACCES"];
/** The pauses double from 10 ms to this, and so come to ten seconds. */
const LONGEST_PAUSE_MS = 5120;

/**
 * Renames what was just written or run. Windows refuses for a moment: a program's file stays in use after it has
 * exited, and a virus scanner opens each new file.
 */
export function renamePatiently(from: string, to: string, platform = process.platform, rename = renameSync): void {
  for (let pauseMs = 10;; pauseMs *= 2) {
    try {
      return rename(from, to);
    } catch (error) {
      if (platform !== "win32" || !IN_USE.includes(codeOf(error)) || pauseMs > LONGEST_PAUSE_MS) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs);
    }
  }
}
