// `mercury sessions rewind`: takes back the files of a saved session's last turn, with no agent and no model.
import { openJournal } from "../../journal/journal.ts";
import { readLabel } from "../../journal/label.ts";
import { isLocalCommand } from "../../journal/only-looked.ts";
import type { SavedSession } from "../../journal/store.ts";
import { Transcript } from "../../journal/transcript.ts";
import type { RewindResult } from "../../protocol/runner.ts";
import { counted } from "../../protocol/words.ts";
import type { Place } from "../../workspace/place.ts";
import type { FileEvent } from "./checkpoints/events.ts";
import { type Fate, fatesOf } from "./fates-of.ts";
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
  /** How many turns to take back. */
  turns?: number;
}

/** The prompt that began the turn so many back. A steer or a report joins the turn that it arrives in. */
function promptBack({ journal }: Transcript, { ledger }: Timeline, turns: number): string {
  const prompts: { id: string; turn?: unknown }[] = [];
  for (const record of journal.records()) {
    if (record.type !== "input" || record.kind !== "prompt" || isLocalCommand(record)) continue;
    if (record.turn === undefined || record.turn !== prompts.at(-1)?.turn) prompts.push(record);
  }
  const prompt = prompts.at(-turns);
  if (!prompt) throw new Refusal("not-found", `This session has ${counted(prompts.length, "turn")} to rewind`);
  if (ledger.inputs.has(prompt.id)) return prompt.id;

  const which = turns === 1 ? "its last turn" : `the turn ${turns} back`;
  const earlier = prompts.slice(0, -turns).findLastIndex(({ id }) => ledger.inputs.has(id));
  const remedy = earlier < 0
    ? "to choose another, see mercury sessions list"
    : `--turns ${prompts.length - earlier} reaches an earlier one`;
  throw new Refusal("no-checkpoint", `${which} changed no file, or its checkpoints were not kept; ${remedy}`);
}

/** `left` has the files that a partial rewind left as they were. Throws for a session that is live. */
export async function rewindSaved(here: Place, { id, file }: SavedSession, asked: SavedRewind) {
  const journal = openJournal(file);
  const left: string[] = [];
  let fates: Fate[] = [];
  let history: FileHistory | undefined;
  try {
    const transcript = new Transcript(id, journal, { show() {}, echo: false, partial: false });
    const timeline = new Timeline(transcript, checkpointsOf(file), Infinity);
    const place = { ...here, cwd: readLabel(file).cwd ?? here.cwd };
    const { restorer, recorder } = history = new FileHistory({ place, transcript, timeline, hasJobs: () => false });
    await recorder.catchUp();

    const reverse = async (): Promise<Restored> => {
      try {
        const choices = {
          dry_run: asked.dryRun,
          keep_files: left,
          onPlan: (steps: FileEvent[]) => fates = fatesOf(steps),
        };
        return await (asked.undo
          ? restorer.undo(choices)
          : restorer.rewind(promptBack(transcript, timeline, asked.turns ?? 1), choices));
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
    return { result, left, fates };
  } finally {
    await history?.recorder.close();
    journal.close();
  }
}
