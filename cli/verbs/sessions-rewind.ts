import { rewindSaved, type SavedRewind } from "../../lib/features/rewind/rewind-saved.ts";
import { findSession, latestSession } from "../../lib/journal/store.ts";
import { MercuryError } from "../../lib/protocol/errors.ts";
import { plain } from "../../lib/protocol/plain.ts";
import { counted } from "../../lib/protocol/words.ts";
import { shownPath } from "../../lib/tools/paths.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { print, printJson } from "../output.ts";
import { pathsLeft } from "../paths-left.ts";

/** `mercury sessions rewind`. */
export async function rewindSession(place: Place, given: string | undefined, flags: SavedRewind & { json?: true }) {
  const session = given === undefined ? latestSession(place) : findSession(place, given, "rewind");
  if (!session) throw new MercuryError(`Cannot rewind: no session is saved for "${place.cwd}"`, "load");
  const { result, left } = await rewindSaved(place, session, flags);
  const name = (path: string) => plain(shownPath(path, place));
  const listOf = (title: string, lines: string[]) => [title, ...lines.map((line) => `  ${line}`)].join("\n");

  if (flags.json) printJson({ ...result, ...left.length > 0 && { files_left: left } });
  const { outcome, code, detail = "", files_refused } = result;
  if (files_refused) {
    const why = result.refusal === "drift" ? "have changed since" : "have no saved copy";
    const title = `Cannot rewind: these files ${why}; add --partial to leave them, and rewind the rest`;
    throw new MercuryError(listOf(title, files_refused.map(name)));
  }
  if (result.refusal === "no-checkpoint" && !flags.undo) {
    const why = "its last turn changed no file, or its checkpoints were not kept";
    throw new MercuryError(`Cannot rewind ${session.id}: ${why}; to choose another, see mercury sessions list`);
  }
  if (!code) throw new MercuryError(`Cannot rewind ${session.id}: ${detail}`);
  if (flags.json) return;

  const { files_changed, files_set_aside = [], insertions, deletions } = code;
  const [did, set] = flags.dryRun ? ["Would restore", "Would set"] : ["Restored", "Set"];
  const title = `${did} ${counted(files_changed.length, "file")} (+${insertions} -${deletions})`;
  print(outcome === "noop" ? "Nothing to restore" : listOf(title, files_changed.map(name)));
  const asides = files_set_aside.map(({ path, kept_at }) => `${name(path)} -> ${name(kept_at)}`);
  if (asides.length > 0) print(listOf(`${set} aside what may be an only copy`, asides));
  for (const [title, paths] of pathsLeft(result)) print(listOf(title, paths.map(name)));
  if (left.length > 0) print(listOf("Not restored", left.map(name)));
}
