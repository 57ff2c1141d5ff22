import { type Block, isJsonObject, type JsonObject, type TextBlock } from "../../protocol/messages.ts";
import { parseJson } from "../../protocol/parse-json.ts";
import type { Stop, Usage } from "../../protocol/rows.ts";
import type { Reply, ReplyListener } from "../model.ts";

/** A block on its way. A call's `text` is its arguments so far. */
export type OpenBlock =
  & { position: number; text: string; opaque?: JsonObject }
  & (
    | { type: "text"; phase?: TextBlock["phase"] }
    | { type: "reasoning"; redacted?: true }
    | { type: "tool_call"; id: string; name: string }
  );

export const freshId = (prefix: string) => `${prefix}_${crypto.randomUUID().replaceAll("-", "").slice(-20)}`;

const [THINK, THINK_END] = ["<think>", "</think>"];

function parseArguments(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text) ?? {};
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A reply while it streams. A block is reported whole only when another follows it or the reply has stopped, because
 * until then the output limit may prove to have cut it short.
 */
export class Draft {
  readonly id = freshId("msg");
  usage: Usage = { input_tokens: 0, cached_input_tokens: 0, cache_write_input_tokens: 0, output_tokens: 0 };
  costUsd?: number;
  /** Set once the provider has said why the reply ended. */
  stop?: Stop;
  refusal?: string;
  /** Rises with all that the model writes, and never with a keep-alive. */
  progress = 0;

  #blocks: OpenBlock[] = [];
  #settled: Block[] = [];
  /** The block that more text or reasoning would go into. */
  #current?: OpenBlock;
  #phase?: TextBlock["phase"];
  /** White space alone opens no block. */
  #heldSpace = "";
  /** The text of the cut reply that this one goes on from, until it has been joined to what follows. */
  #earlier = "";
  /** What has arrived since, for as long as it only repeats that text. */
  #echo = "";
  #isResumed = false;
  /** Present from a `<think>` that opens the reply up to its end: what may yet prove to be part of that end. */
  #thinking: string | undefined;
  #followsThinking = false;

  constructor(private model: string, private listener: ReplyListener, private isTaken: (callId: string) => boolean) {}

  get last(): OpenBlock | undefined {
    return this.#blocks.at(-1);
  }

  /** The text from which a cut reply can go on. There is none once it has begun a call or a second text. */
  get resumable(): string | undefined {
    const [first, ...others] = this.#blocks.filter(({ type }) => type !== "reasoning");
    return first?.type === "text" && others.length === 0 ? first.text : undefined;
  }

  /** Makes this the rest of a cut reply. A model that starts over is not made to say anything twice. */
  resume(text: string): void {
    this.#earlier = text;
    this.#isResumed = true;
  }

  /** Makes the next text or reasoning a block of its own. */
  divide(phase?: TextBlock["phase"]): void {
    this.#current = undefined;
    this.#phase = phase;
    this.#heldSpace = "";
  }

