// Codex's transcripts: the items of the Responses API, in order, among events for its own screen.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../../protocol/errors.ts";
import { type Block, type JsonObject, type Part, textOf, textPart, type ToolCall } from "../../../protocol/messages.ts";
import { shellQuote } from "../../../workspace/shell-quote.ts";
import { objectIn, objectsIn, textIn, wordsIn } from "../fields.ts";
import { type Conversation, emptyConversation, type Format, noteCalls, noteResult } from "./conversation.ts";

const TRANSCRIPT = /rollout-[\dT-]+-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$/;
const BOOKKEEPING =
  /^(world_state|token_usage_record|security_risk_score|id_allocation|ghost_snapshot|compaction|tool_search_.*)$/;

/** What Codex itself puts in the user's messages. */
const NOT_TYPED = /^(# AGENTS\.md instructions|<(environment_context|user_instructions|turn_aborted|\/?image)\b)/;
const FAILED = /^(Process exited with code|Exit code:) [1-9]/m;

function partsOf(content: unknown): Part[] {
  const items = typeof content === "string" ? [{ text: content }] : objectsIn(content);
  return items.flatMap(({ text, image_url }: JsonObject): Part[] => {
    const [head, media_type] = /^data:(image\/\w+);base64,/.exec(String(image_url)) ?? [];
    if (head && media_type) return [{ type: "image", media_type, data: String(image_url).slice(head.length) }];
    const words = wordsIn(text);
    return words ? [textPart(words)] : [];
  });
}

/** Commands and patches take our tools' names, so that the model goes on with tools that it has. */
function callOf({ call_id, name, arguments: json, input, action }: JsonObject): ToolCall {
  const call = { type: "tool_call", id: String(call_id) } as const;
  const given = objectIn(action ?? attempt(() => JSON.parse(String(json))) ?? { input: json });
  const line = given.cmd ?? given.command;
  if (name === "apply_patch") return { ...call, name: "ApplyPatch", input: { patch: input ?? given.input } };
  if (line && (action || /^(exec_command|shell|shell_command)$/.test(String(name)))) {
    const words = [line].flat().map(String);
    const command = words.length === 1 || /^-l?c$/.test(words[1]!) ? words.at(-1) : words.map(shellQuote).join(" ");
    return { ...call, name: "Bash", input: { command } };
  }
  return { ...call, name: String(name), input: input === undefined ? given : { input } };
}

/** Nothing, for an item that is not the model's. */
function blocksOf(item: JsonObject): Block[] | undefined {
  const { type, role, content, summary } = item;
  if (type === "message" && role === "assistant") return partsOf(content).filter((part) => part.type === "text");
  if (type === "reasoning") return partsOf(summary).map((part) => ({ type, text: textOf([part]) }));
  if (type === "web_search_call") return [];
  if (/^(function|custom_tool|local_shell)_call$/.test(String(type))) return [callOf(item)];
}

function read(records: Iterable<JsonObject>): Conversation {
  const conversation = emptyConversation();
  const { steps, unknown } = conversation;
  let model = "codex";
  /** The blocks of the reply that is still arriving. */
  let open: Block[] | undefined;

  function take(item: JsonObject, at?: string): void {
    const blocks = blocksOf(item);
    if (blocks) {
      noteCalls(conversation, blocks);
      if (!open) steps.push({ type: "reply", at, model, blocks: open = [] });
      return void open.push(...blocks);
    }
    open = undefined;
    if (/_call_output$/.test(String(item.type))) {
      const content = partsOf(item.output);
      noteResult(conversation, item.call_id, { content, isError: FAILED.test(textOf(content).slice(0, 200)) });
    } else if (item.type === "message") {
      const content = partsOf(item.content).filter((part) => part.type !== "text" || !NOT_TYPED.test(part.text));
      if (item.role === "user" && content.length > 0) steps.push({ type: "prompt", at, content });
    } else if (item.role !== "developer" && !BOOKKEEPING.test(String(item.type))) unknown.push(String(item.type));
  }

  function rollBack(turns: number): void {
    const prompts = steps.flatMap(({ type }, index) => type === "prompt" ? index : []);
    if (turns > 0) steps.length = prompts.at(-turns) ?? 0;
  }

  for (const { type, timestamp, payload: given } of records) {
    const [payload, at] = [objectIn(given), textIn(timestamp)];
    if (type === "response_item") take(payload, at);
    else if (type === "turn_context") model = textIn(payload.model) ?? model;
    else if (type === "event_msg") rollBack(payload.type === "thread_rolled_back" ? Number(payload.num_turns) : 0);
    else if (type === "session_meta") {
      // A subagent's thread belongs to no folder, and so is not listed.
      conversation.cwd ??= objectIn(payload.source).subagent ? undefined : textIn(payload.cwd);
      conversation.branch ??= textIn(objectIn(payload.git).branch);
    } else if (type === "compacted") {
      // A summary that the provider sealed is of no use to another model, which then gets the whole conversation.
      if (textIn(payload.message)) steps.push({ type: "summary", at, text: textIn(payload.message)!, keeps: 0 });
      open = undefined;
    } else if (!BOOKKEEPING.test(String(type))) unknown.push(String(type));
  }
  return conversation;
}

export const codex: Format = {
  transcripts: (folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).flatMap((name) => {
      const id = TRANSCRIPT.exec(name)?.[1];
      return id ? { id, file: join(folder, name) } : [];
    }),
  baseOf({ payload }) {
    const { thread_id: id, end_ordinal_exclusive: end } = objectIn(objectIn(payload).history_base);
    return typeof id === "string" ? { id, holds: ({ ordinal }) => Number(ordinal) < Number(end) } : undefined;
  },
  read,
};
