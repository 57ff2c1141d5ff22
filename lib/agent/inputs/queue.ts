import type { History } from "../../journal/history.ts";
import type { Input } from "../../journal/records.ts";
import { PRIORITIES, type Priority } from "../../protocol/inputs.ts";
import { textOf, textPart } from "../../protocol/messages.ts";
import type { ResultOf } from "../../protocol/runner.ts";
import type { StructuredAnswer } from "../answers/structured.ts";

/** An input that waits for its turn. */
export interface Queued extends Pick<Input, "id" | "kind" | "content" | "sender"> {
  /** Absent for an outside report, which only ever goes along with another input. */
  priority?: Priority;
  /** From the prompt's own schema. */
  structured?: StructuredAnswer;
}

const rank = ({ priority }: Queued) => (priority ? PRIORITIES.indexOf(priority) : -1);

/** A session's waiting inputs: by priority, and then in the order that they came. */
export class Queue {
  readonly #listeners: (() => void)[] = [];
  readonly #waiting: Queued[] = [];
  readonly #seen = new Set<string>();

  constructor(private readonly history: History) {}

  get waiting(): readonly Queued[] {
    return this.#waiting;
  }

  /** Calls back whenever an input arrives that can start a turn. */
  onArrival(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** Says no to an id that the session has seen. */
  add(input: Queued): boolean {
    if (this.hasSeen(input.id)) return false;
    this.markSeen(input.id);
    this.#waiting.splice(this.#waiting.findLastIndex((other) => rank(other) <= rank(input)) + 1, 0, input);
    if (input.priority) {
      for (const listener of this.#listeners) listener();
    }
    return true;
  }

  /** For a feature: words from work that the agent started. They join the running turn, or start one. */
  report(sender: string, text: string): void {
    this.add({ id: crypto.randomUUID(), kind: "report", sender, content: [textPart(text)], priority: "now" });
  }

  withdraw(id: string): ResultOf<"queue/withdraw"> {
    const [input] = this.take((each) => each.id === id);
    if (!input) return { withdrawn: false, reason: this.hasSeen(id) ? "taken" : "unknown" };
    this.#seen.delete(id);
    return { withdrawn: true, text: textOf(input.content) };
  }

  /** Takes the input that starts the next turn. */
  next(): Queued | undefined {
    const position = this.#waiting.findIndex((input) => input.priority);
    return position < 0 ? undefined : this.#waiting.splice(position, 1)[0];
  }

  /** Takes every input that fits. */
  take(fits: (input: Queued) => boolean): Queued[] {
    const taken: Queued[] = [];
    for (const input of this.#waiting.splice(0)) (fits(input) ? taken : this.#waiting).push(input);
    return taken;
  }

  /** For inputs that were taken, and then had no turn. They go ahead of others of their priority. */
  putBack(inputs: Queued[]): void {
    this.#waiting.unshift(...inputs);
    this.#waiting.sort((one, other) => rank(one) - rank(other));
  }

  markSeen(id: string): void {
    this.#seen.add(id);
  }

  hasSeen(id: string): boolean {
    return this.#seen.has(id) || this.history.inputIds.has(id);
  }
}
