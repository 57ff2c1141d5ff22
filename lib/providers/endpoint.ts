// Where the family table meets the wires: the table says where and how, and a codec speaks.
import type { JsonObject } from "../protocol/messages.ts";
import type { Effort } from "../protocol/modes.ts";

export type Wire = "messages" | "responses" | "gemini" | "chat" | "ollama" | "converse";

/** The parts of a request that are only nice to have. */
export type Extra = "stream_options" | "summary" | "eager_input" | "replayed_reasoning";

/** How one provider departs from plain chat completions. */
export interface Quirks {
  /** The field that carries the output cap; `max_tokens` when absent. */
  capField?: "max_tokens" | "max_completion_tokens";
  /** The body fields that ask for an effort; `reasoning_effort` when absent. */
  effort?(effort: Effort | undefined): JsonObject;
  /** Further body fields. */
  body?(sessionId: string): JsonObject;
  /** Reasoning goes back in the field that it came in. This one is for a provider that wants it even when none came. */
  replayReasoning?: "reasoning_content";
  /** Call ids must be exactly nine letters or digits. */
  shortCallIds?: boolean;
  /** The model has no tool support, so calls are prompted for and read from its text. */
  promptedTools?: boolean;
  /** The body field that holds a reply to a JSON Schema, where the server can do that. */
  constrain?(schema: JsonObject): JsonObject;
}

/** One model at one address. */
export interface Endpoint {
  /** The model's id as users spell it. */
  id: string;
  /** The id that the provider is sent. */
  wireId: string;
  /** The provider's name in messages. */
  label: string;
  wire: Wire;
  /** Without a trailing slash. The codec adds its own path, such as `/v1/messages` or `/chat/completions`. */
  baseUrl: string;
  /** The credential and any other headers. `renew` follows a 401, and drops a cached credential. */
  headers(sessionId: string, renew: boolean): Promise<Record<string, string>>;
  /** For a cloud that signs each request: all the headers to send. */
  sign?(url: URL, headers: Record<string, string>, body: Uint8Array): Promise<Record<string, string>>;
  /** Records that the service refused the credential, and returns the remedy to show. */
  refused(status: number, message: string): Promise<string>;
  /** Absent unless the user set it or the wire requires one. */
  maxOutputTokens?: number;
  /** The cap to send when there is no other, since some hosts would stop a reply at 2,048 tokens. */
  usualCap?: number;
  /** What the server has rejected. */
  without?: readonly Extra[];
  /** `adaptive` and `budget` are the Messages wire's two ways; other wires only ask whether it is `off`. */
  reasoning: "off" | "adaptive" | "budget";
  /** The efforts that it takes. Another is snapped to the nearest, and none is sent when this is empty. */
  efforts: readonly Effort[];
  /** Whether it sees pictures. If not, each is replaced by a note. */
  images: boolean;
  /** See `ModelFacts`. */
  isSmall?: boolean;
  promptCaching: boolean;
  idleTimeoutMs: number;
  /** How long a reply may take to begin, where that differs from the idle limit. */
  startTimeoutMs?: number;
  /** For a local server, whose prefill can be silent for minutes: while this says true, silence is not a fault. */
  alive?(): Promise<boolean>;
  quirks: Quirks;
}
