import type { Facts } from "../../../lib/protocol/facts.ts";
import type { Row, RowOf } from "../../../lib/protocol/rows.ts";
import { reportBlock } from "./log/blocks.ts";
import { splitReport } from "./log/for-the-user.ts";
import type { Block } from "./log/log.ts";

export type Task = RowOf<"task">;

const CREW_ROWS: Row["type"][] = ["text", "reasoning", "tool_call", "tool_result", "notice"];

/** What a chat knows of the work that runs beside its turns, or did. */
export class TaskBook {
  readonly #running = new Map<string, Task>();
  readonly #ended = new Map<string, Task>();
  /** What each crewmate said and did, by the call that started it. */
  readonly #rows = new Map<string | undefined, Row[]>();

  get running(): Task[] {
    return [...this.#running.values()];
  }

  /** Those that run, and then the others from the latest back. */
  get all(): Task[] {
    return [...this.running, ...[...this.#ended.values()].reverse()];
  }

  get(id: string): Task | undefined {
    return this.#running.get(id) ?? this.#ended.get(id);
  }

  rowsOf({ call_id }: Task): Row[] {
    return this.#rows.get(call_id) ?? [];
  }

  /** Gives all that is now known of the row's task. */
  take(row: Task): Task {
    const task = { ...this.get(row.task_id), ...row };
    const [from, to] = row.state === "ended" ? [this.#running, this.#ended] : [this.#ended, this.#running];
    from.delete(row.task_id);
    to.set(row.task_id, task);
    return task;
  }

  takeFromCrewmate(row: Row): void {
    if (!CREW_ROWS.includes(row.type)) return;
    if (!this.#rows.has(row.parent_call_id)) this.#rows.set(row.parent_call_id, []);
    this.#rows.get(row.parent_call_id)!.push(row);
  }

  /** Ends the tasks that no longer run, though no row said so. */
  follow(work: Facts["work"]): void {
    for (const task of this.running) {
      const isRunning = work.some(({ id, status }) => id === task.task_id && status === "running");
      if (!isRunning) this.take({ ...task, state: "ended", status: "stopped" });
    }
  }

  /** A task's own report opens with a heading, in which the user is given its description in place of its id. */
  reportBlock({ kind, sender = "", text }: RowOf<"input">): Block {
    const { title, body } = splitReport(text);
    const isCrewmate = title.startsWith("Crewmate ");
    const task = kind === "report"
      && (isCrewmate ? this.all.find((each) => title.includes(each.task_id)) : this.get(sender));
    if (!task) return reportBlock(`Report from ${sender}`, text, true);
    return reportBlock(title.replace(task.task_id, () => `"${task.description}"`), body, isCrewmate);
  }
}
