// Runs of a hook that was written for another agent: what it is given, and what its answer means here.
import * as v from "valibot";
import { PermissionUpdateSchema } from "../../../protocol/asks.ts";
import { attempt } from "../../../protocol/errors.ts";
import { isJsonObject, type JsonObject } from "../../../protocol/messages.ts";
import { CLAUDE_MODES } from "../../../settings/claude-names.ts";
import type { HookEvent, HookOrigin } from "../../../settings/groups/events.ts";
import type { Env, Place } from "../../../workspace/place.ts";
import { EVENTS, type HookAnswer } from "../../hooks/answer.ts";
import { objectsIn } from "../../hooks/objects-in.ts";
import { objectIn, textIn } from "../fields.ts";
import { type TheirEvent, theirEvent } from "./events.ts";
import { possibleNames, theirAgentName, type TheirCall, theirCalls, theirResponse } from "./their-calls.ts";

const THEIR_MODES = new Map([...CLAUDE_MODES].map(([theirs, ours]) => [ours, theirs]));
const BLOCKS = 2;

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface TheirRun {
  /** One line of JSON. */
  payload: string;
  /** Nothing, when the script failed. */
  answer(exit: Exit): HookAnswer | undefined;
}

/** Names that are listed must fit whole, and anything else is a regular expression. Throws for a broken one. */
export function matcherOf({ matcher = "" }: Pick<HookOrigin, "matcher">): (name: unknown) => boolean {
  if (matcher === "" || matcher === "*") return () => true;
  if (/^[\w|, -]+$/.test(matcher)) return (name) => matcher.split(/[|, ]+/).includes(String(name));
  const pattern = new RegExp(matcher);
  return (name) => pattern.test(String(name));
}

/** Whether a hook could want a call of this tool, or any moment of an event that is about no tool. */
export function filterOf(origin: HookOrigin, event: HookEvent): (value: string) => boolean {
  if (!theirEvent(origin)?.on.includes(event)) throw new Error(`${origin.event} does not happen at ${event}`);
  const fits = matcherOf(origin);
  return (tool) => EVENTS[event].matched !== "tool" || possibleNames(tool, origin.agent).some(fits);
}

/** The variables that their scripts read, from those that ours get. */
export function theirVariables(env: Env): Env {
  const options = Object.entries(env).filter(([name]) => name.startsWith("MERCURY_OPTION_"));
  return {
    CLAUDE_PROJECT_DIR: env.MERCURY_PROJECT_DIR,
    CLAUDE_CODE_SESSION_ID: env.MERCURY_SESSION_ID,
    CLAUDE_ENV_FILE: env.MERCURY_ENV_FILE,
    CLAUDE_PLUGIN_ROOT: env.MERCURY_EXTENSION_ROOT,
    CLAUDE_PLUGIN_DATA: env.MERCURY_EXTENSION_DATA,
    GEMINI_PROJECT_DIR: env.MERCURY_PROJECT_DIR,
    GEMINI_SESSION_ID: env.MERCURY_SESSION_ID,
    ...Object.fromEntries(options.map(([name, value]) => [name.replace("MERCURY", "CLAUDE_PLUGIN"), value])),
  };
}

