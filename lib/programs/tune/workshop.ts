// What the stages share: where their files are kept, and how they run other programs.
import { join } from "node:path";
import { codeOf, MercuryError } from "../../protocol/errors.ts";
import { linesOf } from "../../protocol/lines.ts";
import { plain } from "../../protocol/plain.ts";
import type { Settings } from "../../settings/settings.ts";
import { childEnv } from "../../tools/child-env.ts";
import type { Place } from "../../workspace/place.ts";
import { type ProcessOptions, startProcess } from "../../workspace/processes.ts";
import { projectStore } from "../../workspace/project.ts";

const QUOTED_LINES = 12;

export interface Workshop {
  place: Place;
  settings: Settings;
  /** Tells the user how the work is going. */
  say(text: string): void;
  confirm(question: string): Promise<boolean>;
}

/** A path among the project's books and training runs. */
export const tunePath = (place: Place, ...names: string[]) => join(projectStore(place), "tune", ...names);

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export interface Task extends Pick<ProcessOptions, "cwd" | "input" | "signal" | "timeoutMs" | "onStdout"> {
  /** Completes "Cannot …". */
  action: string;
  /** The remedy when the program is not installed. */
  install: string;
  /** Hears what it prints: all of it, or only standard error when `onStdout` takes the rest. */
  onLine?(line: string): void;
}

/** Runs a program without the providers' keys. If it fails, the error quotes its last lines. */
export async function runTask(argv: readonly string[], task: Task, { place, settings }: Workshop): Promise<void> {
  // Gated base models need the token, which would otherwise be held back as a provider's key.
  const env = { ...childEnv(place.env, settings.values, false), HF_TOKEN: place.env.HF_TOKEN, PYTHONUTF8: "1" };
  const last: string[] = [];
  const listener = lineListener((line) => {
    if (last.push(line) > QUOTED_LINES) last.shift();
    task.onLine?.(line);
  });
  const child = await startProcess(argv, { onStdout: listener.write, ...task, env, onStderr: listener.write })
    .catch((error) => {
      if (codeOf(error?.cause) !== "ENOENT") throw error;
      throw new MercuryError(`Cannot ${task.action}: there is no "${argv[0]}" on PATH; ${task.install}`);
    });
  const { code, timedOut } = await child.exited;
  await listener.close();
  if (code === 0) return;
  task.signal?.throwIfAborted();
  const cause = timedOut ? "ran out of time" : `exited ${code}`;
  throw new MercuryError([`Cannot ${task.action}: ${argv[0]} ${cause}`, ...last].join("\n  "));
}

/** Turns bytes into lines. What a program left running may print after `close`, and is not heard. */
function lineListener(onLine: (line: string) => void) {
  let source: ReadableStreamDefaultController<Uint8Array> | undefined;
  const chunks = new ReadableStream<Uint8Array>({ start: (controller) => void (source = controller) });
  const heard = (async () => {
    for await (const line of linesOf(chunks)) onLine(plain(String(line).trimEnd().split("\r").at(-1)!));
  })();
  return {
    write: (chunk: Uint8Array) => source?.enqueue(chunk),
    close() {
      source?.close();
      source = undefined;
      return heard;
    },
  };
}
