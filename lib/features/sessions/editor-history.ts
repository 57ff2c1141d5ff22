import { join } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import { readText } from "../../workspace/read-text.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";

/** What the user has sent from the chat's editor in a project, one JSON string a line. */
export const editorHistoryIn = (store: string) => join(store, "editor", "history.jsonl");

/** The editor holds a shell command with its `!`, and a prompt before it is trimmed. */
const bare = (text: string) => text.replace(/^\s*!/, "").trim();

export function forgetPrompts(store: string, prompts: string[]): void {
  const [file, unwanted] = [editorHistoryIn(store), new Set(prompts.map(bare))];
  const lines = readText(file)?.split("\n") ?? [];
  const kept = lines.filter((line) => !attempt(() => unwanted.has(bare(JSON.parse(line)))));
  if (kept.length < lines.length) writeFileSafely(file, kept.join("\n"));
}
