import { BOM, CURLY_QUOTE, straightQuote, toByteText } from "./byte-text.ts";
import type { Hunk } from "./parse-patch.ts";

interface Line {
  text: string;
  ending: string;
}

/** Ways to compare lines, strictest first. Context lines keep the file's own bytes however loosely they matched. */
const COMPARISONS: ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.replace(CURLY_QUOTE, straightQuote).trim(),
];

/** Where `wanted` first occurs at or after `from`, or -1. */
type Locate = (wanted: readonly string[], from: number) => number;

/** Each comparison goes over the file once, however many hunks need it. */
function locatorOf(lines: readonly Line[]): Locate {
  const indexes: ReturnType<typeof indexOf>[] = [];
  return (wanted, from) => {
    for (const [rank, simplify] of COMPARISONS.entries()) {
      const { texts, places } = indexes[rank] ??= indexOf(lines.map(({ text }) => simplify(text)));
      const simple = wanted.map((line) => simplify(toByteText(line)));
      const start = places.get(simple[0]!)
        ?.find((at) => at >= from && simple.every((line, offset) => texts[at + offset] === line));
      if (start !== undefined) return start;
    }
    return -1;
  };
}

function indexOf(texts: string[]) {
  const places = new Map<string, number[]>();
  texts.forEach((text, at) => places.get(text)?.push(at) ?? places.set(text, [at]));
  return { texts, places };
}

/** An anchor may quote only the start of its line. */
function locateAnchor(lines: readonly Line[], locate: Locate, anchor: string, from: number): number {
  const whole = locate([anchor], from);
  const start = toByteText(anchor);
  return whole >= 0 ? whole : lines.findIndex(({ text }, index) => index >= from && text.trimStart().startsWith(start));
}

function startOf(
  hunk: Hunk,
  lines: readonly Line[],
  locate: Locate,
  cursor: number,
  notFound: (text: string) => Error,
): number {
  let anchored = -1;
  for (const anchor of hunk.anchors) {
    anchored = locateAnchor(lines, locate, anchor, anchored < 0 ? cursor : anchored + 1);
    // A later hunk may name again the function that an earlier one was in.
    if (anchored < 0 && locateAnchor(lines, locate, anchor, 0) < 0) throw notFound(anchor);
  }
  const old = hunk.lines.filter(({ sign }) => sign !== "+").map(({ text }) => text);
  if (old.length === 0) return anchored < 0 || hunk.atEnd ? lines.length : anchored + 1;
  const from = Math.max(cursor, anchored);
  const atEnd = hunk.atEnd ? locate(old, Math.max(from, lines.length - old.length)) : -1;
  const start = atEnd >= 0 ? atEnd : locate(old, from);
  if (start < 0) throw notFound(old.join("\n"));
  return start;
}

/** Applies hunks, in order, to byte text. New lines end as their neighbours do. */
export function applyHunks(content: string, hunks: readonly Hunk[], notFound: (text: string) => Error): string {
  const bom = content.startsWith(BOM) ? BOM : "";
  const lines = (content.slice(bom.length).match(/[^\n]*\n|[^\n]+/g) ?? []).map((line): Line => {
    const text = line.replace(/\r?\n$/, "");
    return { text, ending: line.slice(text.length) };
  });
  const endingNear = (index: number) => lines[index]?.ending || lines[index - 1]?.ending || lines[0]?.ending || "\n";
  const locate = locatorOf(lines);
  const result: Line[] = [];
  let cursor = 0;
  const keepUntil = (end: number) => {
    for (; cursor < end; cursor++) result.push({ text: lines[cursor]!.text, ending: endingNear(cursor) });
  };
  for (const hunk of hunks) {
    keepUntil(startOf(hunk, lines, locate, cursor, notFound));
    for (const { sign, text } of hunk.lines) {
      if (sign === "+") result.push({ text: toByteText(text), ending: endingNear(cursor - 1) });
      else if (sign === "-") cursor++;
      else keepUntil(cursor + 1);
    }
  }
  keepUntil(lines.length);
  if (lines.at(-1)?.ending === "" && result.length > 0) result.at(-1)!.ending = "";
  return bom + result.map(({ text, ending }) => text + ending).join("");
}
