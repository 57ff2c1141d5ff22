// Whether a call may run: the hooks' say, the guard's verdict and the user's answer.
import { type JsonObject, textOf } from "../protocol/messages.ts";
import type { CallHooks, Decided, HookVerdict, ReadyCall, Ruling } from "./call-watcher.ts";
import { type Judge, judgeCall } from "./judge-call.ts";
import { withInput } from "./prepare-call.ts";
import { type Asker, askFor, settleAsk } from "./settle-ask.ts";
import { NOT_STARTED, refusal, type Settled } from "./settled.ts";

export interface Permitter extends Judge, Asker {
  features: { callWatcher?: CallHooks; readable?: string[] }[];
}

/** A call that may run. */
export interface Permitted {
  call: ReadyCall;
  /** The input that came back with the yes to its ask. */
  approved?: JsonObject;
  decided: Omit<Decided, "decision">;
}

/** A call that may not, and who said so if it was not the guard. */
type Refused = Settled & { by?: Decided["by"] };

export const watcherOf = ({ features }: Permitter) => features.find((feature) => feature.callWatcher)?.callWatcher;

/** `said` is what the hooks said of the call beforehand. */
export async function permitCall(call: ReadyCall, caller: Permitter, signal: AbortSignal) {
  const watcher = watcherOf(caller);
  const said = await watcher?.before(call, signal) ?? {};
  const outcome = await permit(call, said, caller, signal);
  await watcher?.decided("call" in outcome ? outcome.call : call, decisionOf(outcome), signal);
  return { outcome: signal.aborted ? NOT_STARTED : outcome, said };
}

async function permit(written: ReadyCall, said: HookVerdict, caller: Permitter, signal: AbortSignal) {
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
  caller: Permitter,
  signal: AbortSignal,
): Promise<Permitted | Refused> {
  const ask = await askFor(call, verdict, caller);
  const settlement = await settleAsk(call, { ask, signal, rejudge }, caller, watcherOf(caller));
  if (signal.aborted) return NOT_STARTED;
  if (!settlement) {
    const advice = "This needs the user's approval or answer, and none came. Do not work around it: "
      + "go on with what does not depend on it, and say what is left.";
    return { ...refusal(verdict, `${verdict.reason} ${advice}`, true), by: "other" };
  }
  const { by, answer } = settlement;
  if (by === "operator" && answer.outcome === "deny") {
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
  if (latest.decision === "deny") return refusal(latest);
  return { call: approved, approved: input, decided: { by, reason: verdict.reason } };
}

const changed = async (call: ReadyCall, input: JsonObject | undefined, { toolEnv }: Permitter) =>
  input ? await withInput(call.id, call.tool, input, toolEnv) : call;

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
