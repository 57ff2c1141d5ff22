// One run of the engine, with its output logged and judged as it comes.
import { closeSync, openSync, writeSync } from "node:fs";
import { plain } from "../../protocol/plain.ts";
import { type ProcessOptions, startProcess } from "../../workspace/processes.ts";
import { isFault } from "./judge.ts";

const MAX_LOG_BYTES = 16 * 1024 * 1024;
const MAX_LINE_LENGTH = 64 * 1024;
const MAX_FAULTS = 20;
const MAX_FAULT_LENGTH = 500;

/** A script error abandons the function that would have quit, and the engine idles on. This much silence shows it. */
const STALL_MS = 5000;

export interface EngineRun {
  /** Null when a signal ended it. */
  exitCode: number | null;
  signal: string | null;
  timedOut: boolean;
  /** Whether we ended it because it fell silent after a script error. */
  stalled: boolean;
  /** Whether no line of the log is a fault. */
  clean: boolean;
  /** The first faults, each with the place that the engine gave for it. */
  faults: string[];
  seconds: number;
  /** The path of all that it printed. */
  log: string;
}

export interface RunOptions extends Pick<ProcessOptions, "cwd" | "env" | "timeoutMs" | "signal"> {
  log: string;
  /** Whether it may stay silent after a script error, as the editor does while it imports. */
  patient?: boolean;
  /** Gets each line. Lines of stdout and stderr each keep their own order. */
  onLine?(line: string, stream: "stdout" | "stderr"): void;
}

/** Whether it ran to its own end, and found nothing wrong. */
export const ranWell = (run: EngineRun) => run.exitCode === 0 && run.clean && !run.timedOut;

export async function runEngine(argv: string[], options: RunOptions): Promise<EngineRun> {
  const started = performance.now();
  const file = openSync(options.log, "w");
  const faults = new Faults();
  let logged = 0;
  let stalled = false;
  let stallTimer: ReturnType<typeof setTimeout> | undefined;
  let endEngine = () => {};

  const reader = (stream: "stdout" | "stderr") =>
    lineReader((lines) => {
      if (logged < MAX_LOG_BYTES) {
        logged += writeSync(file, `${lines.join("\n")}\n`);
        if (logged >= MAX_LOG_BYTES) writeSync(file, "[The log is cut here. Later lines were still judged.]\n");
      }
      for (const line of lines) {
        faults.note(line);
        options.onLine?.(line, stream);
      }
      clearTimeout(stallTimer);
      if (faults.hasScriptError && !options.patient) stallTimer = setTimeout(() => endEngine(), STALL_MS);
    });
  const [stdout, stderr] = [reader("stdout"), reader("stderr")];

  try {
    const child = await startProcess(argv, { ...options, onStdout: stdout.push, onStderr: stderr.push });
    endEngine = () => {
      stalled = true;
      child.end();
    };
    const { code, signal, timedOut } = await child.exited;
    await child.end();
    const seconds = Math.round(performance.now() - started) / 1000;
    stdout.finish();
    stderr.finish();
    const exit = { exitCode: signal ? null : code, signal: signal ?? null, timedOut, stalled };
    return { ...exit, clean: faults.first.length === 0, faults: faults.first, seconds, log: options.log };
  } finally {
    clearTimeout(stallTimer);
    closeSync(file);
  }
}

class Faults {
  readonly first: string[] = [];
  hasScriptError = false;
  #awaitsPlace = false;

  note(line: string): void {
    const text = line.trim().slice(0, MAX_FAULT_LENGTH);
    if (this.#awaitsPlace && /^at: /i.test(text)) this.first.push(`${this.first.pop()} ${text}`);
    this.#awaitsPlace = isFault(line) && this.first.length < MAX_FAULTS;
    if (this.#awaitsPlace) this.first.push(text);
    this.hasScriptError ||= line.includes("SCRIPT ERROR");
  }
}

/** Turns chunks into batches of whole lines, without their colours. A line that never ends is broken up. */
function lineReader(onLines: (lines: string[]) => void) {
  const decoder = new TextDecoder();
  let rest = "";
  let isOpen = true;
  return {
    push(chunk: Uint8Array) {
      const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
      rest = lines.at(-1)!.length > MAX_LINE_LENGTH ? "" : lines.pop()!;
      if (isOpen && lines.length > 0) onLines(lines.map(plain));
    },
    finish() {
      isOpen = false;
      if (rest) onLines([plain(rest)]);
    },
  };
}
