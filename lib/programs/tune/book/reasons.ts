// Reasoning that was paid for is kept apart from the book, so that neither a crash nor a new book loses it.
import { sha256 } from "#sha256";
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { readLines } from "../../../journal/read-records.ts";
import type { Place } from "../../../workspace/place.ts";
import { tunePath } from "../workshop.ts";
import { type BookMessage, type Conversation, isReply, spokenText } from "./book.ts";

/** A reply that has no reasoning. */
export interface Gap {
  /** Stands for the reply and all that led up to it. */
  key: string;
  reply: BookMessage;
  earlier(): BookMessage[];
}

const fileOf = (place: Place) => tunePath(place, "reasons.jsonl");

function savedReasons(place: Place): Map<string, string> {
  const reasons = new Map<string, string>();
  for (const line of existsSync(fileOf(place)) ? readLines(fileOf(place)) : []) {
    try {
      const { key, text } = JSON.parse(line.toString());
      reasons.set(key, text);
    } catch {
      // A crash tore the line, and its reply will be asked about again.
    }
  }
  return reasons;
}

/** Gives a book's replies the reasoning that was saved for them, and returns those that still have none. */
export function restoreReasons(book: Conversation[], place: Place): Gap[] {
  const saved = savedReasons(place);
  const gaps: Gap[] = [];
  for (const { messages } of book) {
    let key = "";
    for (const [index, reply] of messages.entries()) {
      key = sha256(key + spokenText(reply));
      if (!isReply(reply)) continue;
      reply.reasoning_content ||= saved.get(key);
      if (!reply.reasoning_content) gaps.push({ key, reply, earlier: () => messages.slice(0, index) });
    }
  }
  return gaps;
}

export function saveReason({ key, reply }: Gap, text: string, place: Place): void {
  reply.reasoning_content = text;
  mkdirSync(tunePath(place), { recursive: true, mode: 0o700 });
  appendFileSync(fileOf(place), `\n${JSON.stringify({ key, text })}`, { mode: 0o600 });
}
