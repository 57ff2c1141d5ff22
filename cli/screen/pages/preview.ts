import { readTail } from "../../../lib/journal/read-records.ts";
import { parseRecord } from "../../../lib/journal/records.ts";
import { replay } from "../../../lib/journal/rows-of.ts";
import { type SavedSession, sessionWithId } from "../../../lib/journal/store.ts";
import { attempt } from "../../../lib/protocol/errors.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import { Conversation } from "../chat/conversation.ts";

const TAIL_BYTES = 128 * 1024;
const TAIL_ROWS = 60;
const FRESH_MS = 1000;

/** The end of a session, drawn as its chat would draw it. It is read from the journal, and so disturbs no window. */
export class Preview {
  #found: { row: object; at: number; saved: SavedSession | undefined } | undefined;
  #made: { key: string; conversation: Conversation } | undefined;

  constructor(private readonly place: Place, private readonly redraw: () => void) {}

  /** The board sends a new `row` when something happens. Frames in between, one for each key, leave the disk alone. */
  lines(row: { id: string; cwd: string }, width: number, height: number): string[] {
    const { id, cwd } = row;
    if (this.#found?.row !== row || Date.now() - this.#found.at > FRESH_MS) {
      this.#found = { row, at: Date.now(), saved: sessionWithId(this.place, id) };
    }
    const { saved } = this.#found;
    if (!saved) return [];
    const key = `${id} ${saved.bytes}`;
    if (this.#made?.key !== key) {
      const conversation = new Conversation({ ...this.place, cwd }, this.redraw);
      conversation.log.clear();
      const tail = attempt(() => readTail(saved.file, saved.bytes, TAIL_BYTES).toString()) ?? "";
      const records = tail.split("\n").flatMap((line) => parseRecord(line) ?? []);
      for (const each of replay(records, id).slice(-TAIL_ROWS)) conversation.take(each);
      this.#made = { key, conversation };
    }
    return this.#made.conversation.log.live(width).slice(1).slice(-height);
  }
}
