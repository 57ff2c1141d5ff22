// Whether the programs that a call starts are confined. A tool only passes its words through `context.confinement`.
import { dirname, resolve } from "node:path";
import { type Effect, isOpaque, mayStartPrograms } from "../permissions/effects.ts";
import type { Stop } from "../permissions/sandbox/confinement.ts";
import { textOf } from "../protocol/messages.ts";
import { realPath } from "../workspace/real-path.ts";
import { type Caller, type ReadyCall, withNotes } from "./call.ts";
import { judgeCall, type Permitted } from "./permit-call.ts";
import type { ToolEnv } from "./tool-env.ts";
import type { CallContext, ToolResult } from "./tool.ts";

const GRANTED = "The sandbox stopped this partway, and the user now allows it outside. Nothing was run again. "
  + "Send the call again, less any step that is done and must not be repeated, and it runs unconfined.";

const PLANTED = "Confined code may not give git a program to run, so what this added is switched off in";

/** A comment, so that Flow's way out adds nothing to any tool's schema. */
const ASKS_TO_LEAVE = /^\s*(#|\/\/) unconfined\b/;

/** For each agent, the code that the user has let out of the sandbox, until it next runs. */
const passes = new WeakMap<ToolEnv, Set<string>>();

/** For each agent, where the sandbox last stopped a write. */
const stoppedWrites = new WeakMap<ToolEnv, string>();

/** The inputs of the calls whose unread code ran in the sandbox. */
const confined = new WeakSet<object>();

export const wasConfined = ({ input }: ReadyCall): boolean => confined.has(input);

/** A call that may be let out of the sandbox, with the write that was stopped there and its folder among its effects. */
export function withStoppedWrite(call: ReadyCall, toolEnv: ToolEnv): ReadyCall {
  const stopped = stoppedWrites.get(toolEnv);
  if (!stopped || !(hasPass(call, toolEnv) || asksToLeave(call) || call.input.unconfined === true)) return call;
  const reason = "The sandbox stopped a write here.";
  const writes = [stopped, dirname(stopped)].map((target): Effect => ({
    kind: "hazard",
    hazard: "outside",
    reason,
    target,
  }));
  return { ...call, effects: [...call.effects, ...writes] };
}

const asksToLeave = ({ input }: ReadyCall) => ASKS_TO_LEAVE.test(String(input.command ?? input.code));

function hasPass(call: ReadyCall, toolEnv: ToolEnv): boolean {
  const code = opaqueCode(call);
  return code.length > 0 && code.every((each) => passes.get(toolEnv)?.has(each));
}

/**
 * Runs a permitted call. `--sandbox` confines all of it. Flow confines the code that nobody has read, unless the user
 * approved the call, and a write that it stops is the ask about paths outside the project.
 */
export async function confineCall(permitted: Permitted, caller: Caller, context: CallContext): Promise<ToolResult> {
  const { call } = permitted;
  const { tool, input, effects } = call;
  const { toolEnv } = caller;
  if (tool.startsNothing?.(input)) return await tool.run(input, context);
  const sandbox = mustConfine(permitted, caller) ? toolEnv.sandbox ?? await toolEnv.flowSandbox?.() : undefined;
  if (!sandbox) return await tool.run(input, context);

  const isFlows = sandbox !== toolEnv.sandbox;
  if (isFlows && asksToLeave(call)) {
    const step = await context.permitStep(input, [...effects, ...leaving(call)]);
    return "status" in step ? step : await tool.run(input, context);
  }
  confined.add(input);
  const confinement = sandbox.forCall(effects, { sparing: isFlows, trusted: toolEnv.trustsCode });
  if (!mayStartPrograms(effects)) return await tool.run(input, { ...context, confinement });
  const disarm = confinement.watchGit();
  let ran: ToolResult, planted: string[];
  try {
    ran = await tool.run(input, { ...context, confinement });
  } finally {
    planted = disarm();
  }
  const result = withNotes(ran, [planted.length > 0 && `${PLANTED} ${planted.join(", ")}. ${confinement.advice}`]);
  if (result.details?.exit_code !== undefined) confinement.release();
  const output = textOf(result.content);
  const stop = result.status !== "aborted" && confinement.stopIn(output);
  if (!stop) return result;
  if (stop.target) {
    stoppedWrites.set(toolEnv, realPath(resolve(toolEnv.shellFolder, stop.target), toolEnv.place.platform));
  }
  const noted = (note?: string) => withNotes(result, [note]);
  if (!isFlows || (result.status === "ok" && !isHiddenFailure(stop, effects))) {
    return noted(confinement.explain(output));
  }

  const step = await context.permitStep(input, [...effects, ...leaving(call, stop)]);
  if ("status" in step) return { ...noted(textOf(step.content)), status: step.status };
  passes.set(toolEnv, new Set(opaqueCode(call)));
  return { ...noted(GRANTED), status: "error" };
}

function mustConfine({ call, decided }: Permitted, caller: Caller): boolean {
  const { guard, toolEnv } = caller;
  const wantsOut = call.input.unconfined === true && call.effects.some(({ kind }) => kind === "hazard");
  if (wantsOut || toolEnv.sandbox) return !wantsOut;
  if (guard.mode !== "flow" || caller.isUser) return false;
  const code = opaqueCode(call);
  if (code.length === 0) return false;
  if (hasPass(call, toolEnv)) return !passes.delete(toolEnv);
  if (decided.by === "operator" || decided.by === "hook") {
    // An ask that a change of mode has released was approved by nobody.
    const now = judgeCall(call, caller);
    return now.decision === "allow" && now.by === "mode";
  }
  // A rule that spells out a command is the user's standing yes to it.
  const spelled = guard.rules.filter(({ behavior }) => behavior === "allow").map(({ text }) => text);
  const shell = call.tool.name === "PowerShell" ? "PowerShell" : "Bash";
  return !code.every((each) => !each.includes("*") && spelled.includes(`${shell}(${each})`));
}

/** Many programs only warn of a write that they can do without. But git, or a pipe into `tail`, hides a failure. */
function isHiddenFailure({ isGitSettings, target }: Stop, effects: readonly Effect[]): boolean {
  const commands = effects.filter((effect) => effect.kind === "command");
  if (isGitSettings) return commands.some(({ facts }) => facts?.setsGit);
  return target !== undefined && commands.at(-1)?.piped === true;
}

const opaqueCode = (call: ReadyCall) =>
  call.effects.filter(isOpaque).map((effect) =>
    effect.kind === "command" ? effect.text : JSON.stringify(call.input.code ?? call.input)
  );

/** What running a call's opaque code outside the sandbox amounts to. */
function leaving(call: ReadyCall, stop?: Stop): Effect[] {
  const reason = stop
    ? `The sandbox stopped this partway, at a write to ${
      stop.target ?? (stop.isGitSettings ? "git's settings" : "a path")
    } that counts as outside the project, and a yes lets it be run again unconfined.`
    : "This runs outside the sandbox, so it may delete or overwrite a path outside the project.";
  return call.effects.filter(isOpaque).map(({ part }) => ({ kind: "hazard", hazard: "outside", reason, part }));
}
