// What git already holds of a project, so that a clean file need not be copied. All of this only reads.
import { Buffer } from "node:buffer";
import { type Stats, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gitCommand } from "../../../workspace/git-command.ts";
import { git } from "../../../workspace/git.ts";
import type { Place } from "../../../workspace/place.ts";
import { startProcess } from "../../../workspace/processes.ts";
import { MAX_READ_BYTES } from "./state.ts";

/** One entry of `ls-files --stage --debug -z`. Should its layout change, no file matches and all are copied. */
const ENTRY = /\d+ (\w+) \d\t([^\0]+)\0 +ctime: (\d+):(\d+)\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+)/g;

/** The files that git stores as they are. Converted line endings show in the size instead. */
const UNCONVERTED = ":(attr:!filter !working-tree-encoding !ident)";

/** Deno gives the time of a write in whole milliseconds, and that of a change in whole seconds. */
const isSameTime = (exact: number, given: number) =>
  Math.abs(exact - given) < 1 || Math.floor(exact / 1000) * 1000 === given;
const milliseconds = (seconds?: string, nanoseconds?: string) => Number(seconds) * 1e3 + Number(nanoseconds) / 1e6;

interface Staged {
  object: string;
  size: number;
  ctimeMs: number;
  mtimeMs: number;
}

export class GitIndex {
  /** Every tracked file, and the folders above it. No ignore rule applies to these. */
  readonly tracked = new Set<string>();
  /** The ignore files that lie outside the tree, the strongest last. */
  excludeFiles: string[] = [];
  readonly #staged = new Map<string, Staged>();

  /** `place.cwd` is the top of a checkout. Where git fails or is missing, the index is empty. */
  static async read(place: Place): Promise<GitIndex> {
    const index = new GitIndex();
    const ask = (words: string[], input?: string) => git(place, words, { input }).catch(() => "");
    const [listing, unconverted, paths, excludes] = await Promise.all([
      ask(["ls-files", "--stage", "--debug", "-z"]),
      ask(["ls-files", "-z", "--", UNCONVERTED]),
      ask(["rev-parse", "--git-path", "index", "--git-path", "info/exclude"]),
      ask(["config", "--path", "core.excludesFile"]),
    ]);
    const [indexFile = "", ownExcludes = ""] = paths.split("\n");
    const usualExcludes = join(place.env.XDG_CONFIG_HOME || join(place.userHome, ".config"), "git", "ignore");
    index.excludeFiles = [excludes || usualExcludes, ownExcludes].filter(Boolean).map((f) => resolve(place.cwd, f));

    const writtenAt = statSync(resolve(place.cwd, indexFile), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    index.#parse(place.cwd, listing, new Set(unconverted.split("\0")), writtenAt);
    const staged = [...index.#staged];
    const objects = staged.map(([, { object }]) => `${object}\n`).join("");
    const sizes = (await ask(["cat-file", "--buffer", "--batch-check=%(objectsize)"], objects)).split("\n");
    for (const [line, [path, { size }]] of staged.entries()) {
      if (sizes[line] !== String(size)) index.#staged.delete(path);
    }
    return index;
  }

  /** The object that holds this file's very bytes. It answers once for each path, and then frees the memory. */
  takeObject(
    path: string,
    { size, ctimeMs, mtimeMs }: Pick<Stats, "size" | "ctimeMs" | "mtimeMs">,
  ): string | undefined {
    const staged = this.#staged.get(path);
    this.#staged.delete(path);
    const isClean = staged?.size === size && isSameTime(staged.ctimeMs, ctimeMs) && isSameTime(staged.mtimeMs, mtimeMs);
    return isClean ? staged.object : undefined;
  }

  /** From now on, no object stands in for a file. */
  forgetObjects(): void {
    this.#staged.clear();
  }

  #parse(root: string, listing: string, unconverted: Set<string>, writtenAt: number): void {
    for (const [, object = "", name = "", ...numbers] of listing.matchAll(ENTRY)) {
      const path = join(root, name);
      for (let above = path; above !== root && !this.tracked.has(above); above = dirname(above)) {
        this.tracked.add(above);
      }
      const [ctimeMs, mtimeMs] = [milliseconds(numbers[0], numbers[1]), milliseconds(numbers[2], numbers[3])];
      // A file written in the same tick as the index may have changed again without its times showing it.
      const isSettled = ctimeMs + 1 < writtenAt;
      const size = Number(numbers[4]);
      if (isSettled && size <= MAX_READ_BYTES && unconverted.has(name)) {
        this.#staged.set(path, { object, ctimeMs, mtimeMs, size });
      }
    }
  }
}

/** Hands over the bytes of each object that git still has, one at a time. */
export async function readObjects(
  place: Place,
  objects: string[],
  take: (object: string, bytes: Uint8Array) => void,
): Promise<void> {
  if (objects.length === 0) return;
  let failure: unknown;
  let chunks: Uint8Array[] = [];
  let [held, needed] = [0, 1];
  const onStdout = (chunk: Uint8Array) => {
    chunks.push(chunk);
    if ((held += chunk.length) < needed) return;
    let rest = Buffer.concat(chunks);
    needed = 1;
    for (let lineEnd; (lineEnd = rest.indexOf(10)) >= 0;) {
      const [object = "", , size] = rest.toString("latin1", 0, lineEnd).split(" ");
      const end = size === undefined ? lineEnd : lineEnd + 1 + Number(size);
      if (rest.length <= end) {
        needed = end + 1;
        break;
      }
      try {
        if (size !== undefined) take(object, rest.subarray(lineEnd + 1, end));
      } catch (error) {
        failure = error;
      }
      rest = rest.subarray(end + 1);
    }
    [chunks, held] = [[rest], rest.length];
  };
  const { words, ...options } = gitCommand(place.cwd, place.env, ["--no-replace-objects", "cat-file", "--batch"]);
  const child = await startProcess(["git", ...words], { ...options, input: `${objects.join("\n")}\n`, onStdout });
  await child.exited;
  if (failure) throw failure;
}
