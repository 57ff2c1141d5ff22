import type { posix } from "node:path";

/** A program to keep running. */
export interface Job {
  argv: readonly string[];
  env: Record<string, string>;
  /** Start it again whenever it ends, whatever keeps the script itself running. */
  forever?: boolean;
}

/** What a script exits with when the file that it was to read is not there. */
export const ABSENT = 44;

/** Writes the scripts that one kind of system is driven by. Every member is pure. */
export interface Shell {
  paths: typeof posix;
  extension: string;
  /** Runs the script on its standard input. No shell would need any of these words quoted. */
  reader: readonly string[];
  /** Runs one of our own fixed lines. With `remote`, the words are as SSH must be given them. */
  typed(line: string, remote: boolean): string[];
  /** A whole script, which prints `mark` first and stops at its first failure. */
  whole(mark: string, body: string): string;

  /** Prints `name=value` lines: `home`, `manager`, `memory` in bytes, each `gpu` in MiB, and each program's path. */
  survey(programs: readonly string[]): string;
  /** Prints the kibibytes that a folder could come to hold: what is free, and then what it holds now. */
  room(folder: string): string;
  exists(path: string): string;
  read(path: string): string;
  tail(path: string, lines: number): string;
  digest(path: string): string;
  write(path: string, text: string, options?: { isPrivate?: true }): string;
  move(from: string, to: string): string;
  remove(path: string): string;
  /** Downloads or resumes with curl, and prints the file's size each second. */
  fetch(url: string, path: string): string;
  /** The text of the script file that runs a job. The run before keeps its log as `<log>.old`. */
  launcher(job: Job, log: string): string;
}
