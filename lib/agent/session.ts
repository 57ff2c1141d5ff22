import { DAMAGED } from "../journal/transcript.ts";
import type { InputRow } from "../protocol/inputs.ts";
import { type JsonObject } from "../protocol/messages.ts";
import type { Mode } from "../protocol/modes.ts";
import type { Agent, Ending } from "./agent.ts";
import { AnswerFormat, structuredAnswer } from "./answer-format.ts";
import type { Asks } from "./asks.ts";
import { budgetWatch } from "./budget.ts";
import { CrewWatch } from "./crew-watch.ts";
import { bracketTurn } from "./drive-turn.ts";
import type { Feature } from "./feature.ts";
import { queuedOf } from "./inputs.ts";
import { Intake, keepReports } from "./intake.ts";
import type { Queued } from "./queue.ts";
import { sessionRow } from "./session-row.ts";
import { INTERRUPTED, Turn } from "./turn.ts";

export interface SessionLimits {
  /** Model calls in a turn. */
  maxSteps?: number;
  /** Dollars for this launch. */
  budgetUsd?: number;
  /** What each answer must fit, unless its prompt says otherwise. */
  schema?: JsonObject;
}

/** The engine behind every door: it takes input rows, runs turns for them, and shows rows through its transcript. */
export class Session {
  readonly openedAt = performance.now();
  readonly #format: AnswerFormat;
  readonly #crew: CrewWatch;
  readonly #atTurnEnd: (() => void)[] = [];
  #draining: Promise<void> | undefined;
  #turn: { id: string; controller: AbortController } | undefined;
  #isAnnounced = false;
  #isStopped = false;
  #isInputClosed = false;
  #hasLastTurnFailed = false;

