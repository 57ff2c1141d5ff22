import type { Row, RowBody } from "../protocol/rows.ts";
import type { JournalRecord } from "./records.ts";
import { enveloped, rewoundAt, rowsOf } from "./rows-of.ts";

/** Rows that may be made only as they are taken, and their number. */
export type Replay = Iterable<Row> & { length: number };

/** Rows by their places among all that were ever recorded. `to` is the first that is not in it. */
interface Span {
  from: number;
  to: number;
}

/**
 * The rows that `replay` gives, in flat memory: one reading finds what was rewound, and each taking reads again.
 * Whatever is recorded in between is left out.
 */
export function lazyReplay(read: () => Iterable<JournalRecord>, sessionId: string): Replay {
  const { total, rewound } = survey(read());
  return {
    length: rewound.reduce((left, { from, to }) => left - (to - from), total),
    *[Symbol.iterator]() {
      let [place, seq, next] = [0, 1, 0];
      for (const record of read()) {
        if (place >= total) return;
        for (const body of rowsOf(record)) {
          if (place === rewound[next]?.to) next++;
          if (place++ < (rewound[next]?.from ?? total)) yield enveloped(body, record, sessionId, seq++);
        }
      }
    },
  };
}

/** How many rows were recorded, and the spans of those that were rewound, in order. */
function survey(records: Iterable<JournalRecord>): { total: number; rewound: Span[] } {
  const marks: (RowBody & { place: number })[] = [];
  let rewound: Span[] = [];
  let total = 0;
  for (const record of records) {
    const found = record.type === "rewind" && rewoundAt(marks, record.inputId);
    if (found) {
      const from = marks.splice(found.input)[0]!.place;
      rewound = [...rewound.filter((span) => span.from < from), { from, to: total }];
      const [start] = found.start < 0 ? [] : marks.splice(found.start, 1);
      if (start) rewound.push({ from: start.place, to: start.place + 1 });
    }
    for (const body of rowsOf(record)) {
      const place = total++;
      if (body.type === "input") marks.push({ type: "input", id: body.id, kind: body.kind, text: "", place });
      if (body.type === "turn") marks.push({ ...body, place });
    }
  }
  return { total, rewound: rewound.sort((a, b) => a.from - b.from) };
}
