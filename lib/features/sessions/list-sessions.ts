import { basename } from "node:path";
import { lockOf } from "../../journal/journal.ts";
import { firstLabel, type Label, labelFile, readLabel } from "../../journal/label.ts";
import { allStores, namesIn, newestFirst, type SavedSession, sessionsAmong, sidecarOf } from "../../journal/store.ts";
import { attempt, messageOf } from "../../protocol/errors.ts";
import { lockHolder } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { projectStore } from "../../workspace/project.ts";
import { bytesUnder } from "../rewind/storage.ts";

export interface ListedSession extends SavedSession, Label {
  /** Whether a process holds it now. */
  live: boolean;
}

export interface ListScope {
  /** Every project, not only the place's. */
  all?: boolean;
  limit?: number;
  /** Told of each transcript or project that cannot be read, and so is passed over. */
  warn?(text: string): void;
}

/** A session's size with all that lies beside its journal, such as checkpoints. It walks them, so it is slow. */
export const fullSize = ({ file, bytes }: SavedSession): number => bytes + bytesUnder(sidecarOf(file));

/** Saved sessions, newest first. Only the first line of each transcript is read. */
export function listSessions(
  place: Place,
  { all, limit, warn }: ListScope = {},
  { fullSizes = false } = {},
): ListedSession[] {
  const stores = (all ? allStores(place, warn) : [projectStore(place)]).flatMap((store) => {
    try {
      return [{ store, names: namesIn(store) }];
    } catch (error) {
      warn?.(messageOf(error));
      return [];
    }
  });
  const sessions = newestFirst(stores.flatMap(({ store, names }) => sessionsAmong(store, names)));
  // Few sessions have a lock or a label file, and looking for one that is absent costs more than all the rest.
  const present = new Set(stores.flatMap(({ names }) => names));
  return sessions.slice(0, limit).map((session) => {
    const { file } = session;
    const name = basename(file);
    const label = present.has(labelFile(name)) ? readLabel(file) : firstLabel(file);
    const bytes = fullSizes && present.has(session.id) ? fullSize(session) : session.bytes;
    const live = present.has(lockOf(name)) && attempt(() => lockHolder(lockOf(file))) !== undefined;
    return { ...session, ...label, bytes, live };
  });
}
