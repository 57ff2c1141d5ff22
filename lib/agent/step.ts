import { MercuryError, messageOf } from "../protocol/errors.ts";
import type { ToolCall } from "../protocol/messages.ts";
import type { Reply, ReplyListener } from "../providers/model.ts";
import { withMeaning } from "../tools/intake/read-call.ts";
import type { Agent } from "./agent.ts";
import { type ModelChain, requestOf } from "./call-model.ts";
import { compactionPoint, contextSize, learnWindow, prefixSize, windowOf } from "./context-size.ts";
import { Round } from "./round.ts";

const OVERFLOW_RETRIES = 3;

/** A window that is full again at each of this many steps has no room to work in, and every summary costs money. */
const MOST_REFILLS = 5;

/** For each turn, how many steps in a row have begun with a full window. */
const refills = new WeakMap<ModelChain, number>();

export interface Step {
  reply: Reply;
  calls: ToolCall[];
  /** Holds the read-only calls that have already started. */
  round: Round;
}

/** Makes one model call and records its reply, first making the context fit if it must. */
export async function takeStep(
  agent: Agent,
  models: ModelChain,
  signal: AbortSignal,
  forbidTools: boolean,
): Promise<Step> {
  const { transcript } = agent;
  const { context } = transcript.history;

  const makeRoom = async (trigger: "auto" | "overflow") => {
    if (!await (await import("./compaction/compact.ts")).makeRoom(agent, { trigger, models, signal })) return false;
    await agent.tellNews();
    return true;
  };

  if (isFull(contextSize(context), models)) await makeRoom("auto");

  for (let overflows = 0;;) {
    try {
      return await callModel(agent, models, signal, forbidTools);
    } catch (error) {
      const kind = error instanceof MercuryError && error.kind;
      if (kind === "context_overflow") {
        learnWindow(models.current, messageOf(error));
        if (overflows++ < OVERFLOW_RETRIES && await makeRoom("overflow")) continue;
        throw new MercuryError(
          `${messageOf(error)}. The tools and guides alone take about ${prefixSize(context)} tokens; use --lean or a `
            + `model with a larger window, or give this one's in models.${models.current.id}.contextWindow`,
          kind,
        );
      }
      const hasImages = context.messages.some(({ content }) => content.some((part) => part.type === "image"));
      if (kind !== "image" || !hasImages) throw error;
      transcript.record({ type: "compaction", method: "images" });
      transcript.warn(
        "image_rejected",
        "The provider rejected an image, so the conversation goes on without its images",
      );
    }
  }
}

function isFull(size: number, models: ModelChain): boolean {
  const window = windowOf(models.current);
  const count = size > compactionPoint(window) ? (refills.get(models) ?? 0) + 1 : 0;
  refills.set(models, count);
  if (count <= MOST_REFILLS) return count > 0;
  throw new MercuryError(
    `Cannot go on: the ${window}-token window of ${models.current.id} was full again after each of ${MOST_REFILLS} compactions; use --lean, or a model with a larger window`,
    "refill_breaker",
  );
}

async function callModel(agent: Agent, models: ModelChain, signal: AbortSignal, forbidTools: boolean): Promise<Step> {
  const { transcript } = agent;
  const newRound = () => new Round(agent, { signal, update: (row) => transcript.showUnsaved(row) });
  let round = newRound();
  let roundOf: string | undefined;
  /** A reply that is tried again has a new id, and what its first try started is dropped. */
  const roundFor = (messageId: string) => {
    if (roundOf !== undefined && roundOf !== messageId) {
      round.end();
      round = newRound();
    }
    roundOf = messageId;
    return round;
  };

  const listener: ReplyListener = {
    partial: transcript.viewer.partial ? (row) => transcript.showUnsaved(row) : undefined,
    block: (block, messageId) => void (block.type === "tool_call" && !forbidTools && roundFor(messageId).add(block)),
  };
  try {
    const reply = await models.reply({ ...requestOf(agent, signal), forbidTools }, listener);
    const content = reply.message.content.map((block) =>
      block.type === "tool_call" ? withMeaning(block, agent.toolbox) : block
    );
    const message = { ...reply.message, content };
    if (reply.stop || content.length > 0) transcript.record({ type: "reply", ...reply, message });
    return { reply, calls: message.content.filter((block) => block.type === "tool_call"), round: roundFor(message.id) };
  } catch (error) {
    round.end();
    throw error;
  }
}
