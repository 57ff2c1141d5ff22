import { runtime } from "#runtime";
import { rmSync } from "node:fs";
import { didSucceed, MercuryError, messageOf } from "../../protocol/errors.ts";
import { runProgram, startProcess } from "../../workspace/processes.ts";
import type { ToolEnv } from "../tool-env.ts";
import { ripgrepPath, spareRipgrep } from "./unpack-ripgrep.ts";

const TIMEOUT_MS = 60_000;
const [FOUND, FOUND_NONE, EXIT_ON_ERROR] = [0, 1, 2];

/** Hidden files are searched and ignored ones are not, whatever the user's own ripgrep is set to do. */
const ALWAYS = [
  "--no-config",
  "--hidden",
  "--no-require-git",
  "--no-messages",
  "--no-mmap",
  "--glob=!.{git,hg,svn,jj}",
];

/** The copies that have answered as ripgrep does. */
const proven = new Set<string>();

/** Exit codes alone cannot tell a search that found nothing from an empty or damaged program. */
async function checkRuns(path: string, { place, childEnv }: Searcher): Promise<void> {
  if (proven.has(path)) return;
  const { stdout } = await runProgram([path, "--version"], { cwd: place.cwd, env: childEnv(), timeoutMs: TIMEOUT_MS });
  if (!stdout.startsWith("ripgrep ")) throw new Broken("it does not answer as ripgrep does");
  proven.add(path);
}

class Broken extends Error {}

type Searcher = Pick<ToolEnv, "place" | "childEnv">;
type Search = [
  words: readonly string[],
  separator: "\n" | "\0",
  context: { toolEnv: Searcher; signal: AbortSignal; keepsBroken?: boolean },
  take: (record: string) => boolean | void,
];

/** Runs ripgrep in the starting folder, and hands `take` each record of its output until `take` returns false. */
export async function ripgrep(...[words, separator, context, take]: Search): Promise<void> {
  let hasTaken = false;
  const { place } = context.toolEnv;
  const embedded = runtime.embeddedRipgrep?.();
  const lasting = () =>
    ripgrepPath(place).catch((error) => (embedded ? spareRipgrep(embedded, place) : Promise.reject(error)));
  let path = await lasting();
  for (let isLastTry = context.keepsBroken || !embedded;; isLastTry = true) {
    try {
      return await search(path, words, separator, context, (record) => (hasTaken = true, take(record)));
    } catch (error) {
      if (!(error instanceof Broken)) throw error;
      proven.delete(path);
      if (isLastTry || hasTaken) {
        throw new MercuryError(`Cannot search with "${path}": ${error.message}. Use grep or find in a command.`);
      }
      // The copy may be cut short, or another machine's. It is unpacked afresh.
      const isRemoved = didSucceed(() => rmSync(path, { force: true }));
      path = await (isRemoved ? lasting() : spareRipgrep(embedded!, place));
    }
  }
}

async function search(path: string, ...[words, separator, { toolEnv, signal }, take]: Search): Promise<void> {
  const decoder = new TextDecoder();
  const enough = new AbortController();
  let [unfinished, complaint, hasPrinted] = ["", "", false];
  const broken = (error: unknown) => Promise.reject(signal.aborted ? error : new Broken(messageOf(error)));
  const child = await startProcess([path, ...ALWAYS, ...words], {
    cwd: toolEnv.place.cwd,
    env: toolEnv.childEnv(),
    timeoutMs: TIMEOUT_MS,
    signal: AbortSignal.any([signal, enough.signal]),
    onStderr: (chunk) => (complaint += new TextDecoder().decode(chunk)),
    onStdout(chunk) {
      hasPrinted = true;
      const records = (unfinished + decoder.decode(chunk, { stream: true })).split(separator);
      unfinished = records.pop()!;
      if (!enough.signal.aborted && records.some((record) => take(record) === false)) enough.abort();
    },
  }).catch(broken);
  const { code, signal: endedBy, timedOut } = await child.exited;
  signal.throwIfAborted();
  if (timedOut) throw new MercuryError("The search took over a minute. Give it a narrower path.");
  if (enough.signal.aborted) return;
  if (![FOUND, FOUND_NONE, EXIT_ON_ERROR].includes(code)) {
    throw new Broken(endedBy ? `it was ended by ${endedBy}` : `it exited ${code}`);
  }
  if (hasPrinted) proven.add(path);
  else await checkRuns(path, toolEnv).catch(broken);
  // An unreadable file also exits 2, but in silence.
  if (code === EXIT_ON_ERROR && complaint) {
    throw new MercuryError(`Cannot search: ${complaint.replace(/^rg: /, "").trim()}`);
  }
}
