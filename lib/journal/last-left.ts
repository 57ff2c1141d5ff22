// Which chat the user left last. Sessions go on writing after that, so the journals' times cannot say.
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText } from "../workspace/read-text.ts";
import { writeFileSafely } from "../workspace/write-file.ts";
import { onlyLooked } from "./only-looked.ts";
import { readRecords } from "./read-records.ts";

interface Saved {
  id: string;
  file: string;
  writtenAt: number;
}

const markBeside = (journal: string) => join(dirname(journal), "last-left");

export function markLeft({ id, file }: Saved): void {
  writeFileSafely(markBeside(file), id);
}

function hasPromptAfter({ file }: Saved, time: number): boolean {
  for (const record of readRecords(file)) {
    if (record.type === "input" && !record.kind.endsWith("report") && Date.parse(record.at) > time) return true;
  }
  return false;
}

/**
 * Of one project's sessions, newest first: the one that was left last, unless another has had a prompt since. One that
 * only showed something, as `mercury run /diff` does, counts when there is no other.
 */
export function mostRecent<Session extends Saved>(sessions: Session[]): Session | undefined {
  const first = (fits: (session: Session) => boolean) => sessions.find((each) => fits(each) && !onlyLooked(each));
  const newest = first(() => true) ?? sessions[0];
  const mark = newest && markBeside(newest.file);
  const leftAt = mark && statSync(mark, { throwIfNoEntry: false })?.mtimeMs;
  const id = leftAt && readText(mark);
  if (!leftAt || id === newest.id) return newest;
  const left = first((session) => session.id === id);
  if (!left) return newest;
  return first((session) => session.writtenAt > leftAt && hasPromptAfter(session, leftAt)) ?? left;
}