  text(piece: string): void {
    if (!this.#earlier) return this.#addText(piece);
    if (piece) this.progress++;
    this.#echo += piece;
    if (!this.#earlier.startsWith(this.#echo)) this.#joinEarlier();
  }

  #joinEarlier(): void {
    if (!this.#earlier) return;
    this.#addText(this.#echo.startsWith(this.#earlier) ? this.#echo : this.#earlier + this.#echo);
    this.#earlier = "";
  }

  #addText(piece: string): void {
    if (this.#current?.type === "text") return this.append(this.#current, piece);
    if (this.#thinking !== undefined) return this.#addThought(piece);
    const text = this.#heldSpace += piece;
    const start = text.trimStart();
    const isFirst = !this.#blocks.some(({ type }) => type === "text");
    if (isFirst && start.startsWith(THINK)) {
      this.#heldSpace = this.#thinking = "";
      this.#addThought(start.slice(THINK.length));
    } else if (start && !(isFirst && THINK.startsWith(start))) this.#openText(this.#followsThinking ? start : text);
  }

  #openText(text: string): void {
    this.append(this.#open({ type: "text", ...(this.#phase && { phase: this.#phase }) }), text);
  }

  /** Servers with no parser for a model's reasoning leave it in the text, between tags. */
  #addThought(piece: string): void {
    const text = this.#thinking + piece;
    const end = text.indexOf(THINK_END);
    const mark = end >= 0 ? end : text.lastIndexOf("<");
    const isHeld = end >= 0 || (mark >= 0 && THINK_END.startsWith(text.slice(mark)));
    const thought = isHeld ? text.slice(0, mark) : text;
    if (thought.trim() || this.#current?.type === "reasoning") this.reasoning(thought);
    this.#thinking = end >= 0 ? undefined : text.slice(thought.length);
    if (end < 0) return;
    this.#followsThinking = true;
    this.#addText(text.slice(end + THINK_END.length));
  }

  reasoning(piece = ""): OpenBlock & { type: "reasoning" } {
    const block = this.#current?.type === "reasoning" ? this.#current : this.#open({ type: "reasoning" });
    this.append(block, piece);
    return block;
  }

  /** Opens a call. One whose id is missing, or was used before, is given a new one. */
  call(givenId: string | undefined, name: string, json = ""): OpenBlock & { type: "tool_call" } {
    this.#joinEarlier();
    const isUsable = givenId && !this.isTaken(givenId)
      && !this.#blocks.some((block) => block.type === "tool_call" && block.id === givenId);
    const block = this.#open({ type: "tool_call", id: isUsable ? givenId : freshId("call"), name });
    this.append(block, json);
    return block;
  }

  append(block: OpenBlock, piece: string): void {
    if (!piece) return;
    block.text += piece;
    this.progress++;
    if (!this.listener.partial) return;
    const [message_id, position] = [this.id, block.position];
    this.listener.partial(
      block.type === "tool_call"
        ? { type: "tool_input_delta", message_id, block: position, json: piece }
        : { type: block.type === "text" ? "text_delta" : "reasoning_delta", message_id, block: position, text: piece },
    );
  }

  /** The reply, once it has a stop. */
  finish(): Reply {
    this.#joinEarlier();
    if (this.#heldSpace.trim()) this.#openText(this.#heldSpace);
    const wasCutOff = this.stop === "max_tokens" || this.stop === "refusal";
    for (const block of this.#blocks.slice(this.#settled.length)) {
      const isCutOff = wasCutOff && (block === this.last || !block.text);
      const json = block.type === "tool_call" ? block.text.trim() : "";
      this.#settle(block, isCutOff ? undefined : parseArguments(json || "{}"), isCutOff);
    }
    const hasCalls = this.#settled.some((block) => block.type === "tool_call");
    const naturalStop = hasCalls ? "tool_use" : "end_turn";
    const stop = this.stop === "end_turn" || this.stop === "tool_use" ? naturalStop : this.stop;
    return { ...this.#reply(this.#settled), stop, ...(this.refusal && { refusal: this.refusal }) };
  }

  /** The text that had arrived when the signal came. */
  interrupted(): Reply {
    this.#joinEarlier();
    return this.#reply(this.#blocks.filter(({ type }) => type === "text").map(({ text }) => ({ type: "text", text })));
  }

  /** Tells watchers to forget a reply that failed, or that has been mended. */
  retract(why?: { mended: true }): void {
    if (this.last) this.listener.partial?.({ type: "retracted", message_id: this.id, ...why });
  }

  #reply(content: Block[]): Reply {
    const message = { role: "assistant", id: this.id, model: this.model, content } as const;
    return { message, usage: this.usage, ...(this.costUsd !== undefined && { costUsd: this.costUsd }) };
  }

  #open<const Fields extends Pick<OpenBlock, "type">>(fields: Fields) {
    this.#settleWholeBlocks();
    const opened = { ...fields, position: this.#blocks.length, text: "" };
    const block = this.#current = opened as OpenBlock;
    this.#blocks.push(block);
    this.#heldSpace = "";
    this.progress++;
    this.listener.partial?.({
      type: "block_start",
      message_id: this.id,
      block: block.position,
      of: block.type,
      ...(block.type === "tool_call" && { call_id: block.id, tool: block.name }),
      ...(block.type === "text" && block.phase && { phase: block.phase }),
    });
    return opened;
  }

  /** Calls can stream side by side, so one whose arguments do not parse yet holds back the blocks after it. */
  #settleWholeBlocks(): void {
    for (const block of this.#blocks.slice(this.#settled.length)) {
      const input = block.type === "tool_call" ? parseArguments(block.text) : {};
      if (!input) return;
      this.#settle(block, input);
    }
  }

  #settle({ position: _, ...open }: OpenBlock, input: JsonObject | undefined, isCutOff = false): void {
    // Its signature is bound to a request that the conversation will not keep.
    if (this.#isResumed) delete open.opaque;
    let block: Block;
    if (open.type === "tool_call") {
      const { text, ...call } = open;
      block = input
        ? { ...call, input }
        : { ...call, input: {}, malformed: text || "(no arguments)", ...isCutOff && { cut: true } };
    } else block = open;
    this.#settled.push(block);
    // A malformed call may yet be mended, and those behind it must not start ahead of it.
    if (!this.#settled.some((each) => "malformed" in each && !each.cut)) this.listener.block?.(block, this.id);
  }
}
