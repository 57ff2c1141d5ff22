// Bytes that may be too many to hold in memory, a part at a time. A part is good only until the next is asked for.
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { raw } from "./raw-path.ts";

const PART_BYTES = 4 * 1024 * 1024;

export interface Slot {
  offset: number;
  length: number;
}

export function* partsOf(descriptor: number, { offset, length }: Slot): Generator<Uint8Array> {
  const part = Buffer.allocUnsafe(Math.min(length, PART_BYTES));
  for (let done = 0, got; done < length; done += got) {
    got = readSync(descriptor, part, 0, Math.min(part.length, length - done), offset + done);
    if (got === 0) return;
    yield part.subarray(0, got);
  }
}

export function* partsOfFile(path: string, length: number): Generator<Uint8Array> {
  const descriptor = openSync(raw(path), "r");
  try {
    yield* partsOf(descriptor, { offset: 0, length });
  } finally {
    closeSync(descriptor);
  }
}

/** Whether a file begins with these bytes. */
export function beginsWith(path: string, parts: Iterable<Uint8Array>): boolean {
  const [descriptor, own] = [openSync(raw(path), "r"), Buffer.allocUnsafe(PART_BYTES)];
  try {
    for (const part of parts) {
      if (!own.subarray(0, readSync(descriptor, own, 0, part.length, null)).equals(part)) return false;
    }
    return true;
  } finally {
    closeSync(descriptor);
  }
}
