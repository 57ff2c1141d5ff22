// The hooks of a session: what its agents share, and the events that only the main agent has.
import type { HookHost, Hooks, Intervention } from "../../agent/hooks.ts";
import type { Ask } from "../../protocol/asks.ts";
import { textPart } from "../../protocol/messages.ts";
import { onceEach } from "../../protocol/once-each.ts";
import type { BodyOf } from "../../protocol/rows.ts";
import { untilAborted } from "../../protocol/waiting.ts";
import type { Settings } from "../../settings/settings.ts";
import { secretsIn } from "../../tools/secrets.ts";
import type { Contribution } from "../extensions/contribution.ts";
import { agentHooks, type SessionMoments } from "./agent-hooks.ts";
import { Dispatcher, PARTING_MS } from "./dispatcher.ts";
import { FileWatch } from "./file-watch.ts";
import { type Hook, listHooks } from "./list-hooks.ts";
import { type SessionState, stateAfter } from "./session-state.ts";

const DETAIL_LENGTH = 200;

export function sessionHooks(agent: HookHost, extensions: Contribution[]): Hooks {
  return new SessionHooks(agent, extensions).forMainAgent();
}

class SessionHooks implements SessionMoments {
  readonly spent = new Set<string>();
  readonly #end = new AbortController();
  readonly ended = this.#end.signal;
  readonly #background = new Set<Promise<unknown>>();
  readonly #warnOfFault = onceEach((text) => this.agent.settings.warn(`hooks: ${text}`));
  readonly #main: Dispatcher;
  readonly #files: FileWatch;
  #listed: { from: Settings["layers"]; hooks: Hook[] } | undefined;
  #started: Promise<void> | undefined;
  #hasTurnBegun = false;
  #turnId: string | undefined;
  #state: SessionState | "working" = "working";
  #linesEdited: number;

  constructor(
    private readonly agent: HookHost,
    private readonly extensions: Contribution[],
  ) {
    this.#main = new Dispatcher(agent, this);
    this.#files = new FileWatch(this.#main, () => this.hooks());
    this.#linesEdited = this.#countEdits();
    this.hooks();
  }

  forMainAgent(): Hooks {
    return {
      ...agentHooks(this.#main, this),
      opened: () => this.track(this.#startOnce()),
      beforeStep: () => this.#beforeStep(),
      beforePrompt: async ({ turnId, text, signal }) => {
        this.#turnId = turnId;
        await this.ready(signal);
        this.#main.tellNews();
        return await this.#intervene("turn.start", { turn_id: turnId, prompt: text }, signal);
      },
      beforeAnswer: ({ text, again, signal }) =>
        this.#intervene("turn.answer", { turn_id: this.#turnId, answer: text, again }, signal),
      afterTurn: (outcome) => this.#afterTurn(outcome),
      close: () => this.#close(),
    };
  }

  hooks(): Hook[] {
    const { settings } = this.agent;
    if (this.#listed?.from !== settings.layers) {
      this.#listed = { from: settings.layers, hooks: listHooks(settings, this.extensions, this.#warnOfFault) };
    }
    return this.#listed.hooks;
  }

  readonly exportVariables = (variables: Record<string, string>): void => {
    Object.assign(this.agent.toolEnv.variables, variables);
    for (const [name, value] of secretsIn(variables, [])) this.agent.toolEnv.secrets.set(name, value);
  };

  track(work: Promise<unknown>): void {
    const settled: Promise<unknown> = Promise.allSettled([work]).then(() => this.#background.delete(settled));
    this.#background.add(settled);
  }

  /** A run's rows end with its outcome, so what comes after that goes to standard error. */
  warn(code: string, text: string): void {
    const { transcript, settings } = this.agent;
    if (this.ended.aborted) return;
    if (!this.agent.isHosted && transcript.turn === undefined) settings.warn(text);
    else transcript.warn(code, text);
  }

  /** A session that gains its first hook in mid-session starts then. */
  #startOnce(): Promise<void> {
    return this.#started ?? (this.hooks().length > 0 ? this.#started = this.#start() : Promise.resolve());
  }

  async #start(): Promise<void> {
    const { transcript, queue } = this.agent;
    const fields = { reason: transcript.isNew ? "new" : "resumed", model: transcript.history.choices.model };
    const { context, prompt, watch } = await this.#main.fire("session.start", fields);
    this.#files.add(watch);
    this.#main.note(context);
    if (!prompt || this.#hasTurnBegun || this.ended.aborted) return this.#main.note(prompt);
    queue?.add({
      id: crypto.randomUUID(),
      kind: "prompt",
      content: [textPart(prompt)],
      priority: "now",
      sender: "hook",
    });
  }

  #beforeStep(): void {
    this.#hasTurnBegun = true;
    this.#state = "working";
    this.#main.tellNews();
  }

  ready(signal: AbortSignal): Promise<void> {
    return untilAborted(this.#startOnce().then(() => this.#files.catchUp()), signal);
  }

  async #intervene(event: "turn.start" | "turn.answer", fields: object, signal: AbortSignal): Promise<Intervention> {
    signal.throwIfAborted();
    const { block, stop, context, blockers } = await this.#main.fire(event, fields, { signal });
    signal.throwIfAborted();
    const isRefused = event === "turn.start" && (block ?? stop) !== undefined;
    if (!isRefused) this.#main.note(context);
    this.#main.tellNews();
    return { block, stop, blockers };
  }

  async #afterTurn(outcome: BodyOf<"outcome">): Promise<void> {
    const { turn_id, status, stop, error, steps, wall_ms, cost_usd, usage, answer } = outcome;
    const cut = status === "interrupted" || status === "time_limit";
    const signal = cut ? AbortSignal.abort() : undefined;
    const hasEdited = this.#countEdits() > this.#linesEdited;
    this.#linesEdited = this.#countEdits();
    this.#turnId = undefined;
    const fields = { turn_id, status, stop, error: error?.message, cut, steps, wall_ms, cost_usd, usage, answer };
    await Promise.all([
      this.#main.fire("turn.end", fields, { signal }),
      this.#enter(stateAfter(outcome, hasEdited), error?.message ?? answer, signal),
    ]);
  }

  asked({ tool_name, reason }: Ask, settled: AbortSignal): void {
    if (!this.agent.isHosted) return;
    this.track(this.#enter("needs-you", `${tool_name}: ${reason}`));
    settled.addEventListener("abort", () => (this.#state = "working"));
  }

  async #enter(state: SessionState, detail = "", signal?: AbortSignal): Promise<void> {
    const { transcript, place } = this.agent;
    const from = this.#state;
    if (state === from) return;
    this.#state = state;
    const { title, model } = transcript.history.choices;
    const about = { title, workspace: place.cwd, model };
    const fields = { state, from, detail: detail.slice(0, DETAIL_LENGTH).toWellFormed(), ...about };
    await this.#main.fire("session.state", fields, { signal });
  }

  #countEdits(): number {
    const { linesAdded, linesRemoved } = this.agent.transcript.history;
    return linesAdded + linesRemoved;
  }

  async #close(): Promise<void> {
    this.#files.close();
    if (this.#started) this.track(this.#main.fire("session.end", { reason: this.agent.attended ? "quit" : "closed" }));
    const timer = setTimeout(() => {
      this.warn(
        "hook_failed",
        `A hook was still running ${PARTING_MS / 1000} s after the session ended, and was stopped`,
      );
      this.#end.abort();
    }, PARTING_MS);
    await Promise.all(this.#background);
    clearTimeout(timer);
    this.#end.abort();
  }
}
