// Shell commands that run beside the turns: one that reports its end, and one that reports each line.
import type { Agent } from "../../agent/agent.ts";
import type { OpenTask, TaskList } from "../../agent/task-list.ts";
import { CleanStream, lastFrames } from "../../tools/shell/clean-stream.ts";
import type { Command, RunningCommand } from "../../tools/shell/command.ts";
import { foldRuns } from "../../tools/shell/fold-runs.ts";
import { endingOf, startCommand } from "../../tools/shell/run-command.ts";
import { SpillFile } from "../../tools/spill-file.ts";
import { headOf } from "../../tools/text.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { ok, type ToolResult } from "../../tools/tool.ts";
import type { Exit } from "../../workspace/processes.ts";
import { endOf, JobOutput } from "./job-output.ts";

const PROGRESS_MS = 1000;
const TAIL_CHARS = 2000;
const BATCH_MS = 200;
const MAX_LINE_CHARS = 500;
const MAX_BATCH_LINES = 50;
/** More than either within a minute ends a watch, since every report costs a model call. */
const FLOOD = { lines: 500, reports: 30, windowMs: 60_000 };

interface Job {
  kind: "shell" | "monitor";
  command: Command | RunningCommand;
  name: string;
  callId: string;
  onStdout?(text: string): void;
}

/** Starts a command, or takes over one that runs, and sends what it prints to `output`. */
async function connect({ command, onStdout }: Job, output: JobOutput, toolEnv: ToolEnv) {
  if ("child" in command) {
    output.append(command.text);
    output.markRead();
    command.stream.resume(output.append);
    return { ...command, streams: [command.stream] };
  }
  const stderr = new CleanStream(toolEnv.secrets, output.append);
  const stdout = new CleanStream(toolEnv.secrets, (text) => {
    output.append(text);
    onStdout?.(text);
  });
  const child = await startCommand(command, toolEnv, { onStdout: stdout.push, onStderr: stderr.push });
  return { command, child, streams: [stdout, stderr] };
}

/** Makes a task of a command. `ended` gives how it ended. */
async function startJob(tasks: TaskList, job: Job) {
  const { toolEnv } = tasks.agent;
  const file = new SpillFile(toolEnv.spillFolder, toolEnv.retentionDays);
  const output = new JobOutput(file);
  const { command, child, streams } = await connect(job, output, toolEnv);
  const flush = () => streams.forEach((stream) => stream.flush());
  const { kind, name, callId } = job;
  const task = tasks.open({
    kind,
    name,
    callId,
    outputFile: file.path,
    // A watch's lines are its reports.
    output: kind === "monitor"
      ? undefined
      : { unread: () => output.unread(), markRead: () => output.markRead(), flush, whereIsAll: file.note },
    recent() {
      flush();
      return output.recent();
    },
    halt: child.end,
  });

  let shownLine = "";
  const ticker = setInterval(() => {
    const line = streams.map(({ lastLine }) => lastLine).find(Boolean) ?? "";
    if (line !== shownLine) task.progress(shownLine = line);
  }, PROGRESS_MS);
  const ended = child.exited.then((exit) => {
    clearInterval(ticker);
    for (const stream of streams) stream.end();
    const note = exit.code !== 0 && command.confinement?.explain(endOf(output.recent(), TAIL_CHARS));
    if (note) output.append(`\n[${note}]\n`);
    return { exit, summary: summaryOf(exit, command) };
  });
  return { task, file, output, ended };
}

const summaryOf = (exit: Exit, { timeoutMs }: Command) =>
  exit.timedOut ? `Stopped after ${timeoutMs} ms` : endingOf(exit);

function lastWords(output: JobOutput): string {
  const tail = endOf(foldRuns(output.unread()), TAIL_CHARS);
  if (tail) return `${output.file.note}. It ends:\n${tail}`;
  return output.recent() ? "You have read all that it printed." : "It printed nothing.";
}

const MOVED = { timeout: "It passed its timeout, and", moved: "The user stopped waiting for it, and it" };

export async function startShell(
  { jobs: tasks, toolbox }: Agent,
  command: Command | RunningCommand,
  name: string,
  callId: string,
): Promise<ToolResult> {
  const { task, file, output, ended } = await startJob(tasks, { kind: "shell", command, name, callId });
  ended.then(({ exit, summary }) => task.end(exit.code === 0 ? "completed" : "failed", summary, lastWords(output)));
  const limit = tasks.agent.crewmate ? "your final answer, which stops it" : "the session does";
  const waiting = toolbox.find("Wait") ? ` To wait for it: ToolCall {"name":"Wait","input":{"id":"${task.id}"}}.` : "";
  const next = `You get a report if it ends before ${limit}.${waiting} ${file.note}`;
  const details = { output_file: file.path };
  if (!("child" in command)) return ok(`Started ${task.id}. ${next}`, details);
  const note = `[${MOVED[command.cause]} is still running in the background as ${task.id}. ${next}]`;
  const folder = command.command.reportFolder
    && `[Its cd does not carry over: the shell is still in ${command.command.folder}]`;
  return ok([command.text.trimEnd(), note, folder].filter(Boolean).join("\n"), details);
}

export async function startWatch(tasks: TaskList, command: Command, name: string, callId: string): Promise<ToolResult> {
  const batches = new Batches(() => deliver());
  const onStdout = (text: string) => batches.push(text);
  const { task, file, output, ended } = await startJob(tasks, { kind: "monitor", command, name, callId, onStdout });

  function deliver(): void {
    const lines = batches.take();
    if (!lines) return;
    if (batches.isFlood) endFlood(task, `${lines}\n${file.note}`);
    else task.report(`\n${lines}`);
  }
  ended.then(({ exit, summary }) => {
    batches.push("\n");
    const lines = batches.take();
    const isClean = exit.code === 0 || exit.timedOut;
    const detail = isClean ? lines && `Last lines:\n${lines}` : lastWords(output);
    task.end(isClean ? "completed" : "failed", `The watch is over. ${summary}`, detail);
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
    const lines = lastFrames(this.#unfinished + text).split("\n");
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
