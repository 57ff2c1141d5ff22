import { isJsonObject, textOf, type ToolCall } from "../protocol/messages.ts";
import type { ToolResult } from "../tools/tool.ts";

const STOP_AT = 3;
const ERROR_CHARS = 500;

/** JSON in which the order of keys makes no difference. */
function canonical(value: unknown): string {
  const sorted = (record: object) => Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify(value, (_, each) => (isJsonObject(each) ? sorted(each) : each));
}

/** Values can be secret, so a report names only their shape. */
function shapeOf(value: unknown): string {
  if (typeof value === "string") return `string(${value.length})`;
  if (Array.isArray(value)) return `array(${value.length})`;
  return value === null ? "null" : typeof value;
}

/** Notices a model that makes the same call again and again. */
export class LoopWatch {
  /** The latest call, how it went, and how often it has gone so in a row. */
  #streak: { key: string; count: number } | undefined;
  /** The calls before it, with how they went. */
  readonly #recent: string[] = [];
  #warning: string | undefined;
  /** Why the turn should stop, once it should. */
  verdict: string | undefined;

  note(call: ToolCall, { status, content }: ToolResult): void {
    const text = textOf(content);
    // A call that succeeds is a repeat only if it also gives the same.
    const key = canonical([call.name, call.input]) + (status === "ok" ? `\0${text}` : "");
    const count = this.#streak?.key === key ? this.#streak.count + 1 : 1;
    this.#streak = status === "aborted" ? undefined : { key, count };
    this.#warning = undefined;
    if (status === "aborted") return;
    if (count < 2) return this.#noteCycle(key);
    if (status === "ok") {
      // At the second, the fourth, the eighth and so on.
      if (Number.isInteger(Math.log2(count))) {
        this.#warning =
          `You have made the same ${call.name} call ${count} times in a row, with the same result. Do the next step, or give your answer. ${
            hintFor(call)
          }`.trim();
      }
      return;
    }
    const error = text.slice(0, ERROR_CHARS).toWellFormed();
    this.#warning =
      `The same ${call.name} call has failed ${count} times in a row:\n${error}\nDo not repeat it. Change the call, or find out why it fails, or say what stands in the way. ${
        hintFor(call)
      }`.trim();
    if (count < STOP_AT) return;
    const fields = Object.entries(call.input).map(([name, value]) => `${name}: ${shapeOf(value)}`).join(", ");
    this.verdict = `Stopped after ${count} identical failing calls of ${call.name} {${fields}}. The error: ${error}`;
  }

  /** Two or three calls that take turns get no further than one. */
  #noteCycle(key: string): void {
    const recent = this.#recent;
    if (recent.push(key) > 6) recent.shift();
    const repeats = (length: number) =>
      recent.length >= 2 * length
      && recent.slice(-length).every((each, index) => each === recent.at(index - 2 * length));
    if (!repeats(2) && !repeats(3)) return;
    recent.length = 0;
    this.#warning =
      "You are going round in circles: the same calls gave the same results. Try another way, or say what stands in the way.";
  }

  /** Words for the model, once for each repeat. */
  takeWarning(): string | undefined {
    const warning = this.#warning;
    this.#warning = undefined;
    return warning;
  }
}

/** A command or a fetch is most often repeated by a model that is waiting for something. */
function hintFor({ input }: ToolCall): string {
  const mayPoll = typeof (input.command ?? input.url) === "string";
  return mayPoll
    ? "If you are waiting for a server or a job, wait in one call: with the Wait tool, or a loop such as `until <check>; do sleep 1; done`."
    : "";
}
