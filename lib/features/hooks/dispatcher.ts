// Runs the hooks of an event side by side, and puts their answers together.
import type { HookHost } from "../../agent/hooks.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import type { HookEvent } from "../../settings/groups/events.ts";
import type { ReadyCall } from "../../tools/call.ts";
import { excerptOf } from "../../tools/excerpt.ts";
import { combine, EVENTS, type HookAnswer } from "./answer.ts";
import { askModel } from "./ask-model.ts";
import { answerToAll, likenessesFor } from "./likenesses.ts";
import type { Hook } from "./list-hooks.ts";
import { shellLines } from "./plain-calls.ts";
import { type HookJob, runCommand } from "./run-command.ts";

const SECONDS = { run: 600, question: 30, crewmate: 60 };
const TEXTS = ["block", "stop", "context", "notice", "output", "instructions", "prompt"] as const;

/** How long hooks have when the user has already interrupted or left. */
export const PARTING_MS = 1500;

/** What the agents of one session share. */
export interface HookSession extends Pick<HookJob, "exportVariables"> {
  hooks(): Hook[];
  /** The keys of the `once` hooks that have run. */
  spent: Set<string>;
  /** Aborts when the session is over. */
  ended: AbortSignal;
  /** Has the session wait a moment for this work when it closes. */
  track(work: Promise<unknown>): void;
  warn(code: string, text: string): void;
}

interface Occasion {
  signal?: AbortSignal;
  call?: ReadyCall;
  /** Narrows the hooks beyond their `match`. */
  only?(hook: Hook): boolean;
}

/** The hooks of one agent. */
export class Dispatcher {
  /** What the model is told ahead of its next step. */
  readonly #news: string[] = [];

  constructor(readonly agent: HookHost, private readonly session: HookSession) {}

  matching(event: HookEvent, fields: JsonObject, call?: ReadyCall): Hook[] {
    const value = String(fields[EVENTS[event].matched ?? ""]);
    const { toolEnv } = this.agent;
    return this.session.hooks().filter((hook) =>
      hook.event === event && !this.session.spent.has(hook.key)
      && (hook.matches(value, toolEnv, call) || (call && likenessesFor(hook, call, toolEnv).length > 0))
    );
  }

  /** A hook that fails is reported, so this does not reject for one. */
  async fire(
    event: HookEvent,
    fields: object,
    { signal, call, only = () => true }: Occasion = {},
  ): Promise<HookAnswer & { blockers?: string[] }> {
    const hooks = this.matching(event, fields as JsonObject, call).filter(only);
    if (hooks.length === 0) return {};
    const cut = signal?.aborted ? AbortSignal.timeout(PARTING_MS) : signal;
    const answers = hooks.map((hook) => {
      if (hook.entry.once) this.session.spent.add(hook.key);
      if (!hook.entry.background && !hook.entry.wake) {
        return this.#consult(hook, fields, call, cut).then((answer) => this.#withinMatch(hook, answer, call));
      }
      this.session.track(this.#consult(hook, fields, call).then((answer) => this.#deliverLate(hook, answer)));
      return {};
    });
    const given: HookAnswer[] = await Promise.all(answers);
    const blockers = hooks.filter((_, index) => given[index]!.block !== undefined).map(({ label }) => label);
    return { ...combine(given), blockers };
  }

  /** Keeps words for the model until `tellNews`, since nothing may come between a call and its result. */
  note(context: string | undefined): void {
    if (context) this.#news.push(context);
  }

  tellNews(): void {
    for (const text of this.#news.splice(0)) this.agent.transcript.tellModel(`A hook adds: ${text}`);
  }

  /** A hook that matched `npm test` has not vouched for the rest of `npm test && rm x`, so its allow is dropped. */
  #withinMatch(hook: Hook, answer: HookAnswer, call?: ReadyCall): HookAnswer {
    if (!call || answer.permission !== "allow") return answer;
    const isWhole = hook.matches(call.tool.name, this.agent.toolEnv, call, "whole");
    return isWhole ? answer : { ...answer, permission: undefined, rules: undefined };
  }

  /** A script knows only the tools that it was written for, where a model can read any call as it is. */
  async #consult(hook: Hook, fields: object, call?: ReadyCall, cut?: AbortSignal): Promise<HookAnswer> {
    // An imported hook looks for the whole line in `command`.
    const [line] = call && hook.entry.origin ? shellLines(call) : [];
    if (line) fields = { ...fields, input: { ...call?.input, ...line.input } };
    const likenesses = call && hook.kind === "run" ? likenessesFor(hook, call, this.agent.toolEnv) : [];
    if (!call || likenesses.length === 0) return await this.#run(hook, this.#payload(hook.event, fields), cut);
    const actual = { tool: call.tool.name, input: call.input };
    const answers: HookAnswer[] = [];
    for (const likeness of likenesses) {
      answers.push(await this.#run(hook, this.#payload(hook.event, { ...fields, ...likeness, actual }), cut));
    }
    return answerToAll(answers, likenesses);
  }

  #payload(event: HookEvent, fields: object): string {
    const { transcript, place, guard, crewmate } = this.agent;
    return JSON.stringify({
      event,
      session_id: transcript.sessionId,
      transcript_path: transcript.journal.file ?? "",
      cwd: place.cwd,
      permission_mode: guard.mode === "apollo" ? "default" : guard.mode,
      crewmate_id: crewmate?.id,
      crewmate_type: crewmate?.type,
      ...fields,
    });
  }

  async #run(hook: Hook, payload: string, cut?: AbortSignal): Promise<HookAnswer> {
    const { agent, session } = this;
    const seconds = hook.entry.timeout ?? SECONDS[hook.kind];
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), seconds * 1000);
    const signal = AbortSignal.any([late.signal, session.ended, ...(cut ? [cut] : [])]);
    try {
      if (hook.fault) throw new Error(hook.fault);
      if (hook.extension?.hasChanged?.()) throw new Error(`${hook.extension.id} has changed since you approved it`);
      const job = { hook, agent, payload, signal, exportVariables: session.exportVariables };
      const answer = await (hook.kind === "run" ? runCommand(job) : askModel(job));
      for (const key of TEXTS) answer[key] &&= excerptOf(answer[key], agent.toolEnv).text;
      if (answer.notice) session.warn("hook_notice", answer.notice);
      return answer;
    } catch (error) {
      const cause = late.signal.aborted ? `it ran for more than ${seconds} s` : messageOf(error);
      const text = agent.toolEnv.mask(`The ${hook.event} hook "${hook.label}" from "${hook.file}" failed: ${cause}`);
      if (!cut?.aborted) session.warn("hook_failed", text);
      return hook.entry.failClosed && EVENTS[hook.event].reads.includes("block") ? { block: text } : {};
    } finally {
      clearTimeout(timer);
    }
  }

  /** The action has gone ahead by now, so all that a late answer can do is inform the model. */
  #deliverLate({ entry, label }: Hook, { block, context }: HookAnswer): void {
    const words = [block, context].filter(Boolean).join("\n");
    if (entry.wake && words && !this.session.ended.aborted) this.agent.queue?.report(`hook ${label}`, words);
    else this.note(words);
  }
}
