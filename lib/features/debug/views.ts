// A debugged program's state, in words for the model.
import type { DebugProtocol as dap } from "@vscode/debugprotocol";
import { MercuryError } from "../../protocol/errors.ts";
import { shownPath } from "../../tools/paths.ts";
import { cutLine } from "../../tools/text.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import type { Debuggee } from "./debuggee.ts";

const MOST_FRAMES = 50;
const MOST_VARIABLES = 100;
const VALUE_CHARS = 500;

async function framesOf({ client, threadId }: Debuggee, levels: number): Promise<dap.StackFrame[]> {
  return (await client.request<dap.StackTraceResponse>("stackTrace", { threadId, levels })).stackFrames;
}

async function frameIdOf(debuggee: Debuggee, index: number): Promise<number> {
  const frame = (await framesOf(debuggee, index + 1))[index];
  if (!frame) throw new MercuryError(`There is no frame ${index}. See stack.`);
  return frame.id;
}

function placeOf({ name, source, line }: dap.StackFrame, { place }: ToolEnv): string {
  return source?.path ? `${shownPath(source.path, place)}:${line} in ${name}` : name;
}

function valueLine(value: string, { type, variablesReference }: Partial<dap.Variable>, toolEnv: ToolEnv): string {
  const parts = variablesReference ? ` [reference ${variablesReference}]` : "";
  // Masked before the cut, which could leave half a secret.
  return `${cutLine(toolEnv.mask(value), VALUE_CHARS)}${type ? ` (${type})` : ""}${parts}`;
}

/** Where it is, and what it printed on the way. */
export async function stateView(debuggee: Debuggee, toolEnv: ToolEnv): Promise<string> {
  const { stop, ending } = debuggee;
  const [top] = stop && !ending ? await framesOf(debuggee, 1) : [];
  const cause = stop?.reason === "exception" ? [stop.reason, stop.text, stop.description] : [stop?.reason];
  const paused = stop && `Paused (${cause.filter(Boolean).join(": ")})${top ? ` at ${placeOf(top, toolEnv)}` : ""}.`;
  const state = ending ?? paused ?? "Still running. Use continue to wait, pause, or stop.";
  const output = debuggee.takeOutput().trimEnd();
  return output ? `${state}\nOutput:\n${output}` : state;
}

/** A line for each breakpoint that is not where it was asked for. */
export function breakpointNotes({ breakpoints }: Debuggee, { place }: ToolEnv): string[] {
  return breakpoints.flatMap(({ path, line, state }) => {
    const name = `The breakpoint at ${shownPath(path, place)}:${line}`;
    if (!state.verified) return `${name} is not set${state.message ? `: ${state.message}` : "."}`;
    return (state.line ?? line) === line ? [] : `${name} moved to line ${state.line}.`;
  });
}

export async function stackView(debuggee: Debuggee, toolEnv: ToolEnv): Promise<string> {
  return (await framesOf(debuggee, MOST_FRAMES)).map((frame, index) => `${index} ${placeOf(frame, toolEnv)}`).join(
    "\n",
  );
}

/** The parts of a value. */
export async function membersView({ client }: Debuggee, variablesReference: number, toolEnv: ToolEnv): Promise<string> {
  const { variables } = await client.request<dap.VariablesResponse>("variables", { variablesReference });
  const lines = variables.slice(0, MOST_VARIABLES).map((each) =>
    `${each.name} = ${valueLine(each.value, each, toolEnv)}`
  );
  if (variables.length > lines.length) lines.push(`[${variables.length - lines.length} more]`);
  return lines.join("\n") || "(none)";
}

/** A frame's own variables. Its other scopes are only named. */
export async function frameView(debuggee: Debuggee, frame: number, toolEnv: ToolEnv): Promise<string> {
  const frameId = await frameIdOf(debuggee, frame);
  const { scopes } = await debuggee.client.request<dap.ScopesResponse>("scopes", { frameId });
  const views = scopes.map(async ({ name, variablesReference, presentationHint }, index) =>
    index === 0 || presentationHint === "locals"
      ? `${name}:\n${await membersView(debuggee, variablesReference, toolEnv)}`
      : `${name} [reference ${variablesReference}]`
  );
  return (await Promise.all(views)).join("\n") || "(none)";
}

export async function valueView(
  debuggee: Debuggee,
  expression: string,
  frame: number,
  toolEnv: ToolEnv,
): Promise<string> {
  const params = { expression, frameId: await frameIdOf(debuggee, frame), context: "watch" };
  const answer = await debuggee.client.request<dap.EvaluateResponse>("evaluate", params);
  return valueLine(answer.result, answer, toolEnv);
}
