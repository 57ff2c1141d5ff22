// Makes room in a full context: by dropping old tool output if that is enough, else by a summary. Nothing is erased.
import { messageOf } from "../../protocol/errors.ts";
import type { Message } from "../../protocol/messages.ts";
import type { BodyOf } from "../../protocol/rows.ts";
import { tokensIn } from "../../providers/token-estimate.ts";
import type { Agent } from "../agent.ts";
import type { ModelChain } from "../call-model.ts";
import { compactionPoint, contextSize, windowOf } from "../context-size.ts";
import { sessionState, standingInstructions, userWords } from "./carry-over.ts";
import { setAsideLargest, setAsideSurplus } from "./set-aside.ts";
import { summarise } from "./summarise.ts";

/** The share of the window that the newest messages may keep, word for word. */
const RECENT_SHARE = 0.15;
/** Each compaction costs the prompt cache, so dropping output counts only if it leaves the window this empty. */
const CLEARED_SHARE = 0.5;

/** A single input or result above this share goes to a file, since no summary would leave room beside it. */
const LARGEST_SHARE = 0.5;
/** When all else has been done, so does one above this share. */
const SMALL_SHARE = 0.05;

/** The share that the results of one reply may fill together. */
const UNREAD_SHARE = 0.35;
/** Above this share, not even the last reply and its results can stay beside a summary. */
const LAST_STEP_SHARE = 0.7;

const LEAST_TOKENS = 600;

export interface Compacting {
  trigger: BodyOf<"compaction">["trigger"];
  /** What the user wants the summary to keep. */
  instructions?: string;
  models: ModelChain;
  signal: AbortSignal;
}

/** Where the newest messages that fit in `tokens` begin. */
function recentFrom(messages: Message[], tokens: number): number {
  let start = messages.length;
  while (start > 0 && (tokens -= tokensIn(messages.slice(start - 1, start))) >= 0) start--;
  return start;
}

/** Whether there is anything to make smaller: a conversation of one request is not. */
export const canCompact = ({ transcript }: Agent) =>
  transcript.history.context.messages.some((m) => m.role === "assistant");

/** After an overflow, the window is at most what was just refused, whatever the catalogue says. */
function usableWindow({ transcript }: Agent, { trigger, models }: Compacting): number {
  const contextWindow = windowOf(models.current);
  return trigger === "overflow" ? Math.min(contextWindow, contextSize(transcript.history.context)) : contextWindow;
}

/** Makes a full context fit, by the gentlest means that do. Says whether anything could be done. */
export async function makeRoom(agent: Agent, compacting: Compacting): Promise<boolean> {
  const window = usableWindow(agent, compacting);
  const isFull = () => contextSize(agent.transcript.history.context) > compactionPoint(window);
  let hasChanged = false;
  while (setAsideLargest(agent, Math.max(window * LARGEST_SHARE, LEAST_TOKENS))) hasChanged = true;
  if (setAsideSurplus(agent, Math.max(window * UNREAD_SHARE, LEAST_TOKENS))) hasChanged = true;
  if ((!hasChanged || isFull()) && canCompact(agent)) {
    await compact(agent, compacting);
    hasChanged = true;
  }
  while (isFull() && setAsideLargest(agent, Math.max(window * SMALL_SHARE, LEAST_TOKENS))) hasChanged = true;
  return hasChanged;
}

export async function compact(agent: Agent, compacting: Compacting): Promise<void> {
  const { transcript, hooks } = agent;
  const { trigger, signal } = compacting;
  const tokens_before = contextSize(transcript.history.context);
  const start = { trigger, instructions: compacting.instructions, tokens: tokens_before };
  const added = await hooks?.beforeCompaction(start, signal);
  const instructions = [compacting.instructions, added].filter(Boolean).join("\n\n");

  const summary = await shrink(agent, tokens_before, { ...compacting, instructions });
  const tokens_after = contextSize(transcript.history.context);
  const method = summary === undefined ? "digest" : "summary";
  await hooks?.afterCompaction({ method, trigger, tokens_before, tokens_after, summary }, signal);
}

/** Resolves to the summary, if one was needed. */
async function shrink(agent: Agent, tokens_before: number, compacting: Compacting): Promise<string | undefined> {
  const { transcript } = agent;
  const { trigger, signal } = compacting;
  const row = { type: "compaction", trigger, tokens_before } as const;
  transcript.showUser({ ...row, state: "started", stages: ["clear", "summary"] });
  try {
    const window = usableWindow(agent, compacting);
    const tellAgain = standingInstructions(agent, window);
    if (trigger !== "manual" && clearOldOutput(agent, window)) {
      tellAgain();
      return void transcript.showUser({ ...row, state: "ended", exit: "landed", stage: "clear" });
    }
    transcript.showUnsaved({ ...row, state: "progress", stage: "summary" });
    const summary = await replaceBySummary(agent, window, compacting);
    tellAgain();
    const summary_tokens = tokensIn(transcript.history.context.messages.slice(0, 1));
    transcript.showUser({ ...row, state: "ended", exit: "landed", stage: "summary", summary_tokens });
    return summary;
  } catch (error) {
    transcript.showUser({
      ...row,
      state: "ended",
      exit: signal.aborted ? "cancelled" : "failed",
      reason: messageOf(error),
    });
    throw error;
  }
}

function clearOldOutput({ transcript, toolEnv }: Agent, window: number): boolean {
  const { context } = transcript.history;
  const { messages } = context;
  // The model has not yet read the last reply's results.
  const lastReply = messages.findLastIndex((message) => message.role === "assistant");
  const before = Math.min(lastReply, recentFrom(messages, window * RECENT_SHARE));
  const freed = tokensIn(messages.slice(0, before).filter((message) => message.role === "tool"));
  if (contextSize(context) - freed > window * CLEARED_SHARE) return false;
  transcript.record({ type: "compaction", method: "clear", before });
  toolEnv.seen.forget();
  return true;
}

async function replaceBySummary(agent: Agent, window: number, compacting: Compacting): Promise<string> {
  const { context } = agent.transcript.history;
  const { messages } = context;
  const lastReply = messages.findLastIndex((message) => message.role === "assistant");
  // What the user has just asked stays, and so do results that the model has yet to read, unless that step is huge.
  const unanswered = messages.findLastIndex((message) => message.role !== "user") + 1;
  const isMidTurn = messages[lastReply + 1]?.role === "tool";
  const canStay = tokensIn(messages.slice(lastReply, lastReply + 1)) < window * RECENT_SHARE
    && tokensIn(messages.slice(lastReply, unanswered)) < Math.max(window * LAST_STEP_SHARE, 2 * LEAST_TOKENS);
  const keepFrom = isMidTurn && canStay ? lastReply : unanswered;

  const notes = await summarise(agent, messages.slice(0, unanswered), window, compacting);
  const summary = [
    "The conversation so far was replaced by this summary. Carry on from it, and read files again before you edit them.",
    userWords(agent, messages.slice(keepFrom), window),
    notes,
    ...sessionState(agent),
  ].filter(Boolean).join("\n\n");
  agent.transcript.record({ type: "compaction", method: "summary", summary, keepFrom });
  agent.toolEnv.seen.forget();
  return notes;
}
