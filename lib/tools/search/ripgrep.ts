import { runtime } from "#runtime";
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { startProcess } from "../../workspace/processes.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import type { ToolEnv } from "../tool-env.ts";

const TIMEOUT_MS = 60_000;
const EXIT_ON_ERROR = 2;

/** Hidden files are searched and ignored ones are not, whatever the user's own ripgrep is set to do. */
const ALWAYS = [
  "--no-config",
  "--hidden",
  "--no-require-git",
  "--no-messages",
  "--no-mmap",
  "--glob=!.{git,hg,svn,jj}",
];

/** A file inside the executable cannot be run, so it is unpacked on first use. */
async function ripgrepPath(place: Place): Promise<string> {
  const embedded = runtime.embeddedRipgrep?.();
  if (!embedded) return (await import("@vscode/ripgrep")).rgPath;
  const path = join(place.configHome, "bin", embedded.name);
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSafely(path, await embedded.bytes(), { mode: 0o755 });
  }
  return path;
}

/** Runs ripgrep in the starting folder, and hands `take` each record of its output until `take` returns false. */
export async function ripgrep(
  words: readonly string[],
  separator: "\n" | "\0",
  { toolEnv, signal }: { toolEnv: Pick<ToolEnv, "place" | "childEnv">; signal: AbortSignal },
  take: (record: string) => boolean | void,
): Promise<void> {
  const decoder = new TextDecoder();
  const enough = new AbortController();
  let [unfinished, complaint] = ["", ""];
  const child = await startProcess([await ripgrepPath(toolEnv.place), ...ALWAYS, ...words], {
    cwd: toolEnv.place.cwd,
    env: toolEnv.childEnv(),
    timeoutMs: TIMEOUT_MS,
    signal: AbortSignal.any([signal, enough.signal]),
    onStderr: (chunk) => (complaint += new TextDecoder().decode(chunk)),
    onStdout(chunk) {
      const records = (unfinished + decoder.decode(chunk, { stream: true })).split(separator);
      unfinished = records.pop()!;
      if (!enough.signal.aborted && records.some((record) => take(record) === false)) enough.abort();
    },
  });
  const { code, timedOut } = await child.exited;
  signal.throwIfAborted();
  if (timedOut) throw new MercuryError("The search took over a minute. Give it a narrower path.");
  // An unreadable file also exits 2, but in silence.
  if (code === EXIT_ON_ERROR && complaint) {
    throw new MercuryError(`Cannot search: ${complaint.replace(/^rg: /, "").trim()}`);
  }
}
