// Claude Code's transcripts: a tree of records, in which a rewind starts a new branch.
import { join } from "node:path";
import { isSessionId, namesIn } from "../../../journal/store.ts";
import { attempt } from "../../../protocol/errors.ts";
import { type Block, isJsonObject, type JsonObject, type Part, textOf, textPart } from "../../../protocol/messages.ts";
import { objectIn, objectsIn, textIn, wordsIn } from "../fields.ts";
import { type Conversation, emptyConversation, type Format, noteCalls, noteResult, type Step } from "./conversation.ts";

/** A longer folder name is cut here, and given a digest. */
const LONGEST_SLUG = 200;

/** Records that hold nothing of the conversation. */
const BOOKKEEPING = new RegExp(
  "^(api-request.*|attachment|system|progress|queue-operation|file-history-.*|last-prompt|tools-used|call-started"
    + "|cost-state|atis-latch|mode|permission-mode|tag|agent-(name|color|setting)|pr-link|worktree-state"
    + "|attribution-snapshot|content-replacement|bridge-session|summary|custom-title|ai-title)$",
);

/** What Claude Code itself puts in the user's messages. */
const NOT_TYPED = /^(<(local-command-|system-reminder|bash-std|task-notification|ide_)|\[Request interrupted by user)/;

interface Node {
  parent?: string;
  step?: Step;
  /** Each block of a reply is a record of its own, and this joins them. */
  messageId?: unknown;
  /** For the start of a compaction: the records that it kept whole. */
  preserved?: unknown;
}

function partsOf(content: unknown, unknown: string[]): Part[] {
  const parts: Part[] = [];
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : objectsIn(content);
  for (const { type, text, source } of blocks as JsonObject[]) {
    const words = type === "text" && wordsIn(text);
    if (words) parts.push(textPart(words));
    else if (type === "image" && isJsonObject(source) && typeof source.data === "string") {
      parts.push({ type, media_type: String(source.media_type), data: source.data });
    } else if (type !== "text" && type !== "tool_result" && type !== "tool_reference") unknown.push(String(type));
  }
  return parts;
}

function blocksOf(content: unknown, unknown: string[]): Block[] {
  const blocks: Block[] = [];
  for (const { type, text, thinking, id, name, input } of objectsIn(content)) {
    if (type === "text" || type === "thinking") {
      const words = wordsIn(text ?? thinking);
      if (words) blocks.push({ type: type === "text" ? type : "reasoning", text: words });
    } else if (type === "tool_use") {
      blocks.push({ type: "tool_call", id: String(id), name: String(name), input: objectIn(input) });
    } else if (type !== "redacted_thinking") unknown.push(String(type));
  }
  return blocks;
}

/** A slash command or a shell line, as the user typed it. */
function asTyped(part: Part): Part {
  if (part.type !== "text" || !/^<(command-|bash-input)/.test(part.text)) return part;
  const inTag = (tag: string) => new RegExp(`<${tag}>(.*?)</${tag}>`, "s").exec(part.text)?.[1];
  const line = inTag("bash-input");
  return textPart(line ? `!${line}` : [inTag("command-name"), inTag("command-args")].join(" ").trim() || part.text);
}

function userStep(record: JsonObject, content: unknown, conversation: Conversation): Step | undefined {
  const { unknown } = conversation;
  for (const block of objectsIn(content)) {
    if (block.type !== "tool_result") continue;
    noteResult(conversation, block.tool_use_id, {
      content: partsOf(block.content, unknown),
      isError: !!block.is_error,
    });
  }
  const parts = partsOf(content, unknown);
  if (parts.length === 0) return undefined;
  const at = textIn(record.timestamp);
  if (record.isCompactSummary) return { type: "summary", at, text: textOf(parts), keeps: 0 };
  const typed = record.isMeta ? [] : parts.filter((part) => part.type !== "text" || !NOT_TYPED.test(part.text));
  if (typed.length > 0) return { type: "prompt", at, content: typed.map(asTyped) };
  const text = textOf(parts);
  return text && !/^<(local-command-|system-reminder)/.test(text) ? { type: "note", at, text } : undefined;
}

function stepOf(record: JsonObject, conversation: Conversation): Step | undefined {
  const { content, model } = objectIn(record.message);
  const attachment = objectIn(record.attachment);
  if (record.type === "user") return userStep(record, content, conversation);
  // Words that were typed while the model worked.
  if (attachment.type === "queued_command") return userStep(record, attachment.prompt, conversation);
  // Its own errors, such as the limit that ended the conversation, pose as replies.
  if (record.type !== "assistant" || record.isApiErrorMessage || model === "<synthetic>") return undefined;
  const blocks = blocksOf(content, conversation.unknown);
  noteCalls(conversation, blocks);
  return {
    type: "reply",
    at: textIn(record.timestamp),
    model: textIn(model ?? record.requestedModel) ?? "claude",
    blocks,
  };
}

/** The steps from the root to the last record. */
function lastBranch(nodes: Map<string, Node>, leaf: string | undefined): Step[] {
  const branch = new Set<Node>();
  for (let node = nodes.get(leaf ?? ""); node && !branch.has(node); node = nodes.get(node.parent ?? "")) {
    branch.add(node);
  }
  const steps: Step[] = [];
  let keeps = 0;
  for (const { step, preserved } of [...branch].reverse()) {
    if (Array.isArray(preserved)) keeps = new Set(preserved.flatMap((id) => nodes.get(id)?.messageId ?? [])).size;
    if (step) steps.push(step.type === "summary" ? { ...step, keeps } : step);
  }
  return [...new Set(steps)];
}

function read(records: Iterable<JsonObject>): Conversation {
  const conversation = emptyConversation();
  const nodes = new Map<string, Node>();
  const replies = new Map<unknown, Step>();
  let [leaf, ownTitle]: (string | undefined)[] = [];
  for (const record of records) {
    const { type, uuid } = record;
    if (type !== "user" && type !== "assistant" && !BOOKKEEPING.test(String(type))) {
      conversation.unknown.push(String(type));
    }
    ownTitle = textIn(record.customTitle) ?? ownTitle;
    conversation.title = ownTitle ?? textIn(record.aiTitle) ?? conversation.title;
    if (typeof uuid !== "string" || record.isSidechain || nodes.has(uuid)) continue;
    conversation.cwd ??= textIn(record.cwd);
    conversation.branch = record.gitBranch === "HEAD" ? undefined : textIn(record.gitBranch) ?? conversation.branch;

    let step = stepOf(record, conversation);
    const messageId = step?.type === "reply" ? objectIn(record.message).id ?? uuid : undefined;
    const begun = replies.get(messageId);
    if (step?.type === "reply" && begun?.type === "reply") begun.blocks.push(...step.blocks);
    if (step?.type === "reply") replies.set(messageId, step = begun ?? step);
    const named = textIn(record.parentUuid ?? record.logicalParentUuid);
    const { preservedMessages } = objectIn(record.compactMetadata);
    // A damaged line must not cut off all that came before it.
    const parent = named && !nodes.has(named) ? leaf : named;
    nodes.set(uuid, {
      parent,
      step,
      messageId,
      preserved: preservedMessages ? objectIn(preservedMessages).uuids : undefined,
    });
    if (type !== "progress") leaf = uuid;
  }
  return { ...conversation, steps: lastBranch(nodes, leaf) };
}

export const claude: Format = {
  transcripts(folder, roots = [""]) {
    const slugs = roots.map((root) => root.replace(/[^a-zA-Z0-9]/g, "-").slice(0, LONGEST_SLUG));
    return namesIn(folder).filter((name) => slugs.some((slug) => name.startsWith(slug))).flatMap((project) =>
      (attempt(() => namesIn(join(folder, project))) ?? [])
        .map((name) => ({ id: name.replace(/\.jsonl$/, ""), file: join(folder, project, name) }))
        .filter(({ id, file }) => file.endsWith(".jsonl") && isSessionId(id))
    );
  },
  read,
};
