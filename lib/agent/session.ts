import type { InputRow } from "../protocol/inputs.ts";
import type { Mode } from "../protocol/modes.ts";
import type { Task } from "../tools/task.ts";
import type { Agent, Ending } from "./agent.ts";
import { structuredAnswer } from "./answers/answer-format.ts";
import { announce, driveTurn } from "./drive-turn.ts";
import { INTERRUPTED } from "./endings.ts";
import { queuedOf } from "./inputs/inputs.ts";
import { Intake, keepReports } from "./inputs/intake.ts";
import type { Queued } from "./inputs/queue.ts";
import { Turn } from "./turn.ts";

/** The engine behind every door: it takes input rows, runs turns for them, and shows rows through its transcript. */
export class Session {
  readonly openedAt = performance.now();
  readonly #crew: CrewWatch;
  #draining: Promise<void> | undefined;
  #turn: { id: string; controller: AbortController } | undefined;
  #isStopped = false;
  #isInputClosed = false;
  #hasLastTurnFailed = false;

  constructor(readonly agent: Agent) {
    this.#crew = new CrewWatch(agent.tasks);
    agent.queue.onArrival(() => {
      this.#draining ??= this.#drain();
      this.#crew.nudge();
    });
    agent.hooks?.opened?.();
  }

  /** The running turn's id. */
  get turnId(): string | undefined {
    return this.#turn?.id;
  }

  /** Queues an input, unless its id has been seen. Rejects with a `MercuryError` when it cannot be taken. */
  async add(row: InputRow): Promise<boolean> {
    const { tasks, queue } = this.agent;
    if (row.type === "note") {
      const { id = crypto.randomUUID(), to, content } = row;
      if (queue.hasSeen(id)) return false;
      const reader = tasks.get(to)
        ?? [...tasks.values()].find(({ name, status, send }) => send && name === to && status === "running");
      if (reader?.send?.(content)) {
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
    announce(this.agent);
    this.agent.guard.setMode(mode);
    this.agent.followMode();
  }

  /** Ends the turn and all that the session started, and lets go of the journal. */
  async close(): Promise<void> {
    const { settings, transcript } = this.agent;
    this.stop();
    await Promise.allSettled([this.#draining, this.#crew.stopAll(), this.agent.turnGate.opened()]);
    await this.agent.close();
    for (const text of transcript.takeHeldNotices()) settings.warn(text);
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
    const { agent } = this;
    const { schema, maxSteps } = agent.launch;
    const { id, controller: { signal } } = this.#turn = { id: crypto.randomUUID(), controller: new AbortController() };
    const structured = input.structured ?? (schema && await structuredAnswer(schema));
    const intake = new Intake(agent, id, signal);
    const outcome = await driveTurn(agent, {
      turnId: id,
      inputIds: [input.id],
      signal,
      structured,
      maxSteps,
      steer: () => intake.steer(),
      linger: () => this.#awaitReports(intake, id, signal),
      isLast: () => this.#isInputClosed && !agent.queue.waiting.some(({ priority }) => priority),
      work: (turn) => this.#work(intake, input, turn),
    });
    this.#turn = undefined;
    await Promise.allSettled([agent.hooks, ...agent.features].map(async (part) => await part?.afterTurn?.(outcome)));
  }

  async #work(intake: Intake, input: Queued, turn: Turn): Promise<Ending> {
    let ended: Ending | undefined;
    try {
      return ended = await intake.answer(input, turn);
    } finally {
      this.#hasLastTurnFailed = ended?.status !== "completed";
      // Ahead of the outcome, which is the last row and counts all that the crew spent.
      if (this.#isWindingUp) await this.#crew.stopAll();
      this.agent.followMode();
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

/** Lets a session wait for its crewmates. Each one's report arrives as an input, and every input wakes the wait. */
class CrewWatch {
  readonly #listeners: (() => void)[] = [];

  constructor(private readonly tasks: ReadonlyMap<string, Task>) {}

  get running(): Task[] {
    return [...this.tasks.values()].filter(({ kind, status }) => kind === "agent" && status === "running");
  }

  /** Resolves at the next `nudge`. */
  news(): Promise<void> {
    return new Promise((resolve) => this.#listeners.push(resolve));
  }

  /** An input has arrived, or the turn was interrupted. */
  nudge(): void {
    for (const listener of this.#listeners.splice(0)) listener();
  }

  async stopAll(): Promise<void> {
    await Promise.allSettled(this.running.map((task) => task.stop()));
  }
}
