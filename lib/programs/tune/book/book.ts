// The book's format: a conversation a line, in the shape that Hugging Face chat templates take.
import { existsSync } from "node:fs";
import * as v from "valibot";
import { readLines } from "../../../journal/read-records.ts";
import { MercuryError, messageOf } from "../../../protocol/errors.ts";
import { checked } from "../../../protocol/issues.ts";
import { writeFileSafely } from "../../../workspace/write-file.ts";

const ToolCall = v.looseObject({
  function: v.looseObject({ name: v.string(), arguments: v.record(v.string(), v.unknown()) }),
});

const BookMessage = v.looseObject({
  role: v.picklist(["system", "user", "assistant", "tool"]),
  content: v.string(),
  reasoning_content: v.optional(v.string()),
  tool_calls: v.optional(v.array(ToolCall)),
});
export type BookMessage = v.InferOutput<typeof BookMessage>;

const Conversation = v.looseObject({
  split: v.optional(v.picklist(["train", "held-out"]), "train"),
  messages: v.array(BookMessage),
  tools: v.optional(v.array(v.unknown())),
});
export type Conversation = v.InferOutput<typeof Conversation>;

/** Reads a book, which its owner may have edited. One with nothing to learn from is refused. */
export function readBook(file: string): Conversation[] {
  const refusal = (cause: string) => new MercuryError(`Cannot use the book "${file}": ${cause}`);
  if (!existsSync(file)) throw refusal("there is no such file; run mercury tune book");
  const book: Conversation[] = [];
  try {
    for (const bytes of readLines(file)) {
      const line = new TextDecoder().decode(bytes);
      if (line.trim()) book.push(checked(Conversation, JSON.parse(line)));
    }
  } catch (error) {
    throw refusal(`conversation ${book.length + 1}: ${messageOf(error)}; correct it, or run mercury tune book`);
  }
  if (book.some(({ split, messages }) => split === "train" && messages.some(isReply))) return book;
  throw refusal("it has no reply to train on; run mercury tune book");
}

export const isReply = (message: BookMessage) => message.role === "assistant";

/** A message's words and calls, without its ids and reasoning. */
export function spokenText({ role, content, tool_calls = [] }: BookMessage): string {
  const calls = tool_calls.map(({ function: call }) => `[call] ${call.name} ${JSON.stringify(call.arguments)}`);
  return [`[${role}] ${content}`, ...calls].join("\n");
}

export const bookText = (book: Conversation[]) => book.map((entry) => `${JSON.stringify(entry)}\n`).join("");

export const writeBook = (file: string, book: Conversation[]) => writeFileSafely(file, bookText(book), { mode: 0o600 });
