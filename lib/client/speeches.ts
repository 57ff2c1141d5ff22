import type { Row, RowOf } from "../protocol/rows.ts";
import { LeakGate } from "./leak-gate.ts";

type Kind = "text" | "reasoning";

/** Where one block of a reply is shown. */
export interface Speech {
  append(delta: string): void;
  finish?(): void;
}

/** A block of a reply while it streams. It gets a speech once it has something to show. */
interface Stream {
  kind: Kind;
  messageId: string;
  /** All that has come, shown or not. */
  text: string;
  shown: string;
  gate?: LeakGate;
  speech?: Speech;
}

const keyOf = ({ message_id, block }: { message_id: string; block: number }) => `${message_id} ${block}`;

/** Shows each word of a reply once, although it comes first in pieces and then whole. */
export class Speeches {
  readonly #streams = new Map<string, Stream>();
  /** What was shown of a reply that is about to come again in mended form. */
  #shownBefore = "";

  /** `start` makes a place for more words, after all that has been shown. */
  constructor(private readonly start: (kind: Kind, messageId: string) => Speech) {}

  /** Takes any row of the main thread, and passes over those that say nothing of a reply's words. */
  take(row: Row): void {
    switch (row.type) {
      case "block_start":
        return this.#begin(row);
      case "text_delta":
      case "reasoning_delta":
        return this.#append(row);
      case "text":
      case "reasoning":
        return this.#takeWhole(row);
      case "retracted":
        return row.mended ? this.#expectMended() : this.close();
      case "step":
      case "outcome":
        return this.close();
    }
  }

  /** The reply is over, whether or not all of it came. */
  close(): void {
    this.#finish();
    this.#streams.clear();
    this.#shownBefore = "";
  }

  #begin(row: RowOf<"block_start">): void {
    this.#finish();
    if (row.of === "tool_call") return;
    const gate = row.of === "text" ? new LeakGate() : undefined;
    this.#streams.set(keyOf(row), { kind: row.of, messageId: row.message_id, text: "", shown: "", gate });
  }

  /** A block whose start was missed is shown when it is whole. */
  #append(row: RowOf<"text_delta" | "reasoning_delta">): void {
    const stream = this.#streams.get(keyOf(row));
    if (!stream) return;
    stream.text += row.text;
    this.#show(stream, stream.gate?.pass(row.text) ?? row.text);
  }

  #takeWhole(row: RowOf<Kind>): void {
    this.#finish();
    const streamed = this.#streams.get(keyOf(row))?.text ?? "";
    this.#streams.delete(keyOf(row));
    const unseen = row.text.startsWith(streamed) ? row.text.slice(streamed.length) : row.text;
    if (streamed.trim() === row.text.trim() || this.#shownBefore.includes(unseen.trim())) return;
    const speech = this.start(row.type, row.message_id);
    // It is finished first, so that it is drawn whole and not as a stream.
    speech.finish?.();
    speech.append(unseen);
  }

  /** The reply comes again under a new id. What was held back of it was a call, and the rest has been shown. */
  #expectMended(): void {
    const shown = [...this.#streams.values()].map((stream) => stream.shown).join("\n");
    for (const stream of this.#streams.values()) stream.gate = undefined;
    this.close();
    this.#shownBefore = shown;
  }

  #finish(): void {
    for (const stream of this.#streams.values()) {
      this.#show(stream, stream.gate?.open() ?? "");
      stream.speech?.finish?.();
    }
  }

  #show(stream: Stream, text: string): void {
    stream.shown += text;
    if (text) (stream.speech ??= this.start(stream.kind, stream.messageId)).append(text);
  }
}
