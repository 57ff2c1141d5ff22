// What Mercury keeps for the project: journals and memory.
import { memoryFolder } from "../../../features/memory/folder.ts";
import { Library } from "../../../features/memory/library.ts";
import { fullSize } from "../../../features/sessions/list-sessions.ts";
import { readRecords } from "../../../journal/read-records.ts";
import { type SavedSession, savedSessions } from "../../../journal/store.ts";
import { attempt, messageOf } from "../../../protocol/errors.ts";
import { counted, sizeInWords } from "../../../protocol/words.ts";
import { projectStore } from "../../../workspace/project.ts";
import { type Check, fail, type Finding, named, off, ok, warn } from "../check.ts";
import { Blocked, type HealthContext } from "../context.ts";
import { whyUnwritable } from "../writable.ts";

/** The fast form opens this many journals, and reads the first line of each. */
const NEWEST_OPENED = 20;

const MAKE_WRITABLE = "Make it a folder that you can read and write";
const KEEP_JOURNAL = "What can be read still resumes; restore the file from a backup for the rest";

function faultIn({ file }: SavedSession, { whole }: { whole: boolean }): string[] {
  let skipped = 0;
  try {
    for (const _record of readRecords(file, () => skipped++)) if (!whole) break;
    return skipped > 0 ? [`"${file}" has ${counted(skipped, "line")} that cannot be read`] : [];
  } catch (error) {
    return [messageOf(error)];
  }
}

function checkJournals(context: HealthContext): Finding {
  const store = projectStore(context.housed);
  const retentionDays = attempt(() => context.settings.values.records?.retentionDays);
  if (retentionDays === 0) return off("records.retentionDays is 0, so no session is saved");
  const obstacle = whyUnwritable(store);
  if (obstacle) return fail(`sessions cannot be saved: ${obstacle}`, MAKE_WRITABLE);
  const sessions = savedSessions(store);
  const faults = sessions.slice(0, NEWEST_OPENED).flatMap((session) => faultIn(session, { whole: false }));
  if (faults.length > 0) return warn(named(faults, "\n"), KEEP_JOURNAL);
  const bytes = sessions.reduce((sum, session) => sum + fullSize(session), 0);
  const size = sessions.length > 0 ? ` (${sizeInWords(bytes)} with checkpoints)` : "";
  return ok(`${counted(sessions.length, "saved session")}${size}, in "${store}"`);
}

function checkEveryLine({ housed }: HealthContext): Finding {
  const sessions = attempt(() => savedSessions(projectStore(housed)));
  if (!sessions) throw new Blocked("journals", "the saved sessions cannot be listed");
  const faults = sessions.flatMap((session) => faultIn(session, { whole: true }));
  if (faults.length > 0) return warn(named(faults, "\n"), KEEP_JOURNAL);
  return ok(`every line of ${counted(sessions.length, "journal")} can be read`);
}

function checkMemory({ place, settings }: HealthContext): Finding {
  const folder = memoryFolder(place, settings);
  if (!folder) return off("memory.enabled is false");
  const obstacle = whyUnwritable(folder);
  if (obstacle) return warn(`nothing can be remembered: ${obstacle}`, MAKE_WRITABLE);
  try {
    return ok(`${counted(new Library(folder).all().length, "fact")}, in "${folder}"`);
  } catch (error) {
    return warn(messageOf(error), `Make each page in "${folder}" a file that you can read`);
  }
}

export const JOURNALS: Check[] = [
  { id: "journals", label: "Journals", probe: "functional", run: checkJournals },
  { id: "journal-lines", label: "Journal contents", probe: "functional", deep: true, run: checkEveryLine },
];

export const MEMORY: Check[] = [{ id: "memory", label: "Memory", probe: "functional", run: checkMemory }];
