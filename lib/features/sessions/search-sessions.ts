import { readLines } from "../../journal/read-records.ts";
import { type JournalRecord, parseRecord } from "../../journal/records.ts";
import { rowsOf } from "../../journal/rows-of.ts";
import { messageOf, UsageError } from "../../protocol/errors.ts";
import { escapeRegex } from "../../protocol/escape-regex.ts";
import { isAbsent } from "../../workspace/is-absent.ts";
import type { Place } from "../../workspace/place.ts";
import { fullSize, type ListedSession, type ListScope, listSessions } from "./list-sessions.ts";

const BEFORE_MATCH = 40;
const SNIPPET_LENGTH = 140;

interface FoundSession extends ListedSession {
  /** The text around a match, on one line. */
  snippet: string;
}

interface Word {
  inText: RegExp;
  /** As a journal's line spells it, so that a line without it is never parsed. */
  inLine: RegExp;
}

const anyCase = (text: string) => new RegExp(escapeRegex(text), "i");

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [];
}

/** What was said, run and returned. The system prompt and Mercury's own news are not part of it. */
function textsOf(record: JournalRecord): string[] {
  if (record.type === "choices") return stringsIn(record.title);
  return rowsOf(record).flatMap((row) => {
    if (row.type === "tool_call") return stringsIn(row.input);
    if (row.type === "tool_result") return [row.output];
    return "text" in row ? stringsIn(row.text) : [];
  });
}

function snippetAt(text: string, position: number): string {
  const start = Math.max(0, position - BEFORE_MATCH);
  const end = start + SNIPPET_LENGTH;
  // Either cut may fall inside a surrogate pair. Going through bytes also frees the long text that a slice would keep.
  const part = text.slice(start, end).replace(/\p{Surrogate}/gu, "").replace(/\s+/g, " ").trim();
  return new TextDecoder().decode(
    new TextEncoder().encode(`${start > 0 ? "…" : ""}${part}${end < text.length ? "…" : ""}`),
  );
}

/** A snippet of the passage that holds the most words, when the journal holds them all. It reads no further than that. */
function snippetIn(file: string, words: Word[]): string | undefined {
  let missing = words;
  let best = { count: 0, snippet: "" };
  for (const bytes of readLines(file)) {
    const line = bytes.toString();
    const record = missing.some(({ inLine }) => inLine.test(line)) && parseRecord(line);
    for (const text of record ? textsOf(record) : []) {
      const found = words.filter(({ inText }) => inText.test(text));
      if (found.length > best.count) {
        best = { count: found.length, snippet: snippetAt(text, text.search(found[0]!.inText)) };
      }
      missing = missing.filter((word) => !found.includes(word));
    }
    if (missing.length === 0) return best.snippet;
  }
}

/** The sessions whose text holds every word of a query, in any case, newest first and each as soon as it is found. */
export function* searchSessions(
  place: Place,
  query: string,
  { all, limit = Infinity, warn }: ListScope = {},
): Generator<FoundSession> {
  const words = query.split(/\s+/).filter(Boolean)
    .map((word) => ({ inText: anyCase(word), inLine: anyCase(JSON.stringify(word).slice(1, -1)) }));
  if (words.length === 0) throw new UsageError("Cannot search for nothing: give one or more words");
  let count = 0;
  for (const session of listSessions(place, { all, warn })) {
    try {
      const snippet = snippetIn(session.file, words);
      if (snippet === undefined) continue;
      yield { ...session, bytes: fullSize(session), snippet };
      if (++count >= limit) return;
    } catch (error) {
      if (!isAbsent(error)) warn?.(messageOf(error));
    }
  }
}
