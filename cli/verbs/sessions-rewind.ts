import { rewindSaved, type SavedRewind } from "../../lib/features/rewind/rewind-saved.ts";
import { refuseLive } from "../../lib/features/sessions/delete-session.ts";
import { findSession, latestSession } from "../../lib/journal/store.ts";
import { MercuryError, UsageError } from "../../lib/protocol/errors.ts";
import { plain } from "../../lib/protocol/plain.ts";
import { counted } from "../../lib/protocol/words.ts";
import { shownPath } from "../../lib/tools/paths.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { print, printJson } from "../output.ts";
import { pathsLeft } from "../paths-left.ts";

const MAX_LISTED = 40;

function listOf(title: string, lines: string[]): string {
  const others = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more; --json lists them all`] : [];
  return [title, ...[...lines.slice(0, MAX_LISTED), ...others].map((line) => `  ${line}`)].join("\n");
}

/** `mercury sessions rewind`. */
export async function rewindSession(place: Place, given: string | undefined, flags: SavedRewind & { json?: true }) {
  if (flags.undo && flags.turns) throw new UsageError("Cannot use --turns with --undo, which takes back one rewind");
  const session = given === undefined ? latestSession(place) : findSession(place, given, "rewind");
  if (!session) throw new MercuryError(`Cannot rewind: no session is saved for "${place.cwd}"`, "load");
  refuseLive(session, "rewind");
  const { result, left, fates } = await rewindSaved(place, session, flags);
  const name = (path: string) => plain(shownPath(path, place)).replaceAll("\n", "\\n");

  if (flags.json) printJson({ ...result, ...left.length > 0 && { files_left: left } });
  const action = flags.undo ? "undo" : "rewind";
  const { outcome, code, detail = "", files_refused } = result;
  if (files_refused) {
    const why = result.refusal === "drift" ? "have changed since" : "have no saved copy";
    const title = `Cannot ${action}: these files ${why}; add --partial to leave them, and ${action} the rest`;
    throw new MercuryError(listOf(title, files_refused.map(name)));
  }
  if (!code) throw new MercuryError(`Cannot ${flags.undo ? "undo in" : "rewind"} ${session.id}: ${detail}`);
  if (flags.json) return;

  const { files_set_aside = [], insertions, deletions } = code;
  const [did, set] = flags.dryRun ? ["Would restore", "Would set"] : ["Restored", "Set"];
  const title = `${did} ${counted(fates.length, "file")} (+${insertions} -${deletions})`;
  const lines = fates.map(({ path, movesTo, isRemoved }) =>
    name(path) + (movesTo ? ` -> ${name(movesTo)}` : isRemoved ? " (removed)" : "")
  );
  if (outcome !== "noop") print(lines.length > 0 ? listOf(title, lines) : `${did} folders, and no file`);
  else print(left.length > 0 ? "Nothing else to restore" : "Nothing to restore");
  const asides = files_set_aside.map(({ path, kept_at }) => `${name(path)} -> ${name(kept_at)}`);
  if (asides.length > 0) print(listOf(`${set} aside what may be an only copy`, asides));
  for (const [title, paths] of pathsLeft(result)) print(listOf(title, paths.map(name)));
  if (left.length > 0) print(listOf("Not restored", left.map(name)));
}
