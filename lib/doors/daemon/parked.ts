// The saved sessions that a board shows below its live ones.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { listSessions } from "../../features/sessions/list-sessions.ts";
import { sessionWithId, sidecarOf } from "../../journal/store.ts";
import type { BoardRow } from "../../protocol/daemon.ts";
import type { Place } from "../../workspace/place.ts";

const MOST_SHOWN = 10;
/** Of a project's newest sessions, how many are looked at to find those. */
const MOST_READ = 200;
const WEEK_MS = 7 * 24 * 60 * 60 * 1000;

/** Lies beside the journal, and so is deleted with it. */
const removalMark = (file: string) => `${sidecarOf(file)}.off-board`;

/** The past week's newest sessions that nothing holds and nobody has removed. */
export function parkedRows(place: Place): BoardRow[] {
  return listSessions(place, { limit: MOST_READ })
    .filter(({ live, writtenAt, file }) => !live && Date.now() - writtenAt < WEEK_MS && !existsSync(removalMark(file)))
    .slice(0, MOST_SHOWN)
    .map(({ id, title, prompt, cwd = place.cwd, writtenAt }) => (
      { id, title: title ?? prompt ?? "", cwd, state: "parked", updatedAt: writtenAt }
    ));
}

export function removeFromBoard(place: Place, id: string): void {
  const saved = sessionWithId(place, id);
  if (saved) writeFileSync(removalMark(saved.file), "", { mode: 0o600 });
}

export function restoreToBoard(file: string): void {
  rmSync(removalMark(file), { force: true });
}
