// Outside reports wait in files beside their session's journal. So they reach it whichever process holds it, they
// outlast both ends, and nothing about them can start a turn.
import { existsSync, renameSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import type { Feature } from "../../agent/agent.ts";
import { recordInput } from "../../agent/inputs/inputs.ts";
import { namesIn, sidecarOf } from "../../journal/store.ts";
import type { Transcript } from "../../journal/transcript.ts";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import { readText } from "../../workspace/read-text.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";

const WAITING = ".json";
const TAKEN = ".taken";
const MOST_WAITING = 100;

const ReportSchema = v.object({ sender: v.string(), content: v.string() });

const inboxOf = (journal: string) => join(sidecarOf(journal), "inbox");

/** Oldest first. */
function waitingIn(folder: string): string[] {
  const files = namesIn(folder).filter((name) => name.endsWith(WAITING)).map((name) => join(folder, name));
  const timeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return files.sort((one, other) => timeOf(one) - timeOf(other));
}

/** Leaves a report for a session, and says whether its id, which must do as a file's name, was new. */
export function leaveReport(journal: string, id: string, report: v.InferOutput<typeof ReportSchema>): boolean {
  const folder = inboxOf(journal);
  if ([WAITING, TAKEN].some((ending) => existsSync(join(folder, id + ending)))) return false;
  if (waitingIn(folder).length >= MOST_WAITING) {
    throw new MercuryError(
      `Cannot send: ${MOST_WAITING} reports wait for that session already; try after its next turn`,
    );
  }
  writeFileSafely(join(folder, id + WAITING), JSON.stringify(report), { mode: 0o600 });
  return true;
}

function take(file: string, transcript: Transcript): void {
  const id = basename(file, WAITING);
  let report: v.InferOutput<typeof ReportSchema> | undefined;
  try {
    report = v.parse(ReportSchema, JSON.parse(readText(file) ?? ""));
  } catch (error) {
    transcript.warn("bad_report", `Skipped the report in "${file}": ${messageOf(error)}`);
  }
  if (report && !transcript.history.inputIds.has(id)) {
    recordInput(transcript, { id, kind: "outside-report", sender: report.sender, content: [textPart(report.content)] });
  }
  renameSync(file, file.slice(0, -WAITING.length) + TAKEN);
}

/** Hands the model the reports that wait, ahead of each call that it would have made anyway. */
export function inbox({ transcript }: { transcript: Transcript }): Feature {
  return {
    beforeStep() {
      const { file } = transcript.journal;
      if (file) waitingIn(inboxOf(file)).forEach((report) => take(report, transcript));
    },
  };
}
