// How a session ends, for a list to show: its last prompt and its last answer.
import { opening } from "../../../journal/label.ts";
import { readTail } from "../../../journal/read-records.ts";
import { parseRecord } from "../../../journal/records.ts";
import type { SavedSession } from "../../../journal/store.ts";
import { attempt } from "../../../protocol/errors.ts";
import { textOf } from "../../../protocol/messages.ts";
import type { Step } from "./conversation.ts";
import { endOf, type OtherSession } from "./find-conversations.ts";

const TAIL_BYTES = 512 * 1024;
const LENGTH = 300;

function ownSteps({ file, bytes }: SavedSession): Step[] {
  return readTail(file, bytes, TAIL_BYTES).toString().split("\n").map(parseRecord).flatMap((record): Step[] => {
    if (record?.type === "reply") {
      return [{ type: "reply", model: record.message.model, blocks: record.message.content }];
    }
    const isPrompt = record?.type === "input" && record.kind === "prompt" && record.sent?.length !== 0;
    return isPrompt ? [{ type: "prompt", content: record.content }] : [];
  });
}

/** Either is absent when the end of the transcript does not hold it. */
export function previewOf(session: SavedSession | OtherSession): { prompt?: string; answer?: string } {
  const steps = attempt(() => "agent" in session ? endOf(session, TAIL_BYTES).steps : ownSteps(session)) ?? [];
  const last = steps.findLast((step) => step.type === "prompt");
  const answer = steps.slice(last ? steps.indexOf(last) : 0)
    .flatMap((step) => step.type === "reply" ? step.blocks : []).findLast((block) => block.type === "text");
  return { prompt: last && opening(textOf(last.content), LENGTH), answer: answer && opening(answer.text, LENGTH) };
}
