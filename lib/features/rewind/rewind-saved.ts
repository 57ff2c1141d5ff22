// `mercury sessions rewind`: takes back the files of a saved session's last turn, with no agent and no model.
import { openJournal } from "../../journal/journal.ts";
import { readLabel } from "../../journal/label.ts";
import { isLocalCommand } from "../../journal/only-looked.ts";
import type { SavedSession } from "../../journal/store.ts";
import { Transcript } from "../../journal/transcript.ts";
import type { RewindResult } from "../../protocol/runner.ts";
import type { Place } from "../../workspace/place.ts";
import { FileHistory } from "./file-history.ts";
import { Refusal, resultOf } from "./refusal.ts";
import type { Restored } from "./restorer.ts";
import { checkpointsOf } from "./storage.ts";
import { tellOf } from "./tell-model.ts";
import { Timeline } from "./timeline.ts";

export interface SavedRewind {
  dryRun?: boolean;
  /** Takes back the last rewind. */
  undo?: boolean;
  /** Leaves the files that cannot go back, and rewinds the rest. */
  partial?: boolean;
}

/** The prompt that began the last turn. A steer or a report joins the turn that it arrives in. */
function lastPrompt({ journal }: Transcript): string {
  let last: { id: string; turn?: unknown } | undefined;
  for (const record of journal.records()) {
    if (record.type !== "input" || record.kind !== "prompt" || isLocalCommand(record)) continue;
    if (record.turn === undefined || record.turn !== last?.turn) last = record;
  }
  if (!last) throw new Refusal("not-found", "This session has no turn to rewind");
  return last.id;
}

/** `left` has the files that a partial rewind left as they were. Throws for a session that is live. */
export async function rewindSaved(here: Place, { id, file }: SavedSession, asked: SavedRewind) {
  const journal = openJournal(file);
  const left: string[] = [];
  let history: FileHistory | undefined;
  try {
    const transcript = new Transcript(id, journal, { show() {}, echo: false, partial: false });
    const timeline = new Timeline(transcript, checkpointsOf(file), Infinity);
    const place = { ...here, cwd: readLabel(file).cwd ?? here.cwd };
    const { restorer, recorder } = history = new FileHistory({ place, transcript, timeline, hasJobs: () => false });
    await recorder.catchUp();

    const reverse = async (): Promise<Restored> => {
      try {
        const choices = { dry_run: asked.dryRun, keep_files: left };
        return await (asked.undo ? restorer.undo(choices) : restorer.rewind(lastPrompt(transcript), choices));
      } catch (error) {
        const refused = error instanceof Refusal && error.more?.files_refused?.filter((path) => !left.includes(path));
        if (!asked.partial || !refused || refused.length === 0) throw error;
        left.push(...refused);
        return reverse();
      }
    };
    const result: RewindResult = await resultOf({ mode: "code", dry_run: asked.dryRun }, async () => {
      const restored = await reverse();
      if (!asked.dryRun) tellOf(transcript, restored.code, asked.undo ? "undo" : "rewind");
      return restored;
    });
    return { result, left };
  } finally {
    await history?.recorder.close();
    journal.close();
  }
}
