// The relay between one session's runner and the window that shows it.
import { errorOfExit } from "../../client/errors.ts";
import type { Ask } from "../../protocol/asks.ts";
import type { SessionLaunch } from "../../protocol/daemon.ts";
import type { Facts } from "../../protocol/facts.ts";
import type { Elicitation } from "../../protocol/methods/mcp.ts";
import { type IncomingRequest, Peer } from "../../protocol/peer.ts";
import type { Row } from "../../protocol/rows.ts";
import { type Applied, type ParamsOf, PROTOCOL, type ResultOf } from "../../protocol/runner.ts";
import { VERSION } from "../../protocol/version.ts";
import { forever } from "../../protocol/waiting.ts";
import { Activity, needOf } from "./activity.ts";
import type { Connection } from "./connection.ts";
import { Questions } from "./questions.ts";
import type { RunnerRequest, Runners } from "./runners.ts";
import { RunnerLost, type SessionRunner } from "./shared-runner.ts";

/** How long a runner has to end in good order. */
const PARK_PATIENCE_MS = 15_000;

/** Work outside any turn that must not be cut short. */
const REWINDS = ["session/rewind", "session/file_restore"];

const INITIALIZE: ParamsOf<"initialize"> = {
  protocol: PROTOCOL,
  host: { name: "mercury-daemon", version: VERSION },
  capabilities: { holds_asks: true, elicitation: true, partial_rows: true },
  attended: true,
};

export interface SessionEvents {
  /** Its row on the board may differ. */
  changed(): void;
  /** It may have become idle. */
  settled(): void;
}

export class HostedSession {
  readonly id: string;
  readonly activity: Activity;
  readonly launch: SessionLaunch;
  /** Resolves once the session is open, and rejects with the reason when it cannot be. */
  readonly ready: Promise<void>;
  /** Resolves, to what its exit would mean had nobody asked for it, once all its rows have been passed on. */
  readonly ended: Promise<Error>;
  /** The window that opened it last. */
  window: Connection | undefined;
  pid = 0;
  isEnding = false;
  readonly #child: SessionRunner;
  readonly #runner: Peer;
  #screen: Connection | undefined;
  readonly #questions = new Questions();
  /** The screens' changes that are not yet applied, oldest first. The runner knows them by other ids. */
  #changes: { method: string; id: number }[] = [];
  /** Rows up to this number are of a replay. */
  #replayedSeq = 0;
  #rewinds = 0;
  #isToldToEnd = false;
  #isOpen = false;