  /** `asks` is absent when there is nobody to ask. */
  constructor(readonly agent: Agent, private readonly limits: SessionLimits, readonly asks?: Asks) {
    this.#format = new AnswerFormat(agent.transcript);
    this.#crew = new CrewWatch(agent.tasks);
    // An ask's answer, a tool or a saved setting can each change the mode, and these are the moments after them.
    const follow = () => this.followGuard();
    const aroundCall: Feature["aroundCall"] = (_call, run) => {
      follow();
      return run();
    };
    agent.features.push(this.#format, { beforeStep: follow, aroundCall, forCrewmate: () => ({ aroundCall }) });
    agent.overBudget = budgetWatch(agent.transcript, limits.budgetUsd);
    agent.announce = () => this.announce();
    agent.queue.wake = () => {
      this.#draining ??= this.#drain();
      this.#crew.nudge();
    };
  }

  /** The running turn's id. */
  get turnId(): string | undefined {
    return this.#turn?.id;
  }

  /** Queues an input, unless its id has been seen. Rejects with a `MercuryError` when it cannot be taken. */
  async add(row: InputRow): Promise<boolean> {
    const { features, queue } = this.agent;
    if (row.type === "note") {
      const { id = crypto.randomUUID(), to, content } = row;
      if (queue.hasSeen(id)) return false;
      if (features.some((feature) => feature.takeNote?.(to, content))) {
        queue.markSeen(id);
        return true;
      }
    }
    return queue.add(await queuedOf(row));
  }

  /** Resolves once every input has had its turn. */
  async idle(): Promise<void> {
    while (this.#draining) await this.#draining;
  }

  /** No more input will come. Resolves once every input has had its turn, and every crewmate's report too. */
  async finish(): Promise<void> {
    this.#isInputClosed = true;
    await this.idle();
    while (!this.#isWindingUp && this.#crew.running.length > 0) {
      await this.#crew.news();
      await this.idle();
    }
  }

  /** Ends the running turn, and says whether there was one. What is queued goes on. */
  interrupt(why: Ending = INTERRUPTED): boolean {
    this.#turn?.controller.abort(why);
    this.#crew.nudge();
    return this.#turn !== undefined;
  }

  /** As `interrupt`, and no other turn starts. */
  stop(why?: Ending): boolean {
    this.#isStopped = true;
    return this.interrupt(why);
  }

  /** Takes effect at once, in mid-turn too. Throws a `MercuryError` when the mode is not available. */
  setMode(mode: Mode): void {
    this.announce();
    this.agent.guard.setMode(mode);
    this.followGuard();
  }

  /** Records and shows a change of mode, however it came about, and lets go of the asks that need no answer now. */
  followGuard(): void {
    const { guard: { mode }, transcript } = this.agent;
    if (mode !== transcript.history.choices.mode) {
      transcript.record({ type: "choices", mode });
      transcript.showUser({ type: "mode", mode });
    }
    this.asks?.review();
  }

  /** Makes a change that no turn may see half of: now if none is running, and otherwise when it ends. */
  betweenTurns(change: (at: "now" | "turn_end") => void): "now" | "turn_end" {
    if (this.#turn) this.#atTurnEnd.push(() => change("turn_end"));
    else change("now");
    return this.#turn ? "turn_end" : "now";
  }

  /** Shows the `session` row, if it has not been shown. It goes ahead of every other. */
  announce(): void {
    const { transcript } = this.agent;
    if (this.#isAnnounced) return;
    this.#isAnnounced = true;
    transcript.showUser(sessionRow(this.agent));
    if (transcript.skipped === 0) return;
    transcript.warn(DAMAGED, `Skipped ${transcript.skipped} damaged line(s) in "${transcript.journal.file}"`);
  }

  /** Ends the turn and all that the session started, and lets go of the journal. */
  async close(): Promise<void> {
    const { toolEnv, features, transcript } = this.agent;
    this.stop();
    await Promise.allSettled([this.#draining, this.#crew.stopAll()]);
    await Promise.allSettled([toolEnv.close(), ...features.map(async (feature) => await feature.close?.())]);
    try {
      keepReports(this.agent);
    } finally {
      transcript.close();
    }
  }

  /** The run ends with a turn that did not complete: its crew is stopped, and reports start no further turn. */
  get #isWindingUp(): boolean {
    return this.#isStopped || (this.#isInputClosed && this.#hasLastTurnFailed);
  }

  async #drain(): Promise<void> {
    try {
      await null; // A feature may queue an input from inside another's work, and no turn starts in the midst of that.
      while (!this.#isStopped) {
        if (this.#isWindingUp && this.agent.queue.waiting.every(({ kind }) => kind.endsWith("report"))) return;
        const input = this.agent.queue.next();
        if (!input) return;
        await this.#take(input);
      }
    } finally {
      this.#draining = undefined;
    }
  }

  async #take(input: Queued): Promise<void> {
    const { schema, maxSteps } = this.limits;
    const { id, controller: { signal } } = this.#turn = { id: crypto.randomUUID(), controller: new AbortController() };
    const structured = input.structured ?? (schema && await structuredAnswer(schema));
    const intake = new Intake(this.agent, id, signal);
    const turn = new Turn(this.agent, {
      signal,
      structured,
      maxSteps: maxSteps ?? this.agent.definition?.maxTurns,
      steer: () => intake.steer(),
      linger: () => this.#awaitReports(intake, id, signal),
    });
    this.#format.demand(structured);
    const bracket = { turnId: id, inputIds: [input.id], turn, signal };
    const outcome = await bracketTurn(this.agent, bracket, () => this.#work(intake, input, turn));
    this.#turn = undefined;
    for (const change of this.#atTurnEnd.splice(0)) change();
    await Promise.allSettled(this.agent.features.map(async (feature) => await feature.afterTurn?.(outcome)));
  }

  async #work(intake: Intake, input: Queued, turn: Turn): Promise<Ending> {
    let ended: Ending | undefined;
    try {
      return ended = await intake.answer(input, turn);
    } finally {
      this.#hasLastTurnFailed = ended?.status !== "completed";
      // Ahead of the outcome, which is the last row and counts all that the crew spent.
      if (this.#isWindingUp) await this.#crew.stopAll();
      this.followGuard();
    }
  }

  /** Once the input has closed, the turn waits for background crewmates. Says whether anything joined it. */
  async #awaitReports(intake: Intake, turnId: string, signal: AbortSignal): Promise<boolean> {
    while (this.#isInputClosed && !signal.aborted) {
      const news = this.#crew.news();
      const agents = this.#crew.running.length;
      if (await intake.steer()) return true;
      if (agents === 0) break;
      this.agent.transcript.showUser({ type: "turn", state: "waiting", turn_id: turnId, agents });
      await news;
    }
    return false;
  }
}
