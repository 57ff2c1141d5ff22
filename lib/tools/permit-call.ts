// Whether a call may run: the hooks' say, the guard's verdict and the user's answer.
import type { Effect } from "../permissions/effects.ts";
import type { Answer, Ask } from "../protocol/asks.ts";
import { type JsonObject, textOf } from "../protocol/messages.ts";
import { covers } from "../settings/folders.ts";
import { realPath } from "../workspace/real-path.ts";
import {
  type Asking,
  type Caller,
  type Decided,
  type HookVerdict,
  NOT_STARTED,
  type ReadyCall,
  refusal,
  type Ruling,
  type Settled,
} from "./call.ts";
import { fitFor } from "./intake/read-call.ts";
import { withInput } from "./prepare-call.ts";

/** A call that may run. */
export interface Permitted {
  call: ReadyCall;
  /** The input that came back with the yes to its ask. */
  approved?: JsonObject;
  decided: Omit<Decided, "decision">;
}

/** A call that may not, and who said so if it was not the guard. */
type Refused = Settled & { by?: Decided["by"] };

const OWN_COMMAND: Ruling = { decision: "allow", by: "mode", reason: "The user gave this command." };
const HOOK_ALLOWS: Ruling = { decision: "allow", by: "hook", reason: "A hook allows this." };
const HOOK_ASKS: Ruling = { decision: "ask", by: "hook", reason: "A hook asks before this." };

/** Whether no yes could lift a verdict. dontAsk also refuses what would only have asked. */
export const isForbidden = ({ decision, by, ask }: Ruling): boolean => decision === "deny" && by !== "mode" && !ask;

/**
 * The guard's verdict, with what hooks may add to it: their `ask` acts as an ask rule does, and their `allow` answers
 * only what the mode would ask.
 */
export function judgeCall(call: ReadyCall, caller: Caller, permission?: HookVerdict["permission"]): Ruling {
  const { guard } = caller;
  const verdict = withReadableFolders(call, caller);
  if (caller.isUser) return isForbidden(verdict) ? verdict : OWN_COMMAND;
  if (permission === "ask" && verdict.decision === "allow" && guard.mode !== "sovereign") {
    return guard.mode === "dontAsk" ? { ...HOOK_ASKS, decision: "deny" } : HOOK_ASKS;
  }
  if (permission !== "allow" || verdict.decision !== "ask" || verdict.by !== "mode") return verdict;
  // The verdict names only its gravest cause, which can hide an ask rule.
  const isForTheUser = (effect: Effect) =>
    effect.kind === "question" || guard.judge(call.tool.name, [effect]).ask === "rule";
  return call.effects.some(isForTheUser) ? verdict : HOOK_ALLOWS;
}

