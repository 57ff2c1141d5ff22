// A session's rows, as the updates that an editor draws.
import type * as acp from "@agentclientprotocol/sdk";
import { isMainThread } from "../../client/rows.ts";
import { Speeches } from "../../client/speeches.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import type { Row, RowOf } from "../../protocol/rows.ts";
import { fenced } from "../../protocol/words.ts";
import type { Place } from "../../workspace/place.ts";
import { shownDiff, type TextsOf } from "./diffs.ts";
import { type Editor, textContent } from "./editor.ts";
import { toolCard } from "./tool-card.ts";

const CHUNKS = { text: "agent_message_chunk", reasoning: "agent_thought_chunk" } as const;

export class Updates {
  /** Whether the rows are history. The files have moved on since, and the editor has not seen the prompts. */
  isReplaying = false;
  /** The calls that have no result yet. */
  readonly #cards = new Map<string, acp.ToolCall>();
  readonly #speeches = new Speeches((kind, messageId) => ({
    append: (text) => this.editor.update({ sessionUpdate: CHUNKS[kind], messageId, content: { type: "text", text } }),
  }));

  constructor(private readonly editor: Editor, private readonly place: Place, private readonly textsOf: TextsOf) {}

  show(row: Row): void {
    if (row.type === "tool_call") this.card(row.call_id, row.tool, row.input);
    else if (row.type === "tool_update") this.running(row.call_id, row.line);
    else if (row.type === "tool_result") this.#finish(row);
    else if (isMainThread(row)) this.#showOwn(row);
  }

  /** Shows a call, unless it is shown already. */
  card(id: string, tool: string, input: JsonObject): acp.ToolCall {
    const card = this.#cards.get(id) ?? toolCard(id, tool, input, this.place);
    if (!this.#cards.has(id)) this.editor.update({ sessionUpdate: "tool_call", ...card });
    this.#cards.set(id, card);
    return card;
  }

  running(toolCallId: string, line?: string): void {
    if (!this.#cards.has(toolCallId)) return;
    const content = line ? [textContent(fenced(line))] : undefined;
    this.editor.update({ sessionUpdate: "tool_call_update", toolCallId, status: "in_progress", content });
  }

  /** Fails the calls that will never have a result, because their runner has gone. */
  abandon(): void {
    this.#speeches.close();
    for (const toolCallId of this.#cards.keys()) {
      this.editor.update({ sessionUpdate: "tool_call_update", toolCallId, status: "failed" });
    }
    this.#cards.clear();
  }

  /** Of a crewmate, only the calls are shown. */
  #showOwn(row: Row): void {
    const { editor } = this;
    this.#speeches.take(row);
    switch (row.type) {
      case "input": {
        if (!this.isReplaying || row.kind !== "prompt") return;
        const content = { type: "text", text: row.text } as const;
        return editor.update({ sessionUpdate: "user_message_chunk", messageId: row.id, content });
      }
      case "command_output":
        return editor.say(fenced(row.text));
      case "notice":
        return editor.notice(row.level, row.text);
      case "retracted":
        if (!row.mended) editor.notice("warning", "That reply broke off, and is discarded.");
        return;
      case "wait":
        if (row.state === "retry") {
          editor.notice("warning", `Trying again: ${row.reason ?? "the model did not answer"}`);
        }
        return;
    }
  }

  #finish(row: RowOf<"tool_result">): void {
    const { call_id: toolCallId, details } = row;
    const status = row.status === "ok" ? "completed" : "failed";
    this.editor.update({ sessionUpdate: "tool_call_update", toolCallId, status, ...this.#resultOf(row) });
    this.#cards.delete(toolCallId);
    if (!details?.todos || !isMainThread(row)) return;
    const entries = details.todos.map(({ content, status }) => ({ content, status, priority: "medium" as const }));
    this.editor.update({ sessionUpdate: "plan", entries });
  }

  #resultOf({ call_id, status, output, details }: RowOf<"tool_result">): Partial<acp.ToolCallUpdate> {
    if (details?.diff) {
      return shownDiff(details.diff, this.place.cwd, this.isReplaying ? () => [] : this.textsOf, true);
    }
    // The editor has the file itself.
    const isRead = status === "ok" && this.#cards.get(call_id)?.kind === "read";
    return { content: output && !isRead ? [textContent(fenced(output))] : [] };
  }
}
