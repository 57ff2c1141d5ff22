import { Buffer } from "node:buffer";
import { appendFileSync, closeSync, mkdirSync, openSync, readSync, unlinkSync } from "node:fs";
import { join } from "node:path";

export interface Slot {
  offset: number;
  length: number;
}

/** Copies of files that may yet change, end to end in one file. It has no name, so not even a crash leaves it behind. */
export class PendingCopies {
  bytes = 0;
  #descriptor: number | undefined;

  constructor(private readonly folder: string) {}

  put(content: Uint8Array): Slot {
    const slot = { offset: this.bytes, length: content.length };
    appendFileSync(this.#descriptor ??= this.#open(), content);
    this.bytes += content.length;
    return slot;
  }

  get({ offset, length }: Slot): Uint8Array {
    const content = Buffer.alloc(length);
    readSync(this.#descriptor!, content, 0, length, offset);
    return content;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #open(): number {
    const file = join(this.folder, `copies-${crypto.randomUUID()}`);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const descriptor = openSync(file, "ax+", 0o600);
    unlinkSync(file);
    return descriptor;
  }
}
