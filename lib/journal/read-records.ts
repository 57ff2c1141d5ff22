import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { explainDenial, MercuryError } from "../protocol/errors.ts";
import { FORMAT, type JournalRecord, parseRecord } from "./records.ts";

const FIRST_CHUNK = 4096;
const USUAL_CHUNK = 1024 * 1024;
const NEWLINE = 10;

function openToRead(file: string): number {
  try {
    return openSync(file, "r");
  } catch (error) {
    throw explainDenial(file, error);
  }
}

/**
 * A file's lines as bytes, in flat memory. Each is valid only until the next is asked for.
 * Reads start small and grow, so a caller that wants just the head pays for no more.
 */
export function* readLines(file: string): Generator<Buffer> {
  const descriptor = openToRead(file);
  try {
    let buffer = Buffer.allocUnsafe(FIRST_CHUNK);
    let held = 0;
    for (let count; (count = readSync(descriptor, buffer, held, buffer.length - held, null)) > 0;) {
      const filled = buffer.subarray(0, held + count);
      let start = 0;
      for (let end = filled.indexOf(NEWLINE, held); end >= 0; end = filled.indexOf(NEWLINE, start)) {
        if (end > start) yield filled.subarray(start, end);
        start = end + 1;
      }
      held = filled.length - start;
      if (buffer.length < USUAL_CHUNK || held > buffer.length / 2) buffer = Buffer.allocUnsafe(buffer.length * 4);
      filled.copy(buffer, 0, start);
    }
    if (held > 0) yield buffer.subarray(0, held);
  } finally {
    closeSync(descriptor);
  }
}

/** A journal's records in order. A torn or foreign line is passed over, and `skipped` is told. */
export function* readRecords(file: string, skipped?: () => void): Generator<JournalRecord> {
  for (const line of readLines(file)) {
    const record = parseRecord(line.toString());
    if (record?.type === "journal" && record.format > FORMAT) {
      throw new MercuryError(`Cannot read "${file}": a newer Mercury wrote it; run mercury update`, "load");
    }
    if (record) yield record;
    else skipped?.();
  }
}

/** The last `length` bytes of a file of a known size, or all of a shorter one. */
export function readTail(file: string, size: number, length: number): Buffer {
  const descriptor = openToRead(file);
  try {
    const tail = Buffer.allocUnsafe(Math.min(size, length));
    return tail.subarray(0, readSync(descriptor, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(descriptor);
  }
}
