import { existsSync } from "node:fs";
import { lazyReplay } from "../../journal/lazy-replay.ts";
import { readRecords } from "../../journal/read-records.ts";
import type { Row } from "../../protocol/rows.ts";
import { headOf } from "../../tools/text.ts";

/** Leaves room for what surrounds the rows in a result of 100,000 characters. */
const MOST_CHARS = 99_800;
const CUT_TEXT_CHARS = 4000;

const sizeOf = (row: object) => JSON.stringify(row).length + 1;

/** A row that would fill a page by itself keeps the start of each text, or failing that only its envelope. */
function fitted(row: Row): object {
  if (sizeOf(row) <= MOST_CHARS) return row;
  const cut = JSON.parse(JSON.stringify(row), (_key, value) => {
    return typeof value === "string" ? headOf(value, CUT_TEXT_CHARS) : value;
  });
  const { type, seq, timestamp, session_id } = row;
  return [{ ...cut, cut: true }].find((each) => sizeOf(each) <= MOST_CHARS)
    ?? { type, seq, timestamp, session_id, cut: true };
}

/** The latest rows ahead of the number `before`, oldest first, and where the page ahead of them ends. */
export function pageOfRows({ id, file }: { id: string; file: string }, limit: number, before = Infinity) {
  const latest: Row[] = [];
  for (const row of lazyReplay(() => existsSync(file) ? readRecords(file) : [], id)) {
    if (row.seq >= before) break;
    if (latest.push(row) > limit) latest.shift();
  }
  const rows: object[] = [];
  let room = MOST_CHARS;
  for (const row of latest.toReversed().map(fitted)) {
    if ((room -= sizeOf(row)) < 0) break;
    rows.unshift(row);
  }
  const first = latest.at(-rows.length)?.seq ?? 1;
  return { session_id: id, rows, next_before: first > 1 ? first : null };
}
