// The guard's verdict on a call, with the little that features may add to it. None of that lifts a deny or ask rule.
import type { Effect } from "../permissions/effects.ts";
import type { Guard } from "../permissions/guard.ts";
import { covers } from "../settings/folders.ts";
import { realPath } from "../workspace/real-path.ts";
import type { HookVerdict, ReadyCall, Ruling } from "./call-watcher.ts";
import type { ToolEnv } from "./tool-env.ts";

export interface Judge {
  guard: Guard;
  toolEnv: ToolEnv;
  features: { readable?: string[] }[];
  /** The user needs nobody's approval, so of all that stops the model only deny rules and safety rules hold. */
  isUser?: boolean;
}

const OWN_COMMAND: Ruling = { decision: "allow", by: "mode", reason: "The user gave this command." };
const HOOK_ALLOWS: Ruling = { decision: "allow", by: "hook", reason: "A hook allows this." };
const HOOK_ASKS: Ruling = { decision: "ask", by: "hook", reason: "A hook asks before this." };

/** Whether no yes could lift a verdict. dontAsk also refuses what would only have asked. */
export const isForbidden = ({ decision, by, ask }: Ruling): boolean => decision === "deny" && by !== "mode" && !ask;

/** A hook's `ask` acts as an ask rule does, and its `allow` answers only what the mode would ask. */
export function judgeCall(call: ReadyCall, judge: Judge, permission?: HookVerdict["permission"]): Ruling {
  const { guard } = judge;
  const verdict = withReadableFolders(call, judge);
  if (judge.isUser) return isForbidden(verdict) ? verdict : OWN_COMMAND;
  if (permission === "ask" && verdict.decision === "allow" && guard.mode !== "sovereign") {
    return guard.mode === "dontAsk" ? { ...HOOK_ASKS, decision: "deny" } : HOOK_ASKS;
  }
  if (permission !== "allow" || verdict.decision !== "ask" || verdict.by !== "mode") return verdict;
  // The verdict names only its gravest cause, which can hide an ask rule.
  const isForTheUser = (effect: Effect) =>
    effect.kind === "question" || guard.judge(call.tool.name, [effect]).ask === "rule";
  return call.effects.some(isForTheUser) ? verdict : HOOK_ALLOWS;
}

function withReadableFolders({ tool, effects }: ReadyCall, { guard, toolEnv, features }: Judge): Ruling {
  const verdict = guard.judge(tool.name, effects);
  if (verdict.decision === "allow" || verdict.by !== "mode" || verdict.ask) return verdict;
  const folders = features.flatMap((feature) => feature.readable ?? []);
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
