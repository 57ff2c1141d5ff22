// All that the agent knows of providers.
import type { AssistantMessage, Block, Message, ToolSpec } from "../protocol/messages.ts";
import type { Effort } from "../protocol/modes.ts";
import type { BodyOf, Stop, Usage } from "../protocol/rows.ts";

export interface ModelRequest {
  system: string;
  tools: readonly ToolSpec[];
  /** Usually the last request's messages, the same objects, with more at the end: those are not encoded again. */
  messages: readonly Message[];
  effort?: Effort;
  /** Keeps the tools listed, so that the prefix holds, and forbids calling them. */
  forbidTools?: boolean;
  /** Shortens the time for which an outage is waited out. */
  patienceMs?: number;
  sessionId: string;
  signal: AbortSignal;
}

type PartialRow = BodyOf<"block_start" | "text_delta" | "reasoning_delta" | "tool_input_delta" | "retracted">;

/** Hears a reply while it is on its way. */
export interface ReplyListener {
  /** Absent when nobody watches the stream. */
  partial?(row: PartialRow): void;
  /** A block is whole. Its reply can still fail, and be tried again. */
  block?(block: Block, messageId: string): void;
  status?(row: BodyOf<"wait" | "rate_limit" | "notice">): void;
}

export interface Reply {
  message: AssistantMessage;
  /** Absent when the signal cut the reply short; the message then holds only the text that had arrived. */
  stop?: Stop;
  /** Why the provider refused, when it said. */
  refusal?: string;
  usage: Usage;
  /** Absent for an unpriced model. */
  costUsd?: number;
}

export interface ModelFacts {
  contextWindow: number;
  images: boolean;
  /** Whether it was trained to edit files by patch. */
  editsByPatch: boolean;
  /** Whether it has so few parameters, or so small a window, that it does best with few tools and a short prompt. */
  isSmall: boolean;
}

/** A model as one conversation uses it. */
export interface Model {
  /** As users spell it, with any family prefix. */
  id: string;
  family: string;
  facts: ModelFacts;
  /** Makes one call, with its retries. Rejects with a `ProviderError`, and never because of the signal. */
  reply(request: ModelRequest, listener: ReplyListener): Promise<Reply>;
}
