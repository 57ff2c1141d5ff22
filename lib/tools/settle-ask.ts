// Gets the answer to a call's ask, from whoever holds the session or from a hook: the first to decide.
import type { Answer, Ask } from "../protocol/asks.ts";
import type { CallHooks, HookVerdict, ReadyCall, Ruling } from "./call-watcher.ts";
import type { Judge } from "./judge-call.ts";

/** An ask on its way to whoever holds the session. */
export interface Asking {
  ask: Ask;
  signal: AbortSignal;
  /** The verdict as it would be now, for after a change of mode or rules. */
  rejudge(): Ruling;
}

export interface Asker {
  /** Resolves to nothing when nobody answers. */
  ask(asking: Asking): Promise<Answer | undefined>;
}

export type Settlement = { by: "operator"; answer: Answer } | { by: "hook"; answer: HookVerdict };

export async function askFor(call: ReadyCall, verdict: Ruling, { guard, toolEnv }: Judge): Promise<Ask> {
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

/** Resolves to nothing once neither has decided. The loser's request is withdrawn. */
export async function settleAsk(call: ReadyCall, asking: Asking, asker: Asker, watcher?: CallHooks) {
  const over = new AbortController();
  const signal = watcher ? AbortSignal.any([asking.signal, over.signal]) : asking.signal;
  const fromUser = asker.ask({ ...asking, signal })
    .then((answer): Settlement | undefined => answer && { by: "operator", answer });
  if (!watcher) return await fromUser;
  const fromHooks = watcher.asked(call, asking.ask, signal).then((answer): Settlement | undefined =>
    (answer.block ?? answer.stop ?? answer.permission) === undefined ? undefined : { by: "hook", answer }
  );
  try {
    return await Promise.race([fromUser, fromHooks]) ?? await fromUser ?? await fromHooks;
  } finally {
    over.abort();
  }
}
