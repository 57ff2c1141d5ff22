// The loop: call the model, settle its calls, and go on until something ends the turn.
import type { ToolCall } from "../protocol/messages.ts";
import { plain } from "../protocol/plain.ts";
import type { Stop } from "../protocol/rows.ts";
import type { Reply } from "../providers/model.ts";
import type { Settled } from "../tools/call.ts";
import { meantCall } from "../tools/intake/read-call.ts";
import type { Agent, Denial, Ending } from "./agent.ts";
import { AnswerReview } from "./answers/answer-review.ts";
import type { StructuredAnswer } from "./answers/structured.ts";
import { answerIn, freezePrefix, ModelChain } from "./call-model.ts";
import type { Denials } from "./denials.ts";
import { ending, INTERRUPTED, stoppedByHook } from "./endings.ts";
import { LoopWatch } from "./loop-watch.ts";
import type { Round } from "./round.ts";
import { takeStep } from "./step.ts";

/** How often a reply that hit the output cap is asked to go on. */
const CONTINUATIONS = 3;
/** How often a reply with nothing in it is asked for again. */
const SILENCES = 2;

export interface TurnOptions {
  /** Aborts with the turn's `Ending` as its reason. */
  signal: AbortSignal;
  maxSteps?: number;
  /** Records the inputs that join the turn between its steps, and says whether there were any. */
  steer?(): Promise<boolean>;
  /** Holds an answer back while more may come that bears on it, and says whether any has joined the turn. */
  linger?(): Promise<boolean>;
  /** Whether the agent closes after this turn, and stops its background work. */
  isLast?(): boolean;
  onDenial?(denial: Denial): void;
  structured?: StructuredAnswer;
}

/** How a call ends its turn, when the user's no or a hook says that it must. */
function endingAfter({ stop, hookStop }: Settled): Ending | undefined {
  if (stop) return INTERRUPTED;
  return hookStop === undefined ? undefined : stoppedByHook(hookStop);
}

export class Turn {
  steps = 0;
  readonly denials: Denials;
  readonly #loops = new LoopWatch();
  readonly #models: ModelChain;
  /** The pieces of an answer that the output cap split. */
  #pieces: string[] = [];
  readonly #review: AnswerReview;
  /** How many replies in a row had nothing in them. */
  #silences = 0;

  constructor(private readonly agent: Agent, private readonly options: TurnOptions) {
    this.denials = agent.denials;
    this.#models = new ModelChain(agent);
    this.#review = new AnswerReview(agent, options.signal, options.isLast ?? (() => true));
  }

  /** Runs on from the inputs that have been recorded. Rejects when the model cannot be had. */
  async run(): Promise<Ending> {
    const { signal, maxSteps = Infinity } = this.options;
    freezePrefix(this.agent);
    while (true) {
      if (signal.aborted) return signal.reason;
      const spent = this.agent.overBudget();
      if (spent) return ending("budget_limit", "budget_limit", spent);
      if (this.steps >= maxSteps) return await this.#lastWord(maxSteps);

      const { reply, calls, round } = await this.#step();
      const ended = calls.length > 0 ? await this.#settle(calls, round) : await this.#conclude(reply);
      round.release();
      if (signal.aborted) return signal.reason;
      if (ended) return ended;
      await this.agent.tellNews();
      await this.options.steer?.();
    }
  }

  async #step(forbidTools = false) {
    const step = await takeStep(this.agent, this.#models, this.options.signal, forbidTools);
    if (step.reply.stop) this.steps++;
    return step;
  }

  /** Records one result for each call, in order, even on an interrupt. */
  async #settle(calls: ToolCall[], round: Round): Promise<Ending | undefined> {
    const { transcript, attended } = this.agent;
    let stopped: Ending | undefined;
    this.#pieces = [];
    try {
      for (const [index, pending] of round.settle(calls).entries()) {
        const call = meantCall(calls[index]!);
        const result = await pending;
        const { status, content, details } = result;
        transcript.record({ type: "result", callId: call.id, tool: call.name, status, content, details });
        for (const denial of this.denials.note(call, result)) this.options.onDenial?.(denial);
        this.#loops.note(call, result);
        this.#review.note(call, result);
        stopped ??= endingAfter(result);
      }
    } catch (error) {
      round.end();
      throw error;
    }
    if (stopped) return stopped;
    this.#silences = 0;
    const structured = await this.#reviewStructured() ?? this.#structuredEnding();
    if (structured) return structured;
    if (this.#loops.verdict && !attended) return ending("loop_stopped", "loop_stopped", this.#loops.verdict);
    const warning = this.#loops.takeWarning();
    if (warning) transcript.tellModel(warning);
  }

