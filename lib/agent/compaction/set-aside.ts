// Whatever cannot fit the window goes to a file, which the model can read in parts.
import { type Message, textOf, textPart } from "../../protocol/messages.ts";
import { tokensIn, tokensInText } from "../../providers/token-estimate.ts";
import { Excerpt } from "../../tools/excerpt.ts";
import { SpillFile } from "../../tools/spill-file.ts";
import type { Agent } from "../agent.ts";

/** The start and end of a text in about this many tokens, with the path of a file that holds all of it. */
export function abridged(text: string, tokens: number, { toolEnv }: Agent): string {
  const share = tokens / tokensInText(text);
  if (share >= 1) return text;
  const excerpt = new Excerpt({ ...toolEnv, outputRoom: undefined }, Math.max(200, Math.floor(text.length * share)));
  excerpt.push(text);
  return excerpt.finish().text;
}

/** About what the note that stands for a result takes. */
const NOTE_TOKENS = 100;

/** Keeps the first of the last reply's results that fit in `tokens` together, and says whether others had to go. */
export function setAsideSurplus({ transcript, toolEnv }: Agent, tokens: number): boolean {
  const { messages } = transcript.history.context;
  const first = messages.findLastIndex(({ role }) => role === "assistant") + 1;
  let hasChanged = false;
  for (const [index, message] of [...messages.entries()].slice(first)) {
    if (message.role !== "tool") continue;
    const size = tokensIn([message]);
    if ((tokens -= size) >= 0 || index === first || size <= NOTE_TOKENS) continue;
    const file = new SpillFile(toolEnv.spillFolder, toolEnv.retentionDays);
    file.append(textOf(message.content));
    const content = [textPart(`[No room beside the other results: make fewer calls at once. ${file.note}]`)];
    transcript.record({ type: "compaction", method: "shorten", index, content });
    hasChanged = true;
  }
  if (hasChanged) toolEnv.seen.forget();
  return hasChanged;
}

const MOST_KEPT_TOKENS = 8000;

/** Abridges the largest input or result, if it has more than `tokens`, and says whether there was one. */
export function setAsideLargest(agent: Agent, tokens: number): boolean {
  const { transcript, toolEnv } = agent;
  const { messages } = transcript.history.context;
  const sizeOf = (message: Message) => (message.role === "assistant" ? 0 : tokensIn([message]));
  const sizes = messages.map(sizeOf);
  const index = sizes.reduce((largest, size, at) => (size > sizes[largest]! ? at : largest), 0);
  const message = messages[index];
  if (!message || message.role === "assistant" || sizes[index]! <= tokens) return false;

  const text = abridged(textOf(message.content), Math.min(tokens / 2, MOST_KEPT_TOKENS), agent);
  const content = [
    textPart(text),
    textPart(
      "[That did not fit the context window. What was left out is in the file that it names, and pictures are gone.]",
    ),
  ];
  if (tokensIn([{ ...message, content }]) >= sizes[index]! * 0.9) return false;
  transcript.record({ type: "compaction", method: "shorten", index, content });
  toolEnv.seen.forget();
  if (message.role === "user") {
    transcript.warn(
      "input_set_aside",
      `An input of about ${
        sizes[index]
      } tokens does not fit the model's window, so the model has its start and end, and the rest in a file`,
    );
  }
  return true;
}
