// The lineage ledger: the notes that a project's sessions left, and who read them.
import { join } from "node:path";
import * as v from "valibot";
import { withLock } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { projectStore } from "../../workspace/project.ts";
import { readText } from "../../workspace/read-text.ts";
import { appendEntry, entriesIn } from "./log.ts";

/** Sessions that ran side by side each leave one. */
const MOST_NOTES = 3;

const NoteSchema = v.object({ type: v.literal("note"), at: v.string(), session: v.string(), text: v.string() });
type Note = v.InferOutput<typeof NoteSchema>;

const ledgerOf = (place: Place) => join(projectStore(place), "lineage", "ledger.jsonl");

/** Each session's latest note, among those that follow the last `read` entry. */
function unreadIn(file: string): Note[] {
  const ledger = readText(file) ?? "";
  const notes = entriesIn(ledger.slice(ledger.lastIndexOf("{\"type\":\"read\"") + 1), NoteSchema);
  return notes.filter((note) => note === notes.findLast(({ session }) => session === note.session));
}

export function leaveNote(place: Place, session: string, text: string): Promise<void> {
  const file = ledgerOf(place);
  const note: Note = { type: "note", at: new Date().toISOString(), session, text };
  return withLock(`${file}.lock`, () => appendEntry(file, note));
}

/** The unread notes, which no other session will then get. */
export async function takeNotes(place: Place, session: string): Promise<Note[]> {
  const file = ledgerOf(place);
  if (unreadIn(file).length === 0) return [];
  return await withLock(`${file}.lock`, () => {
    const notes = unreadIn(file);
    if (notes.length > 0) appendEntry(file, { type: "read", at: new Date().toISOString(), session });
    return notes.slice(-MOST_NOTES);
  });
}

export function hasLeftNote(place: Place, session: string): boolean {
  return entriesIn(readText(ledgerOf(place)) ?? "", NoteSchema).some((note) => note.session === session);
}
