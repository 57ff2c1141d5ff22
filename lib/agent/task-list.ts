import { Transcript } from "../journal/transcript.ts";
import type { BodyOf } from "../protocol/rows.ts";
import type { Task } from "../tools/task.ts";
import { headOf } from "../tools/text.ts";
import type { ToolEnv } from "../tools/tool-env.ts";
import type { Place } from "../workspace/place.ts";
import { Queue } from "./inputs/queue.ts";

const MAX_NAME_CHARS = 120;

interface Work extends Pick<Task, "kind" | "name" | "recent" | "output" | "outputFile"> {
  callId: string;
  /** Whether the session's end leaves it running. */
  outlives?: boolean;
  /** Ends its processes. */
  halt(): Promise<void>;
}

/** A task as the code that runs it sees it. Once it has ended, it says nothing more. */
export interface OpenTask extends Task {
  progress(summary: string): void;
  /** Words for the model. */
  report(text: string): void;
  /** Says how it ended by itself. With `detail`, the model gets a report. */
  end(status: "completed" | "failed", summary: string, detail?: string): void;
}

/** What background work needs of the agent that starts it. */
interface TaskOwner {
  place: Place;
  transcript: Transcript;
  queue: Queue;
  toolEnv: ToolEnv;
  tasks: Map<string, Task>;
  crewmate?: { id: string };
}

/** One agent's background work: its entries in the session's tasks, its rows and its reports. */
export class TaskList {
  readonly #cleanUps: (() => Promise<void> | void)[] = [];
  /** The tasks that end with the agent. */
  readonly #own: Task[] = [];
  readonly #opened = new WeakSet<Task>();
  #isClosed = false;

  constructor(readonly agent: TaskOwner) {}

  open(work: Work): OpenTask {
    const { tasks, transcript, queue, toolEnv } = this.agent;
    const { output } = work;
    const id = `${work.kind}-${crypto.randomUUID().slice(0, 6)}`;
    const name = headOf(toolEnv.mask(work.name).replace(/\s+/g, " "), MAX_NAME_CHARS);
    const facts = { task_id: id, call_id: work.callId, task_type: work.kind, output_file: work.outputFile };
    const row = (state: BodyOf<"task">["state"]) => ({ type: "task", state, ...facts, description: name } as const);
    const tell = (text: string) => queue.report(id, `${name}: ${text}`);
    let stopping: Promise<void> | undefined;
    const isHeard = () => task.status === "running" && !stopping && !this.#isClosed;
    const finish = (status: Exclude<Task["status"], "running">, summary?: string) => {
      task.status = status;
      // A run's last row is its outcome, but the session goes on after a crewmate.
      if (!this.#isClosed || this.agent.crewmate) transcript.showUser({ ...row("ended"), status, summary });
    };

    const task: OpenTask = {
      id,
      name,
      kind: work.kind,
      status: "running",
      startedAt: Date.now(),
      recent: work.recent,
      outputFile: work.outputFile,
      output: output && {
        ...output,
        markRead() {
          output.markRead();
          // A report of its end that is still on its way would give the same output again.
          if (task.ending && queue.take(({ sender }) => sender === id).length > 0) tell(`${task.ending}.`);
        },
      },
      progress: (summary) => isHeard() && transcript.showUnsaved({ ...row("progress"), summary }),
      report: (text) => isHeard() && tell(text),
      end(status, summary, detail) {
        if (!isHeard()) return;
        task.ending = summary;
        finish(status, summary);
        if (detail !== undefined) tell(`${summary}. ${detail}`.trim());
      },
      async stop() {
        if (task.status === "running") await (stopping ??= work.halt().then(() => finish("stopped")));
      },
    };
    tasks.set(id, task);
    this.#opened.add(task);
    if (!work.outlives) this.#own.push(task);
    transcript.showUser(row("started"));
    return task;
  }

  /** Whether its reports come to this agent. */
  has(task: Task): boolean {
    return this.#opened.has(task);
  }

  /** The tasks that `close` would stop. */
  get running(): Task[] {
    return this.#own.filter(({ status }) => status === "running");
  }

  /** Has `close` do this too. */
  atClose(cleanUp: () => Promise<void> | void): void {
    this.#cleanUps.push(cleanUp);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const running = this.#own.splice(0).filter(({ status }) => status === "running");
    const cleanUps = [...running.map(({ stop }) => stop), ...this.#cleanUps.splice(0)];
    await Promise.allSettled(cleanUps.map(async (cleanUp) => await cleanUp()));
    if (running.length === 0) return;
    // Otherwise the model would wait for their reports when it is resumed.
    const names = running.map(({ id, name }) => `${id} (${name})`).join(", ");
    this.agent.transcript.tellModel(
      `This background work was stopped when you last finished, and sends no report: ${names}`,
    );
  }
}
