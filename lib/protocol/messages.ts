// The conversation as Mercury keeps it, whatever the wire. These shapes are stored in journals, and never mutated.

export type JsonObject = Record<string, unknown>;

/** Whether a value is an object with keys: neither a list nor null. */
export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export interface TextPart {
  type: "text";
  text: string;
}

export interface ImagePart {
  type: "image";
  media_type: string;
  /** Base64. */
  data: string;
}

export type Part = TextPart | ImagePart;

interface Replayable {
  /** What the provider wants back with this block, such as a signature. Only the codec that wrote it reads it. */
  opaque?: JsonObject;
}

export interface TextBlock extends TextPart, Replayable {
  phase?: "commentary" | "final_answer";
}

export interface ReasoningBlock extends Replayable {
  type: "reasoning";
  text: string;
  redacted?: true;
}

export interface ToolCall extends Replayable {
  type: "tool_call";
  /** Unique within the conversation. */
  id: string;
  name: string;
  input: JsonObject;
  /** Set, beside an empty `input`, when the arguments were not a JSON object. Such a call is answered, never run. */
  malformed?: string;
  /** Set beside `malformed` when the output limit fell inside the arguments. */
  cut?: true;
  /** The tool and input that it was taken to mean, where the model spelled them otherwise. */
  meant?: { name: string; input: JsonObject };
}

export type Block = TextBlock | ReasoningBlock | ToolCall;

export interface UserMessage {
  role: "user";
  content: Part[];
}

export interface AssistantMessage {
  role: "assistant";
  id: string;
  /** The id of the model that wrote it, as users spell it. Another model is sent none of its `opaque` data. */
  model: string;
  content: Block[];
}

/** One follows an assistant message for each of its calls, in the calls' order. */
export interface ToolMessage {
  role: "tool";
  callId: string;
  tool: string;
  content: Part[];
  isError: boolean;
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

/** A tool as the model is told of it. */
export interface ToolSpec {
  name: string;
  description: string;
  schema: JsonObject;
}

export const textPart = (text: string): TextPart => ({ type: "text", text });

/** Parts as one text, in which a picture appears as `[image]`. */
export function textOf(parts: readonly Part[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "[image]")).join("\n");
}
