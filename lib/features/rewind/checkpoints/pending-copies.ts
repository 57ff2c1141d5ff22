import { Buffer } from "node:buffer";
import { appendFileSync, closeSync, fstatSync, openSync, readSync } from "node:fs";
import { Descriptor } from "../../../workspace/descriptor.ts";
import { raw } from "./raw-path.ts";

const PART_BYTES = 4 * 1024 * 1024;

export interface Slot {
  offset: number;
  length: number;
}

function* partsOf(descriptor: number, { offset, length }: Slot): Generator<Uint8Array> {
  const part = Buffer.allocUnsafe(Math.min(length, PART_BYTES));
  for (let done = 0, got; done < length; done += got) {
    got = readSync(descriptor, part, 0, Math.min(part.length, length - done), offset + done);
    if (got === 0) return;
    yield part.subarray(0, got);
  }
}

/** Copies of files that may yet change, end to end in one file. */
export class PendingCopies {
  bytes: number;
  readonly #descriptor: Descriptor;

  constructor(file: string) {
    this.#descriptor = new Descriptor(openSync(file, "a+", 0o600));
    this.bytes = fstatSync(this.#descriptor.number).size;
  }

  put(parts: Iterable<Uint8Array>): Slot {
    const offset = this.bytes;
    for (const part of parts) {
      appendFileSync(this.#descriptor.number, part);
      this.bytes += part.length;
    }
    return { offset, length: this.bytes - offset };
  }

  /** For a file that is too large to hold in memory. */
  putFile(path: string, length: number): Slot {
    const source = openSync(raw(path), "r");
    try {
      return this.put(partsOf(source, { offset: 0, length }));
    } finally {
      closeSync(source);
    }
  }

  get(slot: Slot): Iterable<Uint8Array> {
    return partsOf(this.#descriptor.number, slot);
  }

  close(): void {
    this.#descriptor.close();
  }
}
