import { Context } from "../../../journal/context.ts";
import { readRecords } from "../../../journal/read-records.ts";
import type { JournalRecord, Prefix } from "../../../journal/records.ts";
import type { Message } from "../../../protocol/messages.ts";

/** A turn in which the model replied. */
export interface Turn {
  ending: "completed" | "unfinished" | "rewound";
  prefix: Prefix | undefined;
  /** It opens with whatever the model was told since its last turn. A rewound turn has none. */
  messages: Message[];
}

/** A session's turns in order, as they were before any compaction. */
export function turnsOf(file: string): Turn[] {
  const context = new Context();
  const turns = new Map<number, Omit<Turn, "messages"> & { end: number }>();
  const damaged = new Set<number>();
  let current = 0;

  function note(record: JournalRecord): void {
    const turn = turns.get(current);
    const end = context.messages.length;
    if (record.type === "rewind") {
      for (const turn of turns.values()) if (turn.end > end) turn.ending = "rewound";
    } else if (record.type === "reply" || (record.type === "result" && turn)) {
      turns.set(current, { ending: "unfinished", prefix: context.prefix, end });
    } else if (turn && isCompletion(record) && !damaged.has(current)) {
      turn.ending = "completed";
    }
  }

  for (const record of readRecords(file, () => damaged.add(current))) {
    current = record.turn ?? current;
    if (record.type !== "compaction") context.apply(record);
    note(record);
  }

  let start = 0;
  return [...turns.values()].map(({ ending, prefix, end }) => {
    if (ending === "rewound") return { ending, prefix, messages: [] };
    const messages = context.messages.slice(start, end);
    start = end;
    return { ending, prefix, messages };
  });
}

function isCompletion(record: JournalRecord): boolean {
  if (record.type !== "row" || record.parentCallId) return false;
  return record.row.type === "outcome" && record.row.status === "completed";
}
