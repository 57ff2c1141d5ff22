import { appendFileSync, closeSync, fdatasyncSync, futimesSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { MercuryError, messageOf } from "../protocol/errors.ts";
import { tryLock, visibleHolder } from "../workspace/lock.ts";
import { currentTenant } from "../workspace/tenant.ts";
import { writeFileSafely } from "../workspace/write-file.ts";
import { labelFile, readLabel, relabel } from "./label.ts";
import { readRecords, readTail } from "./read-records.ts";
import type { JournalRecord } from "./records.ts";

/** Where a session's records go. */
export interface Journal {
  /** Absent when nothing is saved. */
  file?: string;
  records(skipped?: () => void): Iterable<JournalRecord>;
  /** Returns once the record would survive this process being killed. */
  append(record: JournalRecord): void;
  /** Returns once the records would survive the machine losing power. */
  flush(): void;
  close(): void;
}

/** The lock that the process writing a journal holds. */
export const lockOf = (file: string) => `${file}.lock`;

/** A journal that lasts as long as the process. */
export function memoryJournal(earlier: Iterable<JournalRecord> = []): Journal {
  const records = [...earlier];
  return { records: () => records, append: (record) => void records.push(record), flush() {}, close() {} };
}

/** The records that make a session the latest. Opening, retitling and closing one do not. */
const ACTIVITY: JournalRecord["type"][] = ["input", "reply", "spend", "result", "compaction", "rewind"];

/** Takes a journal for writing. A new one reaches the disk with its first input, so idle sessions leave nothing. */
export function openJournal(file: string, earlier: Iterable<JournalRecord> = []): Journal {
  let held = [...earlier];
  const lock = saving(file, () => {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    return tryLock(lockOf(file));
  });
  if ("heldBy" in lock) {
    // A number from another container names some other process here.
    const holder = visibleHolder(lockOf(file)) ? `process ${lock.heldBy}` : "a process in another container";
    const remedy = "end that process, or add --fork to work on a copy";
    throw new MercuryError(`Cannot open the session "${file}": ${holder} is using it; ${remedy}`, "load");
  }

  const old = statSync(file, { throwIfNoEntry: false });
  let idleSince = old;
  let label = old ? readLabel(file) : held.reduce(relabel, {});
  let descriptor: number | undefined;
  // After a crash or a failed write the file may end in half a line, which must not swallow the next record.
  let mayBeTorn = !!old?.size && readTail(file, old.size, 1).toString() !== "\n";
  const isOnDisk = () => !!old?.size || descriptor !== undefined;

  function write(record: JournalRecord): void {
    descriptor ??= openSync(file, "a", 0o600);
    const lineOf = (each: JournalRecord) => `${JSON.stringify(each.type === "journal" ? { ...each, label } : each)}\n`;
    const lines = [...held, record].map(lineOf).join("");
    const text = mayBeTorn ? `\n${lines}` : lines;
    mayBeTorn = true;
    appendFileSync(descriptor, text);
    mayBeTorn = false;
    held = [];
    if (ACTIVITY.includes(record.type)) idleSince = undefined;
    if (idleSince) futimesSync(descriptor, idleSince.atime, idleSince.mtimeMs / 1000);
  }

  let isClosed = false;
  const close = () => {
    if (!isClosed && descriptor !== undefined) closeSync(descriptor);
    isClosed = true;
    lock.release();
  };
  currentTenant()?.atEnd(close);

  return {
    file,
    records: (skipped) => (isOnDisk() ? readRecords(file, skipped) : held),
    append(record) {
      // By now the descriptor's number may be another session's journal.
      if (isClosed) return;
      const before = label;
      label = relabel(label, record);
      if (!isOnDisk() && record.type !== "input") return void held.push(record);
      const isRelabelled = isOnDisk() && label !== before;
      saving(file, () => {
        write(record);
        if (isRelabelled) writeFileSafely(labelFile(file), JSON.stringify(label), { mode: 0o600 });
      });
    },
    flush: () => saving(file, () => isClosed || descriptor === undefined || fdatasyncSync(descriptor)),
    close,
  };
}

function saving<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    const remedy = "make that folder writable with room to spare, or add --ephemeral to save nothing";
    throw new MercuryError(`Cannot save the session to "${file}": ${messageOf(cause)}; ${remedy}`, "internal", {
      cause,
    });
  }
}
