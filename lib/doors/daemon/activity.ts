// What a live session is doing, as its rows and asks tell it.
import { opening } from "../../journal/label.ts";
import type { Ask } from "../../protocol/asks.ts";
import type { BoardRow } from "../../protocol/daemon.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import type { Mode } from "../../protocol/modes.ts";
import type { Row, RowOf } from "../../protocol/rows.ts";

const LINE_LENGTH = 120;

/** The arguments that say most about a call, best first. */
const TELLING = ["command", "file_path", "pattern", "url", "query", "description", "name"];

const ASKS: Record<string, string> = {
  AskUserQuestion: "Answer a question",
  ApolloReview: "Review the specification",
  PlanReview: "Review the plan",
};

const STREAMING = { text: "Writing", reasoning: "Thinking", tool_call: "Working" };

const line = (text: string) => opening(text, LINE_LENGTH);

function callLine(tool: string, input: JsonObject): string {
  const subject = TELLING.map((name) => input[name]).find((value) => typeof value === "string");
  return line(`${tool} ${subject ?? ""}`);
}

/** An ask, in the words of the board. */
export const needOf = ({ tool_name, input }: Ask): string => ASKS[tool_name] ?? `Approve ${callLine(tool_name, input)}`;

export class Activity {
  title: string | undefined;
  prompt: string | undefined;
  mode: Mode | undefined;
  model: string | undefined;
  /** Why the last turn failed, until someone has looked. */
  failure: string | undefined;
  /** Whether the model has called a tool since this runner started. */
  hasWorked = false;
  readonly #needs = new Set<{ words: string }>();
  #doing: string | undefined;
  #isWorking = false;
  #updatedAt = Date.now();

  constructor(readonly id: string, public cwd: string) {}

  get row(): BoardRow {
    const { id, cwd, mode, model } = this;
    const [first] = this.#needs;
    const needs = first?.words ?? this.failure;
    const unasked = this.#isWorking ? "working" : "idle";
    const title = this.title ?? this.prompt ?? "";
    const state = needs ? "needs-you" : unasked;
    return { id, title, cwd, state, activity: this.#doing, needs, mode, model, updatedAt: this.#updatedAt };
  }

  /** Notes what waits for the user, and returns the function that says it no longer waits. */
  need(words: string): () => void {
    const need = { words };
    this.#needs.add(need);
    this.#updatedAt = Date.now();
    return () => void this.#needs.delete(need);
  }

  /** Says whether the row may have changed the board. */
  see(row: Row): boolean {
    if (row.parent_call_id !== undefined) return false;
    this.hasWorked ||= row.type === "tool_call";
    if (row.type === "input") this.prompt ??= line(row.text);
    else if (row.type === "command_output") this.#disown(row.command);
    else if (row.type === "mode") this.mode = row.mode as Mode;
    else if (row.type === "block_start") this.#doing = STREAMING[row.of];
    else if (row.type === "tool_call") this.#doing = callLine(row.tool, row.input);
    else if (row.type === "compaction") this.#doing = "Compacting";
    else if (row.type === "turn") this.#begin(row);
    else if (row.type === "outcome") this.#end(row);
    else return false;
    return true;
  }

  /** A command that answers by itself, such as /diff, says nothing of what the session is about. */
  #disown(command?: string): void {
    if (command?.startsWith("/") && this.prompt?.split(" ", 1)[0] === command) this.prompt = undefined;
  }

  #begin({ state }: RowOf<"turn">): void {
    this.#isWorking = true;
    this.failure = undefined;
    this.#doing = state === "waiting" ? "Waiting for the crew" : "Thinking";
    this.#updatedAt = Date.now();
  }

  #end({ status, answer = "", error }: RowOf<"outcome">): void {
    this.#isWorking = false;
    this.#doing = line(error?.message ?? answer);
    this.failure = error && status !== "interrupted" ? line(error.message) : undefined;
    this.#updatedAt = Date.now();
  }
}
