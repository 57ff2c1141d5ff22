// The moments around a tool call at which hooks have a say.
import type { Effect } from "../permissions/effects.ts";
import type { Verdict } from "../permissions/verdict.ts";
import type { Ask, PermissionUpdate } from "../protocol/asks.ts";
import type { JsonObject } from "../protocol/messages.ts";
import type { Tool, ToolResult } from "./tool.ts";

/** A call whose input is valid and whose effects are known. */
export interface ReadyCall {
  id: string;
  tool: Tool;
  input: JsonObject;
  effects: Effect[];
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

/** What a watcher says of a call. Each moment reads only some of it. */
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

/** None of its methods rejects. */
export interface CallHooks {
  /** Such a call waits for its reply to be whole, and for the calls before it. */
  sees(call: ReadyCall): boolean;
  before(call: ReadyCall, signal: AbortSignal): Promise<HookVerdict>;
  /** Races whoever holds the session. */
  asked(call: ReadyCall, ask: Ask, signal: AbortSignal): Promise<HookVerdict>;
  decided(call: ReadyCall, decided: Decided, signal: AbortSignal): Promise<unknown>;
  after(call: ReadyCall, result: ToolResult, wallMs: number, signal: AbortSignal): Promise<HookVerdict>;
}
