import type * as v from "valibot";
import type { Effect } from "../permissions/effects.ts";
import type { Confinement } from "../permissions/sandbox/confinement.ts";
import type { Answer } from "../protocol/asks.ts";
import { type JsonObject, type Part, textPart, type ToolCall, type ToolSpec } from "../protocol/messages.ts";
import type { BodyOf, Details } from "../protocol/rows.ts";
import type { Command, RunningCommand } from "./shell/command.ts";
import type { ToolEnv } from "./tool-env.ts";
import type { ToolTraits } from "./traits.ts";

export type Progress = Omit<BodyOf<"tool_update">, "type" | "call_id" | "tick">;

/** Takes a command that is to run beside the turns: a new one, or one that has outlasted its call. */
export type StartInBackground = (
  command: Command | RunningCommand,
  name: string,
  callId: string,
) => Promise<ToolResult>;

/** One running call. */
export interface CallContext {
  /** What all the tools of the calling agent share. */
  toolEnv: ToolEnv;
  callId: string;
  signal: AbortSignal;
  /** The input that came back with a yes to the call's ask, unparsed: where a question's answers are. */
  approved?: JsonObject;
  /** Present when the programs that this call starts must be confined: `confinement?.confine(argv, cwd) ?? argv`. */
  confinement?: Confinement;
  progress(update: Progress): void;
  /** Absent when the agent has no background work. */
  startInBackground?: StartInBackground;
  /** Calls another of the agent's tools, under the permissions and hooks of the model's own calls. */
  callTool(call: ToolCall, update: (row: BodyOf<"tool_update">) => void): Promise<ToolResult & { endsTurn: boolean }>;
  /** Has a step judged that was not known when the call was allowed. Gives its input as approved, or its refusal. */
  permitStep(input: JsonObject, effects: Effect[]): Promise<{ input: JsonObject } | ToolResult>;
}

export interface ToolResult {
  status: BodyOf<"tool_result">["status"];
  content: Part[];
  details?: Details;
}

export interface Tool<Input = JsonObject> extends ToolTraits {
  description: string;
  /** Yields the input's type, its validation and the JSON Schema that the model reads. */
  input: v.GenericSchema<unknown, Input>;
  /** Given to the model in place of the one made from `input`. */
  schema?: JsonObject;
  /** A rare tool is listed by name only, until the model looks it up. */
  deferred?: boolean;
  /** Whether it is offered even when the launch names the tools that it wants. */
  essential?: boolean;
  /** Whether the tool bounds its own output, so that the wrapper need not cut it. */
  bounded?: boolean;
  /** Whether its input is taken as it came, with no key renamed and no value converted. */
  verbatim?: boolean;
  /** Whether its result is instructions, which the model must still have after a compaction. */
  instructs?: boolean;
  /** Given to the model in place of `description` and the schema. Its calls may still use the whole of that. */
  shortForm?: Omit<ToolSpec, "name">;
  /** Has the last word on what a call's input means, before it is parsed and judged. */
  adapt?(input: JsonObject): JsonObject;
  /** For a tool that is only another way to call some other: that call. */
  standsFor?(input: JsonObject): Pick<ToolCall, "name" | "input"> | undefined;
  /** Whether it may run beside its neighbours although it is not read-only. */
  concurrent?: boolean;
  effects(input: Input, toolEnv: ToolEnv): Effect[] | Promise<Effect[]>;
  /** The unified diff that the call would make, for the person who is asked to allow it. */
  preview?(input: Input, toolEnv: ToolEnv): Promise<string | undefined>;
  /** Whether a call only feeds a program that is running, and stays as confined or as free as it started. */
  startsNothing?(input: Input): boolean;
  /** Hears how the user answered a call's ask: nothing, when they did not. */
  answered?(answer: Answer | undefined): void;
  /** Whatever it throws becomes an error result with the error's message. */
  run(input: Input, context: CallContext): ToolResult | Promise<ToolResult>;
}

/** Types a tool by its input schema. The wrapper calls it only with input that this schema has parsed. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool as unknown as Tool;
}

export const ok = (text: string, details?: Details): ToolResult => ({
  status: "ok",
  content: [textPart(text)],
  details,
});

/** A failure, in words that tell the model its next move. */
export const fail = (text: string, details?: Details): ToolResult => ({ ...ok(text, details), status: "error" });
