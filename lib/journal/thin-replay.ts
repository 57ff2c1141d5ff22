import type { Row } from "../protocol/rows.ts";
import type { JournalRecord } from "./records.ts";
import { addToReplay } from "./rows-of.ts";

const NOTICE = {
  type: "notice",
  level: "warning",
  code: "replay_thinned",
  text: "Of the turns above, only the prompts are shown; /export saves them in full",
} as const;

/** What a screen needs of an old turn: the prompts to rewind to, and what may still be going on. */
const lasts = (row: Row) =>
  row.type === "session" || row.type === "input" || row.type === "task"
  || (row.type === "tool_result" && row.details?.todos !== undefined);

/** A turn that was carried over from another agent has no row of its own, and opens with its prompt. */
const opensTurn = (row: Row, before?: Row) =>
  !row.parent_call_id
  && (row.type === "turn"
    ? row.state === "started"
    : row.type === "input" && (row.turn ?? 0) > (before?.turn ?? Infinity));

/** A session as rows, in little memory: whole turns that hold at least its last `count` rows, and an outline of the rest. */
export function thinReplay(records: Iterable<JournalRecord>, sessionId: string, count: number): Row[] {
  const rows: Row[] = [];
  /** How many of the rows are outline. */
  let outline = 0;

  function thin(): void {
    const cut = rows.findLastIndex((row, index) => index <= rows.length - count && opensTurn(row, rows[index - 1]));
    if (cut <= outline + 1) return;
    const whole = rows.splice(cut);
    for (const row of rows.splice(outline)) if (lasts(row)) rows.push(row);
    outline = rows.length;
    for (const row of whole) rows.push(row);
  }

  let nextThinning = 2 * count;
  for (const record of records) {
    addToReplay(rows, record, sessionId);
    outline = Math.min(outline, rows.length);
    if (rows.length < nextThinning) continue;
    thin();
    nextThinning = rows.length + count;
  }
  thin();
  const last = rows[outline - 1];
  if (last) rows.splice(outline, 0, { ...NOTICE, seq: 0, timestamp: last.timestamp, session_id: sessionId });
  for (const [index, row] of rows.entries()) row.seq = index + 1;
  return rows;
}
