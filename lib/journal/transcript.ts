import { MercuryError } from "../protocol/errors.ts";
import { onceEach } from "../protocol/once-each.ts";
import type { BodyOf, Row, RowBody } from "../protocol/rows.ts";
import { History } from "./history.ts";
import type { Journal } from "./journal.ts";
import type { Replay } from "./lazy-replay.ts";
import type { Entry, JournalRecord } from "./records.ts";
import { enveloped, rowsOf } from "./rows-of.ts";

/** The code of the notice that lines were skipped. */
const DAMAGED = "journal_damaged";

/** Whoever sees a session's rows. */
export interface Viewer {
  show(row: Row): void;
  /** Whether it wants a row for each input taken. */
  echo: boolean;
  /** Whether it wants the rows of a reply that is still streaming. */
  partial: boolean;
}

/** The one way that anything happens in a conversation: it is written, then folded, then shown. */
export class Transcript {
  readonly history = new History();
  /** How many damaged lines the journal held when it was opened. */
  skipped = 0;
  /** Whether the journal held nothing when it was opened. */
  readonly isNew: boolean = true;
  /** The running turn's number. */
  turn: number | undefined;
  /** The notices shown since an outcome last took them. */
  readonly notices: Pick<BodyOf<"notice">, "level" | "text">[] = [];
  #seq = 1;
  /** How many records earlier processes wrote. Each process numbers its rows from 1. */
  #inherited = 0;
  #isClosed = false;
  /** The notices that wait for the `session` row. Absent once it is shown, and where none will be. */
  #held: { text: string; show(): void }[] | undefined;
  readonly #warnOnce = onceEach((text, code: string) => this.warn(code, text));

  constructor(
    readonly sessionId: string,
    readonly journal: Journal,
    readonly viewer: Viewer,
    { opensWithSessionRow = false } = {},
  ) {
    if (opensWithSessionRow) this.#held = [];
    let hasNewDamage = false;
    const skip = () => {
      this.skipped++;
      hasNewDamage = true;
      this.history.context.skip();
    };
    for (const record of journal.records(skip)) {
      this.history.apply(record);
      this.isNew = false;
      this.#inherited++;
      if (record.type === "row" && record.row.type === "notice" && record.row.code === DAMAGED) hasNewDamage = false;
    }
    // A prefix that follows a damaged line is a fresh start only if the process that wrote it knew of the damage.
    if (hasNewDamage) this.history.context.skip();
  }

  record(entry: Entry, { flush = false } = {}): void {
    if (this.#isClosed) throw new MercuryError("The session has ended");
    const record = this.#stamp(entry);
    this.journal.append(record);
    if (flush) this.journal.flush();
    this.history.apply(record);
    if (entry.type !== "input" || this.viewer.echo) this.#show(record);
  }

  /** Shows the user a row that no other entry implies, and records it. The model never reads it. */
  showUser(row: RowBody, parentCallId?: string): void {
    if (this.#holds(row, () => this.showUser(row, parentCallId))) return;
    this.record({ type: "row", row, parentCallId });
    if (row.type === "notice") this.notices.push({ level: row.level, text: row.text });
  }

  /** Tells the user of something that went wrong and stops nothing. */
  warn(code: string, text: string): void {
    this.showUser({ type: "notice", level: "warning", code, text });
  }

  /** As `warn`, but says nothing of a text that it has shown before. */
  warnOnce(code: string, text: string): void {
    this.#warnOnce(text, code);
  }

  /** Shows the `session` row, which goes ahead of every other, and then the notices that waited for it. Only once. */
  announce(sessionRow: () => BodyOf<"session">): void {
    const held = this.#held;
    if (!held) return;
    this.#held = undefined;
    this.showUser(sessionRow());
    if (this.skipped > 0) this.warn(DAMAGED, `Skipped ${this.skipped} damaged line(s) in "${this.journal.file}"`);
    for (const notice of held) notice.show();
  }

  /** The texts of the notices that still wait, for a session that ends before its first row. */
  takeHeldNotices(): string[] {
    return this.#held?.splice(0).map(({ text }) => text) ?? [];
  }

  /** Shows a row that is worth nothing later, such as a delta or progress, without recording it. */
  showUnsaved(row: RowBody, parentCallId?: string): void {
    if (this.#holds(row, () => this.showUnsaved(row, parentCallId))) return;
    this.#show(this.#stamp({ type: "row", row, parentCallId }));
  }

  /** Tells the model something that the user is not shown, unless that is already the latest news on its topic. */
  tellModel(text: string, topic?: string): void {
    if (topic === undefined || this.history.context.topics.get(topic) !== text) {
      this.record({ type: "news", text, topic });
    }
  }

  /**
   * The recorded rows after the one of this number, and the number of the latest row. From 0, from a number not yet
   * given or across a rewind, they are the `whole` session, numbered afresh. They are read as they are taken.
   */
  since(
    afterSeq: number,
    makeReplay: (read: () => Iterable<JournalRecord>, sessionId: string) => Replay,
  ): { rows: Iterable<Row>; whole: boolean; seq: number } {
    if (afterSeq > 0 && afterSeq < this.#seq && !this.#isRewoundAfter(afterSeq)) {
      return { rows: this.#rowsBetween(afterSeq, this.#seq), whole: false, seq: this.#seq - 1 };
    }
    const rows = makeReplay(() => this.journal.records(), this.sessionId);
    this.#seq = Math.max(this.#seq, rows.length + 1);
    return { rows, whole: true, seq: this.#seq - 1 };
  }

  close(): void {
    try {
      this.record({ type: "closed" });
    } catch {
      // The turn that could not be saved has said so already.
    }
    this.#isClosed = true;
    this.journal.close();
  }

  #holds(row: RowBody, show: () => void): boolean {
    if (!this.#held || row.type !== "notice") return false;
    this.#held.push({ text: row.text, show });
    return true;
  }

  /** The records that this process wrote. */
  *#ownRecords(): Generator<JournalRecord> {
    let count = 0;
    for (const record of this.journal.records()) if (count++ >= this.#inherited) yield record;
  }

  #isRewoundAfter(seq: number): boolean {
    for (const record of this.#ownRecords()) if (record.type === "rewind" && record.seq > seq) return true;
    return false;
  }

  *#rowsBetween(after: number, before: number): Generator<Row> {
    for (const record of this.#ownRecords()) {
      for (const [index, body] of rowsOf(record).entries()) {
        const seq = record.seq + index;
        if (seq >= before) return;
        if (seq > after) yield enveloped(body, record, this.sessionId, seq);
      }
    }
  }

  #stamp(entry: Entry): JournalRecord {
    return Object.assign({ type: entry.type, at: new Date().toISOString(), seq: this.#seq, turn: this.turn }, entry);
  }

  #show(record: JournalRecord): void {
    for (const body of rowsOf(record)) this.viewer.show(enveloped(body, record, this.sessionId, this.#seq++));
  }
}
