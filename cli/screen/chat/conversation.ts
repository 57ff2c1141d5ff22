import { Speeches } from "../../../lib/client/speeches.ts";
import { traitsOf } from "../../../lib/features/tool-traits.ts";
import type { Row, RowOf, Status, Todo } from "../../../lib/protocol/rows.ts";
import { counted } from "../../../lib/protocol/words.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import {
  asideBlock,
  attachedBlock,
  diffBlock,
  headerBlock,
  noteBlock,
  noteInMarkdown,
  outputBlock,
  userBlock,
} from "./log/blocks.ts";
import { Exploration, isExploring } from "./log/exploration.ts";
import { wholeWords } from "./log/for-the-user.ts";
import { isHighlighterLoaded, loadHighlighter } from "./log/highlight.ts";
import { Log } from "./log/log.ts";
import { isPicturePath, pictureBlock } from "./log/picture.ts";
import { Answer, Reasoning, type Speech } from "./log/speech.ts";
import { ToolBlock } from "./log/tool-block.ts";
import { describeCall, meantCall } from "./log/tool-looks.ts";
import { TurnSummary } from "./log/turn-summary.ts";
import { TaskBook } from "./task-book.ts";

/** What is said of a turn that ends early and gives no reason of its own. */
const ENDINGS: Record<Exclude<Status, "completed">, string> = {
  interrupted: "Interrupted. Say what to do instead.",
  blocked: "Stopped: the work cannot go on without you.",
  refused: "The model declined to answer.",
  failed: "The turn failed.",
  turn_limit: "Stopped at the limit of steps.",
  budget_limit: "Stopped at the budget.",
  time_limit: "Stopped at the time limit.",
  schema_unmet: "The answer does not fit the schema.",
  loop_stopped: "Stopped: the same call kept failing.",
};

const SHELL_OUTPUT_LINES = 20;

/** A session's rows, folded into what the chat draws. */
export class Conversation {
  readonly log = new Log();
  todos: Todo[] = [];
  /** The user's prompts, oldest first. */
  prompts: { id: string; text: string; at: number }[] = [];
  lastAnswer: string | undefined;
  tasks = new TaskBook();
  readonly #calls = new Map<string, ToolBlock>();
  readonly #speeches = new Speeches((kind) => this.#startSpeech(kind));
  readonly #shownInputs = new Set<string>();
  #summary: TurnSummary;
  #isInTurn = false;

  constructor(private readonly place: Place, private readonly redraw: () => void) {
    this.log.add(headerBlock(place));
    this.#summary = new TurnSummary(place);
  }

  /** The tasks that run on, after the call that started them has returned. */
  get backgroundTasks(): RowOf<"task">[] {
    return this.tasks.running.filter(({ call_id = "" }) => !this.#calls.has(call_id));
  }

  get isEmpty(): boolean {
    return this.#shownInputs.size === 0;
  }

  /** A task in the words that it was started with. */
  taskNamed(id: string | undefined): string | undefined {
    return id && (this.tasks.get(id)?.description ?? id);
  }

  hasShown(inputId: string): boolean {
    return this.#shownInputs.has(inputId);
  }

  /** Forgets everything, ahead of a replay. */
  reset(): void {
    this.#speeches.close();
    for (const held of [this.log, this.#calls, this.#shownInputs]) held.clear();
    this.tasks = new TaskBook();
    this.#summary = new TurnSummary(this.place);
    [this.todos, this.prompts, this.lastAnswer] = [[], [], undefined];
    this.#isInTurn = false;
    this.log.add(headerBlock(this.place));
  }

  /** Shows what the user sent, unless it has been shown. */
  showInput(id: string, text: string, isShell: boolean): void {
    if (this.#shownInputs.has(id)) return;
    this.#shownInputs.add(id);
    this.log.add(userBlock(text, isShell));
  }

  /** Shows what a command printed without a turn of its own. */
  showOutput(name: string, argument: string, text: string): void {
    if (name === "btw") return this.log.add(noteInMarkdown(`By the way: ${argument}`, text));
    this.log.add(userBlock(`/${name} ${argument}`, false));
    this.#addOutput(`/${name}`, text);
  }

  /** Ends whatever is still open, when its end will never come. */
  closeOpenBlocks(): void {
    this.#speeches.close();
    for (const call of this.#calls.values()) call.result = { status: "aborted", output: "It did not finish." };
    this.#calls.clear();
    this.log.last?.seal?.();
  }

  /** For a turn whose outcome will never come. */
  cutTurnShort(): void {
    this.#isInTurn = false;
    this.closeOpenBlocks();
    this.log.add(asideBlock("This turn was cut short. Say what to do next."));
  }

  take(row: Row): void {
    if (row.type === "task") return this.#takeTask(row);
    if (row.type === "tool_result" && row.status === "ok" && row.details) this.#summary.count(row.details);
    if (row.parent_call_id) return this.#takeFromCrewmate(row, row.parent_call_id);
    this.#speeches.take(row);
    switch (row.type) {
      case "turn":
        if (row.state === "started" && this.#isInTurn) this.cutTurnShort();
        this.#isInTurn = true;
        return;
      case "input":
        return this.#takeInput(row);
      case "block_start":
        if (traitsOf(row.tool ?? "").kind === "edit") this.#loadGrammars();
        return;
      case "text":
        this.lastAnswer = row.text;
        return;
      case "retracted":
        if (!row.mended) this.log.add(asideBlock("That reply broke off and was discarded."));
        return;
      case "tool_call":
        return this.#takeCall(row);
      case "tool_update":
        return this.#calls.get(row.call_id)?.update(row);
      case "tool_result":
        return this.#takeResult(row);
      case "command_output":
        return row.check ? this.#takeCheck(row) : this.#takeOutput(row);
      case "notice":
        return this.log.add(noteBlock(row.text, row.level));
      case "compaction":
        return this.#takeCompaction(row);
      case "rate_limit":
        return this.#takeRateLimit(row);
      case "outcome":
        return this.#takeOutcome(row);
    }
  }

  #takeInput(row: RowOf<"input">): void {
    const { id, kind, text, attached, timestamp } = row;
    if (kind === "report" || kind === "outside-report") return this.log.add(this.tasks.reportBlock(row));
    if (kind === "prompt") this.prompts.push({ id, text, at: Date.parse(timestamp) });
    if (this.todos.every(({ status }) => status === "completed")) this.todos = [];
    this.showInput(id, text, kind === "shell");
    if (attached) this.log.add(attachedBlock(attached));
  }

  #takeCall(row: RowOf<"tool_call">): void {
    const { tool, input } = meantCall(row);
    const call = new ToolBlock(tool, input, this.place);
    this.#calls.set(row.call_id, call);
    if (!isExploring(tool, input)) return this.log.add(call);
    if (!this.#exploration) this.log.add(new Exploration());
    this.#exploration!.addCall(call);
  }

  /** The run of reads and searches that the log ends with, while it can take more. */
  get #exploration(): Exploration | undefined {
    const { last } = this.log;
    return last instanceof Exploration && last.isOpen ? last : undefined;
  }

  #loadGrammars(): void {
    if (!isHighlighterLoaded()) loadHighlighter().then(this.redraw);
  }

  /** The command of /until reads like a call, under a name that says whose it is. */
  #takeCheck({ command, text, exit_code, check }: RowOf<"command_output">): void {
    const block = new ToolBlock("Bash", { command }, this.place, `Check ${check}:`);
    block.result = { status: check === "passed" ? "ok" : "error", output: text, details: { exit_code } };
    this.log.add(block);
  }

  #takeOutput({ command, text, exit_code }: RowOf<"command_output">): void {
    if (exit_code !== undefined) return this.log.add(outputBlock(wholeWords(text, false), SHELL_OUTPUT_LINES));
    // A command that only prints is nothing to rewind to.
    if (command && this.prompts.at(-1)?.text.startsWith(command)) this.prompts.pop();
    this.#addOutput(command, text);
  }

  #addOutput(command: string | undefined, text: string): void {
    if (command === "/diff") this.#loadGrammars();
    this.log.add(command === "/diff" ? diffBlock(text) : outputBlock(text, Infinity));
  }

