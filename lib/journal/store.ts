// Where a project's journals are kept, and how one is found again.
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { explainDenial, MercuryError, messageOf } from "../protocol/errors.ts";
import { isAbsent } from "../workspace/is-absent.ts";
import type { Place } from "../workspace/place.ts";
import { projectStore } from "../workspace/project.ts";
import { readLabel } from "./label.ts";
import { mostRecent } from "./last-left.ts";
import { readTail } from "./read-records.ts";

const EXTENSION = ".jsonl";
const TAIL_BYTES = 8192;

export interface SavedSession {
  id: string;
  file: string;
  /** When it was last written, in milliseconds. */
  writtenAt: number;
  bytes: number;
}

export const isSessionId = (text: string) => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);

export const journalFile = (place: Place, id: string) => join(projectStore(place), id + EXTENSION);

/** The folder for all else that belongs to a session. It may not exist. */
export const sidecarOf = (file: string) => file.slice(0, -EXTENSION.length);

/** The store of every project. One that cannot be opened, as after a run under sudo, is left out and told to `warn`. */
export function allStores({ configHome }: Place, warn?: (message: string) => void): string[] {
  function opens(folder: string): boolean {
    try {
      if (!statSync(folder).isDirectory()) return false;
      accessSync(folder, constants.R_OK | constants.X_OK);
      return true;
    } catch (error) {
      if (!isAbsent(error)) warn?.(messageOf(explainDenial(folder, error)));
      return false;
    }
  }
  const projects = join(configHome, "projects");
  return opens(projects) ? namesIn(projects).map((name) => join(projects, name)).filter(opens) : [];
}

/** The names in a store, which may not exist yet. */
export function namesIn(store: string): string[] {
  try {
    return readdirSync(store);
  } catch (error) {
    if (isAbsent(error)) return [];
    throw explainDenial(store, error);
  }
}

function savedAs(store: string, id: string): SavedSession[] {
  const file = store + sep + id + EXTENSION;
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.size && stats.isFile() ? [{ id, file, writtenAt: stats.mtimeMs, bytes: stats.size }] : [];
}

/** The sessions among a store's names, in no order. */
export function sessionsAmong(store: string, names: string[]): SavedSession[] {
  const ids = names.filter((name) => name.endsWith(EXTENSION)).map(sidecarOf).filter(isSessionId);
  return ids.flatMap((id) => savedAs(store, id));
}

/** The time on a journal's last record, or nothing when that record is torn and long. */
function recordedAt({ file, bytes }: SavedSession): string {
  try {
    const tail = readTail(file, bytes, TAIL_BYTES);
    const start = tail.lastIndexOf("{\"type\":\"", tail.lastIndexOf("\n{\"type\":\"") + 1);
    return /"at":"([^"]+)"/.exec(tail.toString("latin1", start, start + 80))?.[1] ?? "";
  } catch {
    return "";
  }
}

/** Sorts in place. Files written in the same instant, as after a restore, go by the time that they record. */
export function newestFirst(sessions: SavedSession[]): SavedSession[] {
  const ranks = new Map<SavedSession, string>();
  function rankOf(session: SavedSession): string {
    if (!ranks.has(session)) ranks.set(session, recordedAt(session) + session.id);
    return ranks.get(session)!;
  }
  return sessions.sort((a, b) => b.writtenAt - a.writtenAt || (rankOf(a) < rankOf(b) ? 1 : -1));
}

/** The sessions in a project's store, newest first. */
export const savedSessions = (store: string) => newestFirst(sessionsAmong(store, namesIn(store)));

/** The project's most recent session. */
export const latestSession = (place: Place) => mostRecent(savedSessions(projectStore(place)));

/** The session with this id, in this project or else in any. */
export function sessionWithId(place: Place, id: string): SavedSession | undefined {
  if (!isSessionId(id)) return undefined;
  const within = (store: string) => savedAs(store, id.toLowerCase());
  return within(projectStore(place))[0] ?? allStores(place).flatMap(within)[0];
}

/** The error for a session that is not there. `action` is a verb, such as `resume`. */
export const noSuchSession = (action: string, given: string) =>
  new MercuryError(`Cannot ${action} "${given}": no such session; see mercury sessions list`, "load");

/** The session with this id, else the project's newest with this title. */
export function findSession(place: Place, idOrTitle: string, action: string): SavedSession {
  const found = sessionWithId(place, idOrTitle)
    ?? savedSessions(projectStore(place)).find(({ file }) => readLabel(file).title === idOrTitle);
  if (found) return found;
  throw noSuchSession(action, idOrTitle);
}
