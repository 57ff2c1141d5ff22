import { type Block, textOf } from "../protocol/messages.ts";
import type { Row, RowBody } from "../protocol/rows.ts";
import type { Entry, JournalRecord } from "./records.ts";

function blockRows(block: Block, position: { message_id: string; block: number }): RowBody[] {
  switch (block.type) {
    case "text":
      return block.text ? [{ type: "text", ...position, text: block.text, phase: block.phase }] : [];
    case "reasoning":
      return block.text || block.redacted
        ? [{ type: "reasoning", ...position, text: block.text, redacted: block.redacted }]
        : [];
    case "tool_call": {
      const { name, input } = block.meant ?? block;
      return [{ type: "tool_call", call_id: block.id, tool: name, input, ...position }];
    }
  }
}

/** The rows that an entry shows, live and in a replay alike. */
export function rowsOf(entry: Entry): RowBody[] {
  switch (entry.type) {
    case "input": {
      const { id, kind, content, sender, attached } = entry;
      return [{ type: "input", id, kind, text: textOf(content), sender, ...attached && { attached } }];
    }
    case "reply": {
      const { message: { id, model, content }, stop, usage, costUsd } = entry;
      return [
        ...content.flatMap((block, index) => blockRows(block, { message_id: id, block: index })),
        { type: "step", message_id: id, model, stop, usage, cost_usd: costUsd },
      ];
    }
    case "result": {
      const { callId, status, content, details } = entry;
      return [{ type: "tool_result", call_id: callId, status, output: textOf(content), details }];
    }
    case "row":
      return [entry.row];
    default:
      return [];
  }
}

/** Puts a row in the envelope of the record that it comes from. */
export function enveloped(body: RowBody, record: JournalRecord, sessionId: string, seq: number): Row {
  const parent = record.type === "row" ? record.parentCallId : undefined;
  const envelope = { type: body.type, seq, timestamp: record.at, session_id: sessionId };
  return Object.assign(envelope, { turn: record.turn, parent_call_id: parent }, body);
}

/** Where an input is among rows, and where the row of the turn that it started is, or -1. */
export function rewoundAt(rows: readonly RowBody[], inputId: string): { input: number; start: number } | undefined {
  const input = rows.findLastIndex((row) => row.type === "input" && row.id === inputId);
  if (input < 0) return undefined;
  const start = rows.findLastIndex((row, at) =>
    at < input && row.type === "turn" && row.message_ids?.includes(inputId)
  );
  return { input, start };
}

/** Drops an input and all that followed it, and the row of the turn that it started. */
function dropFrom(rows: Row[], inputId: string): void {
  const found = rewoundAt(rows, inputId);
  if (!found) return;
  const { input, start } = found;
  rows.length = input;
  if (start < 0) return;
  // Outside reports come between the two, and the model keeps them.
  rows.splice(start, 1);
  for (const row of rows.slice(start)) row.seq--;
}

/** Brings the rows of a replay up to date with one more record. */
export function addToReplay(rows: Row[], record: JournalRecord, sessionId: string): void {
  if (record.type === "rewind") dropFrom(rows, record.inputId);
  for (const body of rowsOf(record)) rows.push(enveloped(body, record, sessionId, rows.length + 1));
}

/** A whole session as rows, numbered from 1, less what was rewound. */
export function replay(records: Iterable<JournalRecord>, sessionId: string): Row[] {
  const rows: Row[] = [];
  for (const record of records) addToReplay(rows, record, sessionId);
  return rows;
}