  #startSpeech(kind: "text" | "reasoning"): Speech {
    const speech = kind === "text" ? new Answer(this.log, this.redraw) : new Reasoning();
    if (kind === "reasoning" && this.#exploration) this.#exploration.addThought(speech);
    else this.log.add(speech);
    return speech;
  }

  #takeResult({ call_id, status, output, details }: RowOf<"tool_result">): void {
    const call = this.#calls.get(call_id);
    this.#calls.delete(call_id);
    this.todos = details?.todos ?? this.todos;
    if (!call) return;
    call.result = { status, output, details };
    call.goesOn = this.tasks.running.some((task) => task.call_id === call_id);
    if (details?.diff) this.#loadGrammars();
    const picture = call.tool === "Read" && !this.place.env.NO_COLOR && details?.paths?.find(isPicturePath);
    if (picture && !isExploring(call.tool, call.input)) {
      this.log.insert(pictureBlock(picture, this.place, this.redraw), call, "after");
    }
  }

  #takeFromCrewmate(row: Row, parentCallId: string): void {
    this.tasks.takeFromCrewmate(row);
    if (row.type !== "tool_call") return;
    const { tool, input } = meantCall(row);
    const { label, subject } = describeCall(tool, input, this.place);
    this.#calls.get(parentCallId)?.steps.push(`${label} ${subject}`);
  }

  #takeTask(row: RowOf<"task">): void {
    const task = this.tasks.take(row);
    if (row.state !== "ended") return;
    const willReport = task.status !== "stopped" && /^(agent|shell)$/.test(task.task_type ?? "");
    if (willReport || this.#calls.has(task.call_id ?? "")) return;
    const calls = task.usage ? ` after ${counted(task.usage.tool_uses, "call")}` : "";
    this.log.add(asideBlock(`${task.description ?? task.task_id}: ${task.status ?? "ended"}${calls}`));
  }

  #takeCompaction({ state, exit, trigger, reason }: RowOf<"compaction">): void {
    // A compaction that the user asked for is reported by its command.
    if (state !== "ended" || trigger === "manual") return;
    if (exit === "landed") this.log.add(asideBlock("The conversation was compacted to make room."));
    if (exit === "failed") this.log.add(noteBlock(`Cannot compact the conversation: ${reason}`, "warning"));
  }

  #takeRateLimit({ status, threshold_crossed, window = "usage", utilization }: RowOf<"rate_limit">): void {
    if (status !== "warning" || !threshold_crossed) return;
    const share = utilization === undefined ? "most" : `${Math.round(utilization * 100)}%`;
    this.log.add(noteBlock(`You have used ${share} of your ${window} limit; see /usage`, "warning"));
  }

  #takeOutcome(outcome: RowOf<"outcome">): void {
    const { status, error, steps } = outcome;
    this.#isInTurn = false;
    this.closeOpenBlocks();
    if (steps > 0) this.log.add(this.#summary.close(outcome));
    if (status === "interrupted") this.log.add(asideBlock(ENDINGS.interrupted));
    else if (status !== "completed") this.log.add(noteBlock(error?.message ?? ENDINGS[status], "error"));
    if (error?.class === "auth") this.log.add(noteBlock("/logins signs you in again, here."));
  }
}
