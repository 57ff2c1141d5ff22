import type { BodyOf, RowBody, Todo } from "../protocol/rows.ts";
import { Context } from "./context.ts";
import type { Choices, JournalRecord } from "./records.ts";
import { Totals } from "./totals.ts";

/** Where a session stands. The same fold serves a live session and a resumed one, so the two cannot differ. */
export class History {
  readonly context = new Context();
  readonly totals = new Totals();
  /** Of the latest turn alone. */
  turnTotals = new Totals();
  choices: Omit<Choices, "type"> = {};
  /** The number of the latest turn. */
  turn = 0;
  readonly inputIds = new Set<string>();
  todos: Todo[] = [];
  /** The session that this one began as a copy of. */
  forkOf: string | undefined;
  linesAdded = 0;
  linesRemoved = 0;
  /** Whether the last process to hold the session let go of it in good order. */
  closed = false;
  /** Whether the provider refused a request to a model that had never answered. */
  hadModelRejected = false;
  /** The background work that has started and not ended, by id. What a new process finds here died with a crash. */
  readonly openTasks = new Map<string, BodyOf<"task">>();
  readonly #todosBefore = new Map<string, Todo[]>();

  apply(record: JournalRecord): void {
    this.context.apply(record);
    this.closed = record.type === "closed";
    if (record.turn !== undefined && record.turn > this.turn) {
      this.turn = record.turn;
      this.turnTotals = new Totals();
    }
    switch (record.type) {
      case "journal":
        this.forkOf = record.forkOf;
        return;
      case "rewind":
        this.todos = this.#todosBefore.get(record.inputId) ?? this.todos;
        return;
      case "choices": {
        const { model, effort, mode, title, agent, addedDirs } = { ...this.choices, ...record };
        this.choices = { model, effort, mode, title, ...(agent && { agent }), ...(addedDirs && { addedDirs }) };
        return;
      }
      case "input":
        this.inputIds.add(record.id);
        this.#todosBefore.set(record.id, this.todos);
        return;
      case "reply":
      case "spend": {
        const model = record.type === "reply" ? record.message.model : record.model;
        this.totals.add(model, record);
        this.turnTotals.add(model, record);
        return;
      }
      case "closed":
        return this.openTasks.clear();
      case "row":
        if (record.row.type === "task" && !record.copied) {
          if (record.row.state === "ended") this.openTasks.delete(record.row.task_id);
          else this.openTasks.set(record.row.task_id, record.row);
        }
        return this.#dropUnusableModel(record.row);
      case "result":
        this.todos = record.details?.todos ?? this.todos;
        this.linesAdded += record.details?.lines_added ?? 0;
        this.linesRemoved += record.details?.lines_removed ?? 0;
    }
  }

  /** A model that the provider rejected before it ever answered was a mistake, which a resume must not inherit. */
  #dropUnusableModel(row: RowBody): void {
    const isRejected = row.type === "outcome" && ["model", "invalid_request"].includes(row.error?.class ?? "");
    if (!isRejected || Object.hasOwn(this.totals.models, this.choices.model ?? "")) return;
    this.hadModelRejected = true;
    const lastReply = this.context.messages.findLast((message) => message.role === "assistant");
    this.choices = { ...this.choices, model: lastReply?.model };
  }
}
