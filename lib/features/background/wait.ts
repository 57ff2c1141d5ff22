import type { Agent } from "../../agent/agent.ts";
import type { Queued } from "../../agent/inputs/queue.ts";
import { textOf } from "../../protocol/messages.ts";
import { sleep } from "../../protocol/waiting.ts";
import { MAX_OUTPUT_CHARS } from "../../tools/excerpt.ts";
import { foldRuns } from "../../tools/shell/fold-runs.ts";
import type { Task } from "../../tools/task.ts";
import { tailOf } from "../../tools/text.ts";
import { type CallContext, fail, ok, type ToolResult } from "../../tools/tool.ts";
import { endOf } from "./job-output.ts";
import { patternOf } from "./pattern.ts";
import { isAnswering } from "./readiness.ts";
import { addressIn, type WaitInput } from "./wait-input.ts";

const POLL_MS = 20;
const KNOCK_MS = 100;
const PROGRESS_MS = 1000;
/** Leaves room for the notes, so that the wrapper cuts nothing. */
const SHOWN_CHARS = MAX_OUTPUT_CHARS - 2000;

const labelOf = ({ id, name }: Task) => (id === name ? id : `${id} (${name})`);

/** A crewmate's reports come under its name. */
const isReportOf = (task: Task) => ({ kind, sender }: Queued) =>
  kind === "report" && sender === (task.kind === "agent" ? task.name : task.id);

/** One call of Wait. Without a task of its own, it watches all that the agent has started. */
export class Waiting {
  readonly #tasks: Task[];
  /** Those whose end the model knew of before it waited. */
  readonly #reported: Task[];

  constructor(private readonly agent: Agent, private readonly input: WaitInput, task: Task | undefined) {
    const isOwn = (each: Task) => (each.kind === "agent" ? !agent.crewmate : agent.jobs.has(each));
    const isReported = (each: Task) => isOwn(each) && each.status !== "running" && this.#reportsOf(each).length === 0;
    this.#tasks = task ? [task] : [...agent.tasks.values()].filter((each) => isOwn(each) && !isReported(each));
    this.#reported = this.#tasks.filter(isReported);
  }

  async run(context: CallContext): Promise<ToolResult> {
    if (this.#tasks.length === 0 && !addressIn(this.input)) {
      return ok("Nothing is running, so there is no need to wait.");
    }
    const over = new AbortController();
    const watching = this.#watch(context, AbortSignal.any([context.signal, over.signal]));
    const cause = await context.toolEnv.foreground.hold(watching).finally(() => over.abort());
    context.signal.throwIfAborted();
    const failed = this.#tasks.some(({ status }) => status === "failed");
    const news = this.#tasks.map((task) => this.#takeNews(task));
    const note = cause === "moved" ? "The user stopped the wait." : cause;
    return (failed ? fail : ok)([...news, note && `[${note}]`].filter(Boolean).join("\n"));
  }

  /** Resolves to why the wait is over, unless the news of the tasks says so. */
  async #watch({ toolEnv, progress }: CallContext, signal: AbortSignal): Promise<string> {
    const { until = "", timeout } = this.input;
    const address = addressIn(this.input);
    const matches = until !== "" && !address ? patternOf(String(until)) : undefined;
    const began = performance.now();
    for (let shownAt = 0; !signal.aborted; await sleep(address ? KNOCK_MS : POLL_MS)) {
      if (address && await isAnswering(address, toolEnv.place.env)) return `${until} answers.`;
      if (matches && this.#tasks.some((task) => matches(this.#unread(task)))) return `Matched ${until}`;
      if (this.#tasks.some(({ status }) => status !== "running")) return until ? `It ended before ${until} came.` : "";
      if (!until && this.#tasks.some((task) => this.#reportsOf(task).length > 0)) return "";
      if (this.agent.queue.waiting.some(({ kind, priority }) => kind === "prompt" && priority === "now")) {
        return "The wait was cut short by a new message.";
      }
      const elapsed = performance.now() - began;
      if (elapsed >= timeout) {
        const isOld = matches && this.#tasks.some((task) => matches(task.recent()));
        return `Waited ${timeout} ms.${isOld ? ` ${until} is only in output that was read before.` : ""}`;
      }
      if (elapsed - shownAt < PROGRESS_MS) continue;
      shownAt = elapsed;
      const line = tailOf(this.#tasks.at(-1)?.recent().split("\n").at(-1) ?? "", 200) || undefined;
      progress({ source: "shell", line, elapsed_s: Math.round(elapsed / 1000), budget_ms: timeout });
    }
    return "";
  }

  #reportsOf(task: Task): Queued[] {
    return this.agent.queue.waiting.filter(isReportOf(task));
  }

  #unread(task: Task): string {
    if (this.#reported.includes(task)) return "";
    return task.output?.unread() ?? this.#reportsOf(task).map(({ content }) => textOf(content)).join("\n");
  }

  /** What is new of a task. Its reports leave the queue, since this says the same. */
  #takeNews(task: Task): string {
    task.output?.flush?.();
    const unread = foldRuns(this.#unread(task)).trimEnd();
    const shown = task.output ? endOf(unread, SHOWN_CHARS / this.#tasks.length) : unread;
    const cut = shown.length < unread.length && `[Earlier output is left out. ${task.output?.whereIsAll}]`;
    task.output?.markRead();
    this.agent.queue.take(isReportOf(task));
    const standing = task.status === "running" ? "is still running" : `has ended: ${task.ending ?? task.status}`;
    const nothing = this.#reported.includes(task) ? ". You have had its report" : shown ? "" : ". Nothing is new";
    return [cut, shown, `[${labelOf(task)} ${standing}${nothing}]`].filter(Boolean).join("\n");
  }
}
