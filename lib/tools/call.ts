// A tool call on its way: ready, judged and settled, and what each of those steps needs of the agent that calls.
import type { Effect } from "../permissions/effects.ts";
import type { Guard } from "../permissions/guard.ts";
import type { Verdict } from "../permissions/verdict.ts";
import type { Answer, Ask, PermissionUpdate } from "../protocol/asks.ts";
import { type JsonObject, textPart, type ToolCall } from "../protocol/messages.ts";
import { excerptOf } from "./excerpt.ts";
import type { ToolEnv } from "./tool-env.ts";
import { fail, type StartInBackground, type Tool, type ToolResult } from "./tool.ts";
import { Toolbox } from "./toolbox.ts";

/** Wraps the running of an allowed call. `signal` is the call's interrupt. */
export type AroundCall = (call: ReadyCall, run: () => Promise<ToolResult>, signal: AbortSignal) => Promise<ToolResult>;

/** Whoever makes a call. */
export interface Caller {
  guard: Guard;
  toolEnv: ToolEnv;
  toolbox: Toolbox;
  hooks?: CallHooks;
  /** The first one's wrapper is outermost. */
  features: readonly { aroundCall?: AroundCall }[];
  startInBackground?: StartInBackground;
  /** The user needs nobody's approval, so of all that stops the model only deny rules and safety rules hold. */
  isUser?: boolean;
  /** Resolves to nothing when nobody answers. */
  ask(asking: Asking): Promise<Answer | undefined>;
}

/** A call whose input is valid and whose effects are known. */
export interface ReadyCall {
  id: string;
  tool: Tool;
  input: JsonObject;
  effects: Effect[];
  /** What the model must know of how its call was read. They follow the result. */
  notes?: string[];
}

/** A verdict, which a hook may have had a part in. */
export interface Ruling extends Omit<Verdict, "by"> {
  by: Verdict["by"] | "hook";
}

export interface Decided {
  decision: "allowed" | "denied";
  by: Ruling["by"] | "operator" | "other";
  reason: string;
}

/** An ask on its way to whoever holds the session. */
export interface Asking {
  ask: Ask;
  signal: AbortSignal;
  /** The verdict as it would be now, for after a change of mode or rules. */
  rejudge(): Ruling;
}

/** What hooks say of a call. Each moment reads only some of it. */
export interface HookVerdict {
  block?: string;
  /** Ends the turn. */
  stop?: string;
  /** Words for the model, which follow the result. */
  context?: string;
  input?: JsonObject;
  permission?: "allow" | "ask";
  rules?: PermissionUpdate[];
  output?: string;
}

/** The moments around a call at which hooks have a say. None of them rejects. */
export interface CallHooks {
  /** Such a call waits for its reply to be whole, and for the calls before it. */
  sees(call: ReadyCall): boolean;
  before(call: ReadyCall, signal: AbortSignal): Promise<HookVerdict>;
  /** Races whoever holds the session. */
  asked(call: ReadyCall, ask: Ask, signal: AbortSignal): Promise<HookVerdict>;
  decided(call: ReadyCall, decided: Decided, signal: AbortSignal): Promise<unknown>;
  after(call: ReadyCall, result: ToolResult, wallMs: number, signal: AbortSignal): Promise<HookVerdict>;
}

/** A permission decision that was not to allow. */
interface Denied {
  verdict: Ruling;
  unanswered: boolean;
}

/** A call's result, and what the turn must know of how it came about. */
export interface Settled extends ToolResult {
  denied?: Denied;
  /** What was refused while it ran: a call from a cell, or a step such as a redirect. */
  deniedWithin?: { call: Pick<ToolCall, "id" | "name" | "input">; denied: Denied }[];
  /** Whether the user's no also ends the turn. */
  stop?: boolean;
  /** Why a hook ends the turn. */
  hookStop?: string;
}

export const endsTurn = ({ stop, hookStop }: Settled): boolean => stop === true || hookStop !== undefined;

export const aborted = (text: string): Settled => ({ ...fail(text), status: "aborted" });

export const NOT_STARTED = aborted("Interrupted before it started: nothing was done.");

export function refusal(verdict: Ruling, text = `Refused. ${verdict.reason}`, unanswered = false): Settled {
  return { status: "refused", content: [textPart(text)], denied: { verdict, unanswered } };
}

/** A result with Mercury's own remarks after it. */
export function withNotes<Result extends ToolResult>(
  result: Result,
  notes: readonly (string | false | undefined)[],
): Result {
  const parts = notes.flatMap((note) => (note ? textPart(`[${note}]`) : []));
  return parts.length > 0 ? { ...result, content: [...result.content, ...parts] } : result;
}

/** A result with its secrets masked and its long text cut. */
export function trimmed({ status, content, details }: ToolResult, toolEnv: ToolEnv, bounded = false): ToolResult {
  const parts = content.map((part) => {
    if (part.type !== "text") return part;
    const { text, file } = bounded ? { text: toolEnv.mask(part.text), file: undefined } : excerptOf(part.text, toolEnv);
    if (file) details = { ...details, output_file: file };
    return textPart(text);
  });
  return {
    status,
    content: parts,
    details: details?.diff ? { ...details, diff: toolEnv.mask(details.diff) } : details,
  };
}
