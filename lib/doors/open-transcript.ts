import { existsSync } from "node:fs";
import { forkedRecords } from "../journal/fork.ts";
import { type Journal, memoryJournal, openJournal } from "../journal/journal.ts";
import { readRecords } from "../journal/read-records.ts";
import { FORMAT, type Header } from "../journal/records.ts";
import { findSession, isSessionId, journalFile, latestSession, type SavedSession } from "../journal/store.ts";
import { Transcript, type Viewer } from "../journal/transcript.ts";
import { MercuryError, UsageError } from "../protocol/errors.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import type { Place } from "../workspace/place.ts";
import { ensureConfigHome, projectRoot } from "../workspace/project.ts";

interface ChosenSession {
  id: string;
  /** The saved session that it goes on from. For a fork, that has another id. */
  source?: SavedSession;
}

/** The saved session that `-r` or `-c` names. */
function sourceOf(place: Place, options: LaunchOptions): SavedSession | undefined {
  if (options.resume !== undefined) return findSession(place, options.resume, "resume");
  return options.continue ? latestSession(place) : undefined;
}

const idTaken = (id: string) =>
  new MercuryError(`Cannot start the session "${id}": it exists already; resume it with -r ${id}`, "load");

function newId(place: Place, given: string | undefined): string {
  if (given === undefined) return crypto.randomUUID();
  if (!isSessionId(given)) throw new UsageError(`Cannot use --session-id "${given}": give a UUID`);
  const id = given.toLowerCase();
  if (existsSync(journalFile(place, id))) throw idTaken(id);
  return id;
}

/** The session that a launch names, or a new one. */
export function chooseSession(place: Place, options: LaunchOptions): ChosenSession {
  const source = sourceOf(place, options);
  if (!source && options.fork) {
    if (options.continue) throw new MercuryError(`Cannot fork: no session is saved for "${place.cwd}"`, "load");
    throw new UsageError("--fork needs a session to copy: add -c, or -r <id or title>");
  }
  if (!source || options.fork) return { id: newId(place, options.sessionId), source };
  if (options.sessionId === undefined) return { id: source.id, source };
  throw new UsageError("Cannot use --session-id on a session that has one: add --fork to give it to a copy");
}

function journalFor(place: Place, { id, source }: ChosenSession, header: Header, isSaved: boolean): Journal {
  if (source?.id === id) return isSaved ? openJournal(source.file) : memoryJournal(readRecords(source.file));
  const earlier = source ? [{ ...header, at: new Date().toISOString(), seq: 1 }, ...forkedRecords(source.file)] : [];
  if (!isSaved) return memoryJournal(earlier);
  ensureConfigHome(place);
  const file = journalFile(place, id);
  const journal = openJournal(file, earlier);
  if (!existsSync(file)) return journal;
  // Another launch took the id between our look and our lock.
  journal.close();
  throw idTaken(id);
}

/** Takes the session's journal and reads it. Nothing reaches the disk before a new session's first input. */
export function openTranscript(place: Place, chosen: ChosenSession, isSaved: boolean, viewer: Viewer): Transcript {
  const header: Header = {
    type: "journal",
    format: FORMAT,
    sessionId: chosen.id,
    cwd: place.cwd,
    project: projectRoot(place),
    forkOf: chosen.source?.id,
  };
  const journal = journalFor(place, chosen, header, isSaved);
  try {
    const transcript = new Transcript(chosen.id, journal, viewer, { opensWithSessionRow: true });
    if (transcript.isNew) transcript.record(header);
    return transcript;
  } catch (error) {
    journal.close();
    throw error;
  }
}

/** For calls that belong to no conversation. Nothing in it is saved or shown. */
export function unseenTranscript(place: Place): Transcript {
  return openTranscript(place, chooseSession(place, {}), false, { show() {}, echo: false, partial: false });
}
