import { readTail } from "../../../lib/journal/read-records.ts";
import { parseRecord } from "../../../lib/journal/records.ts";
import { replay } from "../../../lib/journal/rows-of.ts";
import { sessionWithId } from "../../../lib/journal/store.ts";
import { attempt } from "../../../lib/protocol/errors.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import { Conversation } from "../chat/conversation.ts";

const TAIL_BYTES = 128 * 1024;
const TAIL_ROWS = 60;

/** The end of a session, drawn as its chat would draw it. It is read from the journal, and so disturbs no window. */
export class Preview {
  #made: { key: string; conversation: Conversation } | undefined;

  constructor(private readonly place: Place, private readonly redraw: () => void) {}

  lines({ id, cwd }: { id: string; cwd: string }, width: number, height: number): string[] {
    const saved = sessionWithId(this.place, id);
    if (!saved) return [];
    const key = `${id} ${saved.bytes}`;
    if (this.#made?.key !== key) {
      const conversation = new Conversation({ ...this.place, cwd }, this.redraw);
      conversation.log.clear();
      const tail = attempt(() => readTail(saved.file, saved.bytes, TAIL_BYTES).toString()) ?? "";
      const records = tail.split("\n").flatMap((line) => parseRecord(line) ?? []);
      for (const row of replay(records, id).slice(-TAIL_ROWS)) conversation.take(row);
      this.#made = { key, conversation };
    }
    return this.#made.conversation.log.live(width).slice(1).slice(-height);
  }
}
