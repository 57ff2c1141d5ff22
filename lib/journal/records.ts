// The journal's format: one of these a line. `docs/reference/stored-files.md` describes it, and stored journals must
// always open.
import type { AssistantMessage, Part, ToolSpec } from "../protocol/messages.ts";
import type { Effort, Mode } from "../protocol/modes.ts";
import type { BodyOf, Details, RowBody, Stop, Usage } from "../protocol/rows.ts";

export const FORMAT = 1;

/** The first line. */
export interface Header {
  type: "journal";
  format: number;
  sessionId: string;
  cwd: string;
  /** The root that the project's sessions are filed under. */
  project: string;
  /** The session that this one began as a copy of. */
  forkOf?: string;
  /** What a listing shows, so that it need read no further. */
  label?: unknown;
}

/** What every request opens with. A second one drops the signed reasoning that was bound to the first. */
export interface Prefix {
  type: "prefix";
  system: string;
  tools: readonly ToolSpec[];
}

/** The session's choices. Only those that changed are present. */
export interface Choices {
  type: "choices";
  model?: string;
  effort?: Effort;
  mode?: Mode;
  title?: string;
  /** The definition that `--agent` chose. */
  agent?: string;
  /** All the folders that /add-dir has added. */
  addedDirs?: string[];
}

/** An input that was taken. */
export interface Input extends Omit<BodyOf<"input">, "text"> {
  content: Part[];
  /** What the model reads instead of `content`, such as a slash command's prompt. Empty when it reads nothing. */
  sent?: Part[];
}

/** Something that we tell the model, and not the user. */
export interface News {
  type: "news";
  text: string;
  /** News with a topic is told again only when it differs, or when compaction has taken it away. */
  topic?: string;
}

export interface Cost {
  usage: Usage;
  /** Absent for an unpriced model. */
  costUsd?: number;
  apiMs: number;
}

/** One model call of the conversation. */
export interface Reply extends Cost {
  type: "reply";
  message: AssistantMessage;
  stop?: Stop;
}

/** A model call on the side, such as a summary: it costs money and adds nothing to the conversation. */
export interface Spend extends Cost {
  type: "spend";
  model: string;
  purpose: string;
}

export interface Result {
  type: "result";
  callId: string;
  tool: string;
  status: BodyOf<"tool_result">["status"];
  content: Part[];
  details?: Details;
}

/** Shrinks what the model is sent from here on. Numbers count the messages of the context as it then stands. */
export type Compaction =
  | { type: "compaction"; method: "clear"; before: number }
  | { type: "compaction"; method: "images" }
  | { type: "compaction"; method: "shorten"; index: number; content: Part[] }
  | { type: "compaction"; method: "summary"; summary: string; keepFrom: number };

/** Takes the conversation back to just before an input. */
export interface Rewind {
  type: "rewind";
  inputId: string;
}

/** A row that no other entry implies. */
export interface Shown {
  type: "row";
  row: RowBody;
  parentCallId?: string;
}

/** The process let go of the session in good order. Without it, the session crashed. */
interface Closed {
  type: "closed";
}

export type Entry =
  | Header
  | Prefix
  | Choices
  | Input
  | News
  | Reply
  | Spend
  | Result
  | Compaction
  | Rewind
  | Shown
  | Closed;

export type JournalRecord = Entry & {
  /** ISO 8601, UTC. */
  at: string;
  /** The number of its first row, in the process that wrote it. */
  seq: number;
  turn?: number;
  /** Set on what a fork took from its source, where its cost is already counted. */
  copied?: true;
};

type Fields = Record<string, unknown>;

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const isText = (value: unknown) => typeof value === "string";
const isListOf = (isItem: (item: Fields) => boolean) => (value: unknown) =>
  Array.isArray(value) && value.every((item) => isObject(item) && isItem(item));

const isTools = isListOf(({ name }) => isText(name));
const isParts = isListOf(({ type, text, data }) => (type === "text" ? isText(text) : type === "image" && isText(data)));
const isBlocks = isListOf(({ type, text, id, name, input }) =>
  type === "tool_call" ? isText(id) && isText(name) && isObject(input) : isText(type) && isText(text)
);

const isCost = ({ usage, costUsd = 0 }: Fields) =>
  isObject(usage) && [usage.input_tokens, usage.output_tokens, costUsd].every(Number.isFinite);

const isReply = (message: unknown) => isObject(message) && message.role === "assistant" && isBlocks(message.content);

/** The least that the folds rely on, by type. */
const WELL_FORMED: Record<Entry["type"], (record: Fields) => boolean> = {
  journal: ({ format }) => typeof format === "number",
  prefix: ({ system, tools }) => isText(system) && isTools(tools),
  choices: ({ addedDirs = [] }) => Array.isArray(addedDirs) && addedDirs.every(isText),
  input: ({ id, content, sent = [] }) => isText(id) && isParts(content) && isParts(sent),
  news: ({ text }) => isText(text),
  reply: (record) => isReply(record.message) && isCost(record),
  spend: (record) => isText(record.model) && isCost(record),
  result: ({ callId, content }) => isText(callId) && isParts(content),
  compaction: ({ method, summary, content }) =>
    isText(method) && (method !== "summary" || isText(summary)) && (method !== "shorten" || isParts(content)),
  rewind: ({ inputId }) => isText(inputId),
  row: ({ row }) => isObject(row) && isText(row.type) && Array.isArray(row.message_ids ?? []),
  closed: () => true,
};

/** The record on a line, or nothing for a torn or foreign one. */
export function parseRecord(line: string): JournalRecord | undefined {
  try {
    const record = JSON.parse(line);
    const known = Object.hasOwn(WELL_FORMED, record.type) && typeof record.at === "string";
    return known && WELL_FORMED[record.type as Entry["type"]](record) ? record : undefined;
  } catch {
    return undefined;
  }
}