/** All that a JSON answer can say, whether or not the event reads it. */
function meaningOf(said: JsonObject, call?: TheirCall): HookAnswer {
  const specific = objectIn(said.hookSpecificOutput);
  const request = objectIn(specific.decision);
  const decision = request.behavior ?? specific.permissionDecision ?? said.decision;
  const reason = textIn(request.message ?? specific.permissionDecisionReason ?? said.reason) ?? "it gave no reason";
  const merged = isJsonObject(specific.tool_input) ? { ...call?.input, ...specific.tool_input } : undefined;
  const input = request.updatedInput ?? specific.updatedInput ?? merged;
  const isChanged = isJsonObject(input);
  const allows = (decision === "allow" || decision === "approve") && !call?.isLikeness;
  const rules = [request.updatedPermissions ?? []].flat().filter((update) => v.is(PermissionUpdateSchema, update));
  return {
    block: decision === "block" || decision === "deny" || said.decision === "block" ? reason : undefined,
    stop: said.continue === false
      ? textIn(said.stopReason) ?? "it gave no reason"
      : request.interrupt
      ? reason
      : undefined,
    context: textIn(specific.additionalContext),
    notice: textIn(said.systemMessage),
    // A change that cannot be carried out must not let the call go ahead unchanged and unseen.
    permission: decision === "ask" || (isChanged && call?.isLikeness) ? "ask" : allows ? "allow" : undefined,
    input: isChanged && !call?.isLikeness ? input : undefined,
    rules: allows && rules.length > 0 ? rules : undefined,
    output: textIn(specific.updatedToolOutput ?? specific.updatedMCPToolOutput),
  };
}

function answerOf(exit: Exit, row: TheirEvent, call?: TheirCall): HookAnswer | undefined {
  const { code, stdout, stderr } = exit;
  if (code === BLOCKS) return { block: stderr || stdout || "it gave no reason" };
  const whole: unknown = stdout.startsWith("{") ? attempt(() => JSON.parse(stdout)) : undefined;
  if (code === 0 && isJsonObject(whole)) return meaningOf(whole, call);
  // As with our own hooks, a refusal holds whatever is printed around it, and nothing else does.
  const refusal = objectsIn(stdout).map(({ object }) => meaningOf(object)).find(({ block, stop }) => block ?? stop);
  if (refusal && row.refusal) return { block: refusal.block, stop: refusal.stop };
  if (code === 0) return row.takesText && stdout ? { context: stdout } : {};
}

/** Gives a refusal the effect that it has on their event, and keeps only what ours reads. */
function fitted(
  answer: HookAnswer,
  { refusal = "notice" }: { refusal?: "block" | "context" | "notice" },
  event: HookEvent,
) {
  const { block, ...rest } = answer;
  const moved: HookAnswer = rest;
  if (block) moved[refusal] = [block, moved[refusal]].filter(Boolean).join("\n");
  if (event === "permission.ask" && moved.permission === "ask") return {};
  const known: string[] = [...EVENTS[event].reads, "notice"];
  return Object.fromEntries(Object.entries(moved).filter(([key, value]) => value !== undefined && known.includes(key)));
}

/** None when the moment is not one that the hook is for, and several for a patch to several files. */
export function theirRuns(origin: HookOrigin, ours: JsonObject, place: Place): TheirRun[] {
  const { agent } = origin;
  const event = ours.event as HookEvent;
  const row = theirEvent(origin)!;
  const own = row.fields(ours);
  if (!own) return [];
  const fits = matcherOf(origin);
  const common: JsonObject = {
    session_id: ours.session_id,
    transcript_path: ours.transcript_path,
    cwd: ours.cwd,
    permission_mode: THEIR_MODES.get(String(ours.permission_mode)) ?? ours.permission_mode,
    agent_id: ours.crewmate_id,
    agent_type: theirAgentName(ours.crewmate_type),
    turn_id: ours.turn_id,
    hook_event_name: origin.event,
    ...own,
  };
  const runOf = (fields: JsonObject, call?: TheirCall): TheirRun => ({
    payload: JSON.stringify({ ...common, ...fields }),
    answer(exit) {
      const answer = answerOf(exit, row, call);
      return answer && fitted(answer, row, event);
    },
  });
  if (typeof ours.tool !== "string") return !row.matched || fits(common[row.matched]) ? [runOf({})] : [];

  return theirCalls(ours.tool, objectIn(ours.input), agent, place, fits).filter(({ names }) => names.some(fits)).map((
    call,
  ) =>
    runOf({
      tool_name: call.names[0],
      tool_input: call.input,
      tool_use_id: ours.call_id,
      tool_response: event === "tool.after" && !own.error ? theirResponse(call, ours, agent) : undefined,
    }, call)
  );
}
