import { attempt } from "../protocol/errors.ts";
import { textOf } from "../protocol/messages.ts";
import { readRecords } from "./read-records.ts";
import type { JournalRecord } from "./records.ts";

const PASSING_ROWS = ["session", "turn", "command_output", "notice", "outcome"];

/** Whether a record is a slash command that sent the model nothing, such as /diff. */
export const isLocalCommand = (record: JournalRecord) =>
  record.type === "input" && record.kind === "prompt" && record.sent?.length === 0
  && textOf(record.content).trimStart().startsWith("/");

function holdsNothing(file: string): boolean {
  let choices = 0;
  for (const record of readRecords(file)) {
    // Every session opens with one set of choices.
    const isPassing = record.type === "choices"
      ? choices++ === 0
      : record.type === "row"
      ? PASSING_ROWS.includes(record.row.type)
      : record.type === "journal" || record.type === "closed" || isLocalCommand(record);
    if (!isPassing) return false;
  }
  return true;
}

/** Whether a session only showed something, and so has nothing to go on from. An unreadable one may have. */
export const onlyLooked = ({ file }: { file: string }) => attempt(() => holdsNothing(file)) === true;
