import type { JsonObject } from "../../protocol/messages.ts";
import { foldRuns } from "../../tools/shell/fold-runs.ts";
import { type CallContext, fail, ok, type ToolResult } from "../../tools/tool.ts";
import { patternOf } from "../background/pattern.ts";
import type { TerminalInput } from "./input.ts";
import { ENTER, ESCAPE, isText, piecesOf } from "./keys.ts";
import type { Reader } from "./reader.ts";
import type { RunningTerminal } from "./running-terminal.ts";

/** How long a program must print nothing before it counts as waiting. */
const QUIET_MS = { atPrompt: 5, afterKey: 10, afterEscape: 60, betweenLines: 200, atEnd: 400, atStart: 5000 };
/** A spinner is never quiet. */
const RESTLESS_MS = 5000;
const PROMPT = /[$#%>:?)\]›❯] $/;
const STOPPED = "This terminal is in the sandbox, which seems to have stopped a write. Run that line with Bash";

/** One call's dealings with a terminal: it types, waits, and says what the screen shows. */
export class Exchange {
  readonly #deadline: number;
  readonly #pieces: string[];
  /** How often the program had printed when the last key was pressed. */
  #writesBefore = 0;

  constructor(
    private readonly terminal: RunningTerminal,
    private readonly input: TerminalInput,
    private readonly context: CallContext,
  ) {
    this.#deadline = performance.now() + input.timeout;
    this.#pieces = piecesOf(input.keys ?? "");
  }

  /** `judgedFor` is the reader that the keys were allowed for, and `isFresh` whether that has only just been seen. */
  async run(judgedFor: Reader | undefined, isFresh: boolean): Promise<ToolResult> {
    const { terminal, input } = this;
    if (input.command !== undefined) {
      await terminal.stirs(Math.min(input.timeout, QUIET_MS.atStart), this.context.signal);
      if (judgedFor) await this.#settle(QUIET_MS.atEnd);
    }
    const stop = judgedFor && await this.#type(judgedFor, isFresh);
    if (typeof stop === "object") return { ...stop, content: [...stop.content, ...this.#result().content] };
    if (stop) return this.#result(stop);
    if (input.wait_for) return this.#result(await this.#awaitPattern(input.wait_for));
    await this.#settle(QUIET_MS.atEnd);
    return this.#result();
  }

  get #isRunning(): boolean {
    return this.terminal.task.status === "running";
  }

  /** Keys go one at a time, since a wizard drops the answers that come ahead of their questions. */
  async #type(judgedFor: Reader, isFresh: boolean): Promise<ToolResult | string | undefined> {
    const { terminal, context } = this;
    const pieces = this.#pieces;
    let reader = judgedFor;
    for (const [at, piece] of pieces.entries()) {
      if (!this.#isRunning) return "It ended before all the keys were sent";
      if (at === 0 ? !isFresh : this.#mayChangeReader(at)) {
        reader = await terminal.reader();
        // A shell's lines were judged together, with any cd among them.
        const isCovered = reader.kind === judgedFor.kind
          ? reader.folder === judgedFor.folder || (at > 0 && reader.kind === "shell")
          : judgedFor.kind === "shell" && reader.kind === "program" && at > 0;
        const refusal = !isCovered && await this.#permit(pieces.slice(at), judgedFor = reader);
        if (refusal) return refusal;
      }
      this.#writesBefore = terminal.writes;
      terminal.press(piece, reader);
      if (at === pieces.length - 1) break;
      if (piece === ENTER && !terminal.screen.isFullScreen) await this.#settle(QUIET_MS.betweenLines);
      else if (piece === ESCAPE) await this.#settle(QUIET_MS.afterEscape);
      else await terminal.stirs(QUIET_MS.afterKey, context.signal);
    }
  }

  /** Enter and control keys start and end programs. Asking the system after every key would take too long. */
  #mayChangeReader(at: number): boolean {
    const last = this.#pieces[at - 1]!;
    return last.length === 1 && !isText(last);
  }

  async #permit(pieces: string[], reader: Reader): Promise<ToolResult | undefined> {
    const keys = pieces.map((piece) => (piece === ENTER ? "<Enter>" : piece)).join("");
    const asked: JsonObject = { id: this.input.id, keys };
    const step = await this.context.permitStep(asked, await this.terminal.keyboard.effects(pieces, reader));
    if ("status" in step) return step;
    return step.input.keys === keys ? undefined : fail(`The user wants other keys sent: ${step.input.keys}`);
  }

  /** Waits until the program shows a prompt, or has been quiet for so long. */
  async #settle(quietMs: number): Promise<void> {
    const { terminal, context } = this;
    const deadline = Math.min(Math.max(this.#deadline, performance.now() + quietMs), performance.now() + RESTLESS_MS);
    while (this.#isRunning && performance.now() < deadline) {
      const isAtPrompt = terminal.writes > this.#writesBefore && PROMPT.test(terminal.screen.prompt);
      if (!await terminal.stirs(isAtPrompt ? QUIET_MS.atPrompt : quietMs, context.signal)) return;
    }
  }

  async #awaitPattern(pattern: string): Promise<string | undefined> {
    const { terminal, context } = this;
    const matches = patternOf(pattern);
    const typed = this.#pieces.filter((piece, at) => isText(piece) && this.#pieces[at + 1] === ENTER);
    const isThere = () => {
      if (this.#pieces.length === 0) return [terminal.screen.text(true), terminal.screen.prompt].some(matches);
      // The echo of `sleep 9; echo done` is not the "done" that is waited for.
      const answer = typed.reduce((text, echo) => withoutEcho(text, echo), terminal.screen.changes());
      return matches(answer) || matches(answer.replace(/ +$/gm, ""));
    };
    while (!isThere()) {
      const left = this.#deadline - performance.now();
      if (!this.#isRunning) return `${pattern} did not appear`;
      if (left <= 0) return `${pattern} did not appear in ${this.input.timeout} ms`;
      await terminal.stirs(Math.min(left, 1000), context.signal);
    }
    // What was drawn with it, such as the next prompt, often comes in a write of its own.
    if (this.#isRunning) await terminal.stirs(QUIET_MS.atPrompt, context.signal);
  }

  #result(note?: string): ToolResult {
    const { screen, task, confinement } = this.terminal;
    // A call that is confined itself is told by the sandbox.
    const wasStopped = !this.context.confinement && confinement?.explain(screen.changes());
    const text = foldRuns(`${screen.text(true)}\n`).trimEnd();
    task.output?.markRead();
    const standing = this.#isRunning
      ? ["Still running", ...screen.marks()]
      : [(task.ending ?? "Stopped").replace(/^Exit/, "Ended: Exit")];
    const footer = [note, wasStopped && STOPPED, ...standing].filter(Boolean).join(". ");
    return (task.status === "failed" ? fail : ok)(`${text || "[The screen is blank]"}\n[${footer}]`);
  }
}

/** An echo ends a line, where an answer that only holds the same letters need not. The last line may hold just its start. */
function withoutEcho(text: string, typed: string): string {
  const lines = text.split("\n");
  const echo = typed.trimEnd();
  const at = lines.findIndex((line) => line.trimEnd().endsWith(echo));
  if (at >= 0) return lines.with(at, lines[at]!.slice(0, lines[at]!.lastIndexOf(echo))).join("\n");
  const last = lines.at(-1)!;
  const start = last.indexOf(echo.slice(0, 3));
  return start >= 0 && echo.startsWith(last.slice(start)) ? lines.with(-1, last.slice(0, start)).join("\n") : text;
}
