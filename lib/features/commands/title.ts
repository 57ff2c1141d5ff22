import type { Agent, CommandResult } from "../../agent/agent.ts";
import { opening } from "../../journal/label.ts";

const MAX_LENGTH = 200;

/** Titles the session; with no text, says what its title is. */
export function title({ transcript }: Agent, text: string): CommandResult {
  if (text) transcript.record({ type: "choices", title: opening(text, MAX_LENGTH) });
  const { title } = transcript.history.choices;
  return { output: title ? `The title is "${title}".` : "The session has no title; give it one with /title <text>." };
}