function withReadableFolders({ tool, effects }: ReadyCall, { guard, toolEnv }: Caller): Ruling {
  const verdict = guard.judge(tool.name, effects);
  if (verdict.decision === "allow" || verdict.by !== "mode" || verdict.ask) return verdict;
  const folders = toolEnv.readable;
  const isFree = (effect: Effect) => {
    if (effect.kind !== "read" || folders.length === 0) return false;
    // A shell's wildcard or recursion could follow a link out of the folder.
    if (effect.part !== undefined && (effect.reach === "tree" || /[*?[]/.test(effect.path))) return false;
    const path = realPath(effect.path);
    return folders.some((folder) => covers(folder, path, toolEnv.place.platform)) && guard.mayQuote(path);
  };
  const rest = effects.filter((effect) => !isFree(effect));
  return rest.length < effects.length ? guard.judge(tool.name, rest) : verdict;
}

/** `said` is what the hooks said of the call beforehand. */
export async function permitCall(call: ReadyCall, caller: Caller, signal: AbortSignal) {
  const { hooks } = caller;
  const said = await hooks?.before(call, signal) ?? {};
  const outcome = await permit(call, said, caller, signal);
  await hooks?.decided("call" in outcome ? outcome.call : call, decisionOf(outcome), signal);
  return { outcome: signal.aborted ? NOT_STARTED : outcome, said };
}

async function permit(written: ReadyCall, said: HookVerdict, caller: Caller, signal: AbortSignal) {
  if (signal.aborted) return NOT_STARTED;
  const call = refusalByHook(said) ?? await changed(written, said.input, caller);
  if ("status" in call) return call;
  const judge = () => judgeCall(call, caller, said.permission);
  const verdict = judge();
  if (verdict.decision === "deny") return refusal(verdict);
  if (verdict.decision === "allow") return { call, decided: verdict };
  return await permitByAsking(call, verdict, judge, caller, signal);
}

async function permitByAsking(
  call: ReadyCall,
  verdict: Ruling,
  rejudge: () => Ruling,
  caller: Caller,
  signal: AbortSignal,
): Promise<Permitted | Refused> {
  const ask = await askFor(call, verdict, caller);
  const settlement = await settleAsk(call, { ask, signal, rejudge }, caller);
  call.tool.answered?.(settlement?.by === "operator" ? settlement.answer : undefined);
  if (signal.aborted) return NOT_STARTED;
  if (!settlement) return { ...refusal(verdict, `${verdict.reason} ${adviceFor(call, verdict)}`, true), by: "other" };
  const { by, answer } = settlement;
  if (by === "operator" && answer.outcome === "deny") {
    const now = rejudge();
    if (isForbidden(now)) return { ...refusal(now), stop: answer.stop };
    const words = answer.message ? `: ${answer.message}` : ". Do not try it another way; ask how to go on.";
    return { ...refusal(verdict, `The user declined this call${words}`), stop: answer.stop, by };
  }
  const refused = by === "hook" && refusalByHook(answer);
  if (refused) return refused;

  const { rules, input } = answer as Pick<HookVerdict, "rules" | "input">;
  if (rules) await caller.guard.apply(rules);
  const approved = await changed(call, input, caller);
  if ("status" in approved) return approved;
  const latest = judgeCall(approved, caller);
  // A yes to the call as it was shown outlasts a change of mode.
  if (input ? latest.decision === "deny" : isForbidden(latest)) return refusal(latest);
  return { call: approved, approved: input, decided: { by, reason: verdict.reason } };
}

/** What the model should do about an ask that nobody answered. */
function adviceFor({ effects }: ReadyCall, { unknown }: Ruling): string {
  if (effects.some(({ kind }) => kind === "question")) {
    return "Nobody is there to answer. Choose what seems best, go on, and say what you assumed.";
  }
  if (unknown) {
    return "Nobody is there to approve that. Spell out the path or the command, with no variable, substitution or piped script, so that it can be judged.";
  }
  return "This needs the user's approval, and none came. Do not work around it: go on with what does not depend on it, and say what is left.";
}

const changed = async (call: ReadyCall, input: JsonObject | undefined, { toolEnv }: Caller) =>
  input ? await withInput(call.id, call.tool, fitFor(call.tool, input).input, toolEnv) : call;

function decisionOf(outcome: Permitted | Refused): Decided {
  if ("call" in outcome) return { decision: "allowed", by: outcome.decided.by, reason: outcome.decided.reason };
  const { by, denied, content } = outcome;
  return { decision: "denied", by: by ?? denied?.verdict.by ?? "other", reason: textOf(content) };
}

function refusalByHook({ block, stop }: HookVerdict): Settled | undefined {
  const reason = block ?? stop;
  if (reason === undefined) return undefined;
  return {
    ...refusal({ decision: "deny", by: "hook", reason }, `A hook refused this call: ${reason}`),
    hookStop: stop,
  };
}

type Settlement = { by: "operator"; answer: Answer } | { by: "hook"; answer: HookVerdict };

async function askFor(call: ReadyCall, verdict: Ruling, { guard, toolEnv }: Caller): Promise<Ask> {
  const { id, tool, input, effects } = call;
  return {
    kind: "tool",
    tool_use_id: id,
    tool_name: tool.name,
    input,
    reason: verdict.reason,
    reason_detail: verdict,
    suggestions: guard.suggestions(tool.name, effects),
    blocked_path: verdict.path,
    diff: await tool.preview?.(input, toolEnv).then((diff) => diff && toolEnv.mask(diff), () => undefined),
    cwd: effects.some((effect) => effect.kind === "command") ? toolEnv.shellFolder : undefined,
    mode: guard.mode,
  };
}

/** The first answer, from the user or from a hook, or nothing once neither has decided. The loser's request is withdrawn. */
async function settleAsk(call: ReadyCall, asking: Asking, caller: Caller) {
  const { hooks } = caller;
  const over = new AbortController();
  const signal = hooks ? AbortSignal.any([asking.signal, over.signal]) : asking.signal;
  const fromUser = caller.ask({ ...asking, signal })
    .then((answer): Settlement | undefined => answer && { by: "operator", answer });
  if (!hooks) return await fromUser;
  const fromHooks = hooks.asked(call, asking.ask, signal).then((answer): Settlement | undefined =>
    (answer.block ?? answer.stop ?? answer.permission) === undefined ? undefined : { by: "hook", answer }
  );
  try {
    return await Promise.race([fromUser, fromHooks]) ?? await fromUser ?? await fromHooks;
  } finally {
    over.abort();
  }
}
