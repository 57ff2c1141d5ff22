import {
  type AssistantMessage,
  type Block,
  type Message,
  type Part,
  textPart,
  type ToolMessage,
} from "../../protocol/messages.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Codec } from "./codec.ts";

const UNSEEN_IMAGE = textPart("[An image is left out here: this model cannot see images]");

const isBlank = (part: Part | Block) => part.type === "text" && !/\S/.test(part.text);

/** Turns messages, whichever models wrote them, into items that one endpoint accepts. It takes each once, in order. */
export class History {
  /** Each call's id on the wire, by its id in the conversation. */
  #callIds = new Map<string, string>();
  #usedIds = new Set<string>();
  #lastRole?: Message["role"];

  /** `unsigned` holds messages whose opaque data the provider no longer accepts. */
  constructor(private codec: Codec, private endpoint: Endpoint, private unsigned: WeakSet<Message>) {}

  hasCall(id: string): boolean {
    return this.#callIds.has(id);
  }

  *items(messages: readonly Message[]): Generator<object> {
    const results: ToolMessage[] = [];
    for (const [index, message] of messages.entries()) {
      if (message.role === "user") yield* this.#user(this.#parts(message.content, "(empty message)"));
      else if (message.role === "assistant") yield* this.#assistant(message);
      else {
        results.push(message);
        if (messages[index + 1]?.role !== "tool") yield* this.#results(results.splice(0));
      }
    }
  }

  *#user(parts: Part[]): Generator<object> {
    yield* this.codec.user(parts, this.#lastRole);
    this.#lastRole = "user";
  }

  *#assistant(message: AssistantMessage): Generator<object> {
    const isOwn = message.model === this.endpoint.id;
    const isSigned = isOwn && !this.unsigned.has(message);
    const blocks = message.content
      .filter((block) => !isBlank(block) && (isOwn || block.type !== "reasoning"))
      .map((block) => (isSigned ? block : { ...block, opaque: undefined }))
      .map((block) => (block.type === "tool_call" ? { ...block, id: this.#nameCall(block.id) } : block));
    // Reasoning that led to nothing, as when the output limit fell inside it, is rejected.
    while (blocks.at(-1)?.type === "reasoning") blocks.pop();
    if (blocks.length === 0) return;
    yield* this.codec.assistant(blocks);
    this.#lastRole = "assistant";
  }

  *#results(messages: ToolMessage[]): Generator<object> {
    const moved: Part[] = [];
    const results = messages.map((message) => {
      const callId = this.#callIds.get(message.callId) ?? message.callId;
      const content = this.#parts(message.content, "(no output)").map((part) => {
        // Anthropic refuses anything but text in a result that is an error.
        if (part.type === "text" || (this.codec.imagesInResults && !message.isError)) return part;
        moved.push(textPart(`The image from ${message.tool} call ${callId}:`), part);
        return textPart("[The image follows in the next message]");
      });
      return { ...message, callId, content };
    });
    yield* this.codec.results(results);
    this.#lastRole = "tool";
    if (moved.length > 0) yield* this.#user(moved);
  }

  #parts(content: Part[], ifEmpty: string): Part[] {
    const parts = content.filter((part) => !isBlank(part));
    if (parts.length === 0) return [textPart(ifEmpty)];
    return parts.map((part) => (part.type === "image" && !this.endpoint.images ? UNSEEN_IMAGE : part));
  }

  /** A new name has nine letters and digits, which every wire takes, and depends only on the calls before it. */
  #nameCall(id: string): string {
    let name = id;
    for (let number = this.#usedIds.size; !this.codec.validCallId.test(name) || this.#usedIds.has(name); number++) {
      name = `call${number.toString(36).padStart(5, "0")}`;
    }
    this.#usedIds.add(name);
    this.#callIds.set(id, name);
    return name;
  }
}
