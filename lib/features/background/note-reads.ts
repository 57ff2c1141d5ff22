import type { Agent } from "../../agent/agent.ts";
import type { Effect } from "../../permissions/effects.ts";
import { textOf } from "../../protocol/messages.ts";
import type { ToolResult } from "../../tools/tool.ts";

/** A report holds about this many lines. */
const LAST_LINES = 30;

/** When a call has read the end of a job's file, by Read or by `tail`, no report gives that output again. */
export function noteReads({ tasks }: Agent, effects: readonly Effect[], result: ToolResult): void {
  for (const { output, outputFile } of tasks.values()) {
    if (!output || !effects.some((effect) => effect.kind === "read" && effect.path === outputFile)) continue;
    const text = textOf(result.content);
    const unread = output.unread().trimEnd().split("\n").slice(-LAST_LINES);
    if (unread.every((line) => text.includes(line))) output.markRead();
  }
}
