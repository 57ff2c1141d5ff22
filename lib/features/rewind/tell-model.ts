import type { Transcript } from "../../journal/transcript.ts";
import type { RewindResult } from "../../protocol/runner.ts";
import { firstFew } from "../../protocol/words.ts";

/** Beyond this many, the model is given a count. */
const MOST_NAMED = 50;

const DEEDS = {
  rewind: "rewound your changes to these files",
  restore: "restored an earlier version of this file",
  undo: "undid a restore of these files",
};

export function tellOf(
  transcript: Transcript,
  code: NonNullable<RewindResult["code"]>,
  deed: keyof typeof DEEDS,
): void {
  const { files_changed } = code;
  if (files_changed.length === 0) return;
  const names = firstFew(files_changed, MOST_NAMED);
  transcript.tellModel(
    `The user ${DEEDS[deed]}. Read a file again before you rely on it.\n${names.join("\n")}`,
  );
}