  /** Decides what a reply without calls means. Nothing, when the model must go on. */
  async #conclude({ message, stop, refusal }: Reply): Promise<Ending | undefined> {
    const { transcript } = this.agent;
    const { structured, steer, linger, signal } = this.options;
    if (!stop || stop === "pause") return undefined;
    this.#pieces.push(answerIn(message));
    const answer = this.#pieces.join("");
    if (stop === "refusal") {
      const why = `The provider refused to answer${refusal ? `: ${plain(refusal)}` : ""}`;
      return { ...ending("refused", "model", why), stop, answer };
    }
    if (stop === "max_tokens") {
      const complaint =
        "The model kept reaching its output limit; ask for less at once, or raise MERCURY_MAX_OUTPUT_TOKENS";
      if (this.#pieces.length > CONTINUATIONS) return { ...ending("failed", "output_limit", complaint), stop, answer };
      return void transcript.tellModel("Your reply reached the output limit. Go on from exactly where it stopped.");
    }
    this.#pieces = [];
    if (!answer.trim()) return this.#afterSilence(stop);
    this.#silences = 0;
    if (await steer?.() || await linger?.() || signal.aborted) return undefined;
    const objection = await this.#review.byHooks(answer) ?? (structured ? undefined : await this.#review.byChecks());
    if (objection) {
      return "ending" in objection ? { ...objection.ending, answer } : void transcript.tellModel(objection.sendBack);
    }
    if (await steer?.()) return undefined;
    if (!structured) return this.#completed({ stop, answer });
    structured.faults.push("The model answered in words, without calling StructuredOutput");
    return this.#structuredEnding() ?? void transcript.tellModel("Give that answer by calling StructuredOutput.");
  }

  #afterSilence(stop: Stop): Ending | undefined {
    if (this.#silences++ < SILENCES) {
      return void this.agent.transcript.tellModel(
        "Your reply held no words and no call. Go on with the task, or give your answer.",
      );
    }
    const message = `The model gave ${this.#silences} empty replies in a row; try again, or with another model`;
    return { ...ending("failed", "server", message), stop };
  }

  /** Takes back a structured answer that came ahead of a report, or that a check objects to. */
  async #reviewStructured(): Promise<Ending | undefined> {
    const { structured, linger } = this.options;
    if (!structured?.given) return undefined;
    const objection = await linger?.() ? { sendBack: "That came after your answer." } : await this.#review.byChecks();
    if (!objection || "ending" in objection) return objection?.ending;
    structured.given = undefined;
    this.agent.transcript.tellModel(`${objection.sendBack} Call StructuredOutput again when you are done.`);
  }

  #structuredEnding(): Ending | undefined {
    const { given, isExhausted, faults } = this.options.structured ?? {};
    if (given) {
      return this.#completed({ stop: "end_turn", answer: JSON.stringify(given.value), structured: given.value });
    }
    if (isExhausted) {
      return ending("schema_unmet", "schema_unmet", `No answer fitted the schema: ${faults?.at(-1)}`, faults);
    }
  }

  #completed(answer: Omit<Ending, "status">): Ending {
    const { blocking, recovered } = this.denials;
    if (blocking.length > 0 && !this.agent.attended) {
      const remedy = blocking.every((ask) => ask.startsWith("AskUserQuestion:"))
        ? "Answer it in the next turn, with -c."
        : "Permit it with --allowed-tools or --mode.";
      return {
        ...answer,
        ...ending("blocked", "blocked", `Nobody answered for ${blocking.join(" ")} ${remedy}`, blocking),
      };
    }
    for (const ask of recovered) {
      this.agent.transcript.warn("unanswered", `The turn went on without an answer for ${ask}`);
    }
    return { status: "completed", ...answer };
  }

  /** At the limit on steps, one more call without tools says where the work stands. */
  async #lastWord(limit: number): Promise<Ending> {
    this.agent.transcript.tellModel("The limit on steps is reached. Call no tools: say what is done and what is left.");
    const { reply, calls, round } = await this.#step(true);
    round.end();
    if (calls.length > 0) await this.#settle(calls, round);
    if (this.options.signal.aborted) return this.options.signal.reason;
    const limited = ending(
      "turn_limit",
      "turn_limit",
      `The turn reached its limit of ${limit} steps; raise --max-turns`,
    );
    return { ...limited, stop: reply.stop, answer: answerIn(reply.message) };
  }
}
