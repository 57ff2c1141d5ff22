// Many sessions' streams on one pipe. A frame is a line of its channel, its kind and its length, and then that many bytes.
import { Buffer } from "node:buffer";

export interface Frame<Kind> {
  channel: number;
  kind: Kind;
  bytes: Uint8Array;
}

const NEWLINE = 10;

export const frameOf = (channel: number, kind: string, text = "") =>
  `${channel} ${kind} ${Buffer.byteLength(text)}\n${text}`;

/** A `data` frame is part of a stream, and comes in pieces as it arrives. Any other comes whole. */
export async function* framesOf<Kind extends string>(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Frame<Kind>> {
  let head = "";
  let open: { channel: number; kind: Kind; missing: number; pieces: Uint8Array[] } | undefined;
  for await (let chunk of chunks) {
    while (chunk.length > 0) {
      if (!open) {
        const end = chunk.indexOf(NEWLINE);
        head += Buffer.from(end < 0 ? chunk : chunk.subarray(0, end)).toString();
        if (end < 0) break;
        const [, channel, kind, length] = /^(\d+) (\w+) (\d+)$/.exec(head) ?? [];
        if (!kind) throw new Error(`Cannot read a frame that begins "${head.slice(0, 100)}"`);
        open = { channel: Number(channel), kind: kind as Kind, missing: Number(length), pieces: [] };
        [head, chunk] = ["", chunk.subarray(end + 1)];
      }
      const { channel, kind, pieces } = open;
      const bytes = chunk.subarray(0, open.missing);
      chunk = chunk.subarray(bytes.length);
      if ((open.missing -= bytes.length) === 0) open = undefined;
      if (kind === "data") yield { channel, kind, bytes };
      else if (open) pieces.push(bytes);
      else yield { channel, kind, bytes: Buffer.concat([...pieces, bytes]) };
    }
  }
}

/** One channel's bytes, kept until its reader takes them. */
export class Inflow implements AsyncIterable<Uint8Array> {
  #waiting: Uint8Array[] = [];
  #wake: (() => void) | undefined;
  #hasEnded = false;

  push(bytes: Uint8Array): void {
    this.#waiting.push(bytes);
    this.#wake?.();
  }

  end(): void {
    this.#hasEnded = true;
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    while (this.#waiting.length > 0 || !this.#hasEnded) {
      if (this.#waiting.length === 0) await new Promise<void>((resolve) => (this.#wake = resolve));
      yield* this.#waiting.splice(0);
    }
  }
}
