// Shell commands that run beside the turns: one that reports its end, and one that reports each line.
import type { OpenTask, TaskList } from "../../agent/task-list.ts";
import type { Command } from "../../tools/shell/command.ts";
import { endingOf, startCommand } from "../../tools/shell/run-command.ts";
import { SpillFile } from "../../tools/spill-file.ts";
import { headOf, tailOf } from "../../tools/text.ts";
import { ok, type ToolResult } from "../../tools/tool.ts";
import type { Exit } from "../../workspace/processes.ts";
import { CleanStream } from "./clean-stream.ts";

const PROGRESS_MS = 1000;
const TAIL_CHARS = 2000;
const BATCH_MS = 200;
const MAX_LINE_CHARS = 500;
const MAX_BATCH_LINES = 50;
/** More than either within a minute ends a watch, since every report costs a model call. */
const FLOOD = { lines: 500, reports: 30, windowMs: 60_000 };

interface Job {
  kind: "shell" | "monitor";
  command: Command;
  name: string;
  callId: string;
  onStdout?(text: string): void;
}

/** Starts a command whose output goes to a file. `ended` gives how it ended, and its last output. */
async function startJob(tasks: TaskList, { command, onStdout, ...work }: Job) {
  const { toolEnv } = tasks.agent;
  const file = new SpillFile(toolEnv.spillFolder, toolEnv.retentionDays);
  file.append("");
  let [tail, shownTail] = ["", ""];
  const keep = (text: string) => {
    file.append(text);
    tail = tailOf(tail + text, TAIL_CHARS);
  };
  const stderr = new CleanStream(toolEnv.secrets, keep);
  const stdout = new CleanStream(toolEnv.secrets, (text) => {
    keep(text);
    onStdout?.(text);
  });
  const child = await startCommand(command, toolEnv, { onStdout: stdout.push, onStderr: stderr.push });
  const task = tasks.open({ ...work, outputFile: file.path, halt: child.end });

  const ticker = setInterval(() => {
    if (tail !== shownTail) task.progress(headOf(tail.trimEnd().split("\n").at(-1)!, MAX_LINE_CHARS));
    shownTail = tail;
  }, PROGRESS_MS);
  const ended = child.exited.then((exit) => {
    clearInterval(ticker);
    for (const stream of [stdout, stderr]) stream.flush();
    const note = exit.code !== 0 && command.confinement?.explain(tail);
    return { exit, tail: [tail.trimEnd(), note].filter(Boolean).join("\n") };
  });
  return { task, file, ended };
}

const summaryOf = (exit: Exit, { timeoutMs }: Command) =>
  exit.timedOut ? `Stopped after ${timeoutMs} ms` : endingOf(exit);

export async function startShell(tasks: TaskList, command: Command, name: string, callId: string): Promise<ToolResult> {
  const { task, file, ended } = await startJob(tasks, { kind: "shell", command, name, callId });
  ended.then(({ exit, tail }) => {
    const detail = tail ? `${file.note}. It ends:\n${tail}` : "It printed nothing.";
    task.end(exit.code === 0 ? "completed" : "failed", summaryOf(exit, command), detail);
  });
  const limit = tasks.agent.crewmate ? "your final answer, which stops it" : "the session does";
  return ok(`Started ${task.id}. You get a report if it ends before ${limit}. ${file.note}`, {
    output_file: file.path,
  });
}

export async function startWatch(tasks: TaskList, command: Command, name: string, callId: string): Promise<ToolResult> {
  const batches = new Batches(() => deliver());
  const onStdout = (text: string) => batches.push(text);
  const { task, file, ended } = await startJob(tasks, { kind: "monitor", command, name, callId, onStdout });

  function deliver(): void {
    const lines = batches.take();
    if (!lines) return;
    if (batches.isFlood) endFlood(task, `${lines}\n${file.note}`);
    else task.report(`\n${lines}`);
  }
  ended.then(({ exit, tail }) => {
    batches.push("\n");
    const lines = batches.take();
    const isClean = exit.code === 0 || exit.timedOut;
    const detail = isClean ? lines && `Last lines:\n${lines}` : `${file.note}. It ends:\n${tail}`;
    task.end(isClean ? "completed" : "failed", `The watch is over. ${summaryOf(exit, command)}`, detail);
  });
  return ok(`Watching as ${task.id}. Its lines reach you as reports. ${file.note}`, { output_file: file.path });
}

function endFlood(task: OpenTask, lines: string): void {
  task.report(`The watch was stopped because it prints too much. Start one with a narrower filter.\n${lines}`);
  task.stop();
}

/** Gathers the lines that come close together, in bounded memory, and notices a flood. */
class Batches {
  #lines: string[] = [];
  #count = 0;
  #unfinished = "";
  #timer: ReturnType<typeof setTimeout> | undefined;
  #recent: { at: number; count: number }[] = [];

  constructor(private readonly onDue: () => void) {}

  push(text: string): void {
    const lines = (this.#unfinished + text).split("\n");
    this.#unfinished = headOf(lines.pop()!, MAX_LINE_CHARS);
    for (const line of lines.filter((line) => line.trim())) {
      if (++this.#count <= MAX_BATCH_LINES) this.#lines.push(headOf(line, MAX_LINE_CHARS));
      this.#timer ??= setTimeout(this.onDue, BATCH_MS);
    }
  }

  take(): string {
    const now = performance.now();
    const count = this.#count;
    const shown = this.#lines.splice(0);
    clearTimeout(this.#timer);
    [this.#timer, this.#count] = [undefined, 0];
    this.#recent = [...this.#recent.filter(({ at }) => now - at < FLOOD.windowMs), { at: now, count }];
    if (count > shown.length) shown.push(`[and ${count - shown.length} more lines]`);
    return shown.join("\n");
  }

  get isFlood(): boolean {
    return this.#recent.length > FLOOD.reports || this.#recent.reduce((sum, { count }) => sum + count, 0) > FLOOD.lines;
  }
}