  constructor(request: RunnerRequest, runners: Runners, private readonly events: SessionEvents) {
    const { id, cwd, options } = request;
    this.id = id;
    this.launch = { cwd, options };
    this.activity = new Activity(id, cwd);
    this.#child = runners.start(request, (text) => this.window?.tell("session/warning", { text: text.trimEnd() }));
    this.#runner = new Peer(this.#child, {
      request: (method, params, request) => this.#put(method, params, request),
      notification: (method, params) => this.#pass(method, params),
    });
    this.ended = this.#listen();
    this.ready = this.#initialize();
  }

  /** Whether it was being opened or had a turn under way, and so may have brought its process down. */
  get isActive(): boolean {
    return !this.#isOpen || this.activity.row.state === "working";
  }

  /** Makes this the connection that gets the rows and asks. */
  show(screen: Connection): void {
    this.#screen = screen;
    this.activity.failure = undefined;
    this.events.changed();
    screen.closed.then(() => this.#screen === screen && (this.#screen = undefined));
  }

  /** Puts a screen's request to the runner. It is carried out even if the screen dies meanwhile. */
  async forward(
    screen: Connection,
    method: string,
    params: unknown,
    { id, signal }: IncomingRequest,
  ): Promise<unknown> {
    const result = this.#runner.request(method, params, signal).catch(async (error) => {
      // The window must hear that its session is lost, and not that a request failed, so that it sends it again.
      if (error instanceof RunnerLost) await screen.closed;
      throw error;
    });
    if (method.startsWith("session/set_")) this.#followChange({ method, id }, result);
    if (REWINDS.includes(method)) this.#followRewind(result);
    if (method !== "session/attach") return await result;
    await screen.whileReplaying(result);
    this.#questions.putAgain(screen);
    return await result;
  }

  notify(method: string, params?: unknown): void {
    this.#runner.notify(method, params);
  }

  async stop(): Promise<void> {
    await this.#runner.request("turn/interrupt", { hard: true });
  }

  /** Whether it has a turn, an input, a crewmate or a rewind to see through. A server that it left running does not count. */
  async isBusy(): Promise<boolean> {
    if (!this.#isOpen || this.#rewinds > 0) return true;
    const facts = await this.#refresh().catch(() => undefined);
    if (!facts) return false;
    const hasCrew = facts.work.some(({ kind, status }) => kind === "agent" && status === "running");
    return facts.turn_id !== undefined || facts.queue.length > 0 || hasCrew;
  }

  /** Ends the runner in good order, which marks its journal closed. */
  park(): Promise<void> {
    return this.#end(() => this.#child.park());
  }

  /** Parks it, after the model has written a handoff note for the work done. A `park` cuts the note short. */
  async leave(): Promise<void> {
    if (this.isEnding) return;
    this.isEnding = true;
    this.events.changed();
    if (this.activity.hasWorked) await this.#runner.request("session/leave", {}).catch(() => {});
    await this.park();
  }

  /** Ends the runner as the daemon's death would, so that the session comes back just as it is. */
  abandon(): Promise<void> {
    return this.#end(() => this.#child.abandon());
  }

  async #end(ask: () => void): Promise<void> {
    if (!this.#isToldToEnd) ask();
    this.#isToldToEnd = this.isEnding = true;
    const timer = setTimeout(() => this.#child.kill(), PARK_PATIENCE_MS);
    await this.ended;
    clearTimeout(timer);
  }

  async #initialize(): Promise<void> {
    try {
      const { runner } = await this.#runner.request("initialize", INITIALIZE) as ResultOf<"initialize">;
      this.pid = runner.pid;
      await this.#refresh();
      this.#isOpen = true;
      this.events.settled();
    } catch (error) {
      await (error instanceof RunnerLost ? this.ended : this.park());
      throw error;
    }
  }

  async #listen(): Promise<Error> {
    await this.#runner.listen().catch(() => this.#child.kill());
    const reason = await this.#child.exit.then(errorOfExit, (error: Error) => error);
    this.#runner.end(reason);
    return reason;
  }

  async #followChange(change: { method: string; id: number }, result: Promise<unknown>): Promise<void> {
    this.#changes.push(change);
    const { at } = await result.catch(() => ({})) as { at?: string };
    if (at !== "turn_end") this.#changes = this.#changes.filter((other) => other !== change);
    await this.#refresh().catch(() => {});
  }

  async #followRewind(result: Promise<unknown>): Promise<void> {
    this.#rewinds++;
    await result.catch(() => {});
    this.#rewinds--;
    this.events.settled();
  }

  async #refresh(): Promise<Facts> {
    const facts = await this.#runner.request("session/facts", {}) as Facts;
    const { title, permission_mode: mode, model, workspace } = facts;
    Object.assign(this.activity, { title, mode, model: model.effective, cwd: workspace.cwd });
    this.events.changed();
    return facts;
  }

  /** An ask that no screen answers waits until the runner withdraws it, as it does to put it to the next screen. */
  async #put(method: string, params: unknown, { signal }: IncomingRequest): Promise<unknown> {
    const isQuestion = method === "elicitation/request";
    const done = this.activity.need(isQuestion ? `Answer ${(params as Elicitation).server}` : needOf(params as Ask));
    this.events.changed();
    try {
      if (isQuestion) return await this.#questions.put(params, this.#screen, signal);
      return await (this.#screen?.peer.request(method, params, signal) ?? forever(signal));
    } finally {
      done();
      this.events.changed();
    }
  }

  #pass(method: string, params: unknown): void {
    this.#screen?.peer.notify(method, method === "session/applied" ? this.#asAsked(params as Applied) : params);
    if (method === "session/replaying") this.#replayedSeq = (params as { seq: number }).seq;
    if (method === "row" && (params as Row).seq > this.#replayedSeq) this.#follow(params as Row);
  }

  /** Gives it the id that the screen's own request had. */
  #asAsked(applied: Applied): Applied {
    const change = this.#changes.find(({ method }) => method === `session/${applied.verb}`);
    this.#changes = this.#changes.filter((other) => other !== change);
    this.#refresh().catch(() => {});
    return { ...applied, request_id: change?.id ?? applied.request_id };
  }

  #follow(row: Row): void {
    if (this.activity.see(row)) this.events.changed();
    if (row.type === "outcome") this.#refresh().catch(() => {});
    if (row.type === "outcome" || (row.type === "task" && row.state === "ended")) this.events.settled();
  }
}
