// Where vim's motions and text objects lead, as offsets in a text.

export type Span = [from: number, to: number];

export interface Motion {
  to: number;
  /** Whether an operator also takes the character there, or whole lines. */
  reach?: "inclusive" | "lines";
}

const segmenter = new Intl.Segmenter();
const characterAt = (text: string, at: number) => segmenter.segment(text).containing(at);

export const after = (text: string, at: number): number => at + (characterAt(text, at)?.segment.length ?? 0);
export const before = (text: string, at: number): number => characterAt(text, at - 1)?.index ?? 0;
export const lineStart = (text: string, at: number): number => at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1;
export const lineEnd = (text: string, at: number): number => `${text}\n`.indexOf("\n", at);

/** A lower-case key means words, and a capital one everything between spaces. */
function wordsIn(text: string, key: string): Span[] {
  const pattern = key === key.toLowerCase() ? /[\p{L}\p{M}\p{N}_]+|[^\p{L}\p{M}\p{N}_\s]+/gu : /\S+/g;
  return [...text.matchAll(pattern)].map(({ index, 0: word }) => [index, index + word.length]);
}

function find(text: string, at: number, key: string, wanted: string): Motion | undefined {
  const isForward = key === key.toLowerCase();
  const found = isForward ? text.indexOf(wanted, at + 1) : text.slice(0, at).lastIndexOf(wanted);
  if (found < lineStart(text, at) || found >= lineEnd(text, at)) return undefined;
  if (isForward) return { to: key === "f" ? found : before(text, found), reach: "inclusive" };
  return { to: key === "F" ? found : after(text, found) };
}

/** One step of a motion, or nothing when the keys are none or lead nowhere. */
export function motion(text: string, at: number, keys: string): Motion | undefined {
  const [start, end] = [lineStart(text, at), lineEnd(text, at)];
  const sameColumnAt = (other: number): Motion => ({
    to: Math.min(lineStart(text, other) + at - start, lineEnd(text, other)),
    reach: "lines",
  });
  if (/^[fFtT]./u.test(keys)) return find(text, at, keys[0]!, keys.slice(1));
  switch (keys) {
    case "h":
      return { to: Math.max(start, before(text, at)) };
    case "l":
    case " ":
      return { to: Math.min(end, after(text, at)) };
    case "j":
      return end < text.length ? sameColumnAt(end + 1) : undefined;
    case "k":
      return start > 0 ? sameColumnAt(start - 1) : undefined;
    case "0":
      return { to: start };
    case "^":
      return { to: start + text.slice(start, end).search(/\S|$/) };
    case "$":
      return { to: end };
    case "gg":
      return { to: 0, reach: "lines" };
    case "G":
      return { to: lineStart(text, text.length), reach: "lines" };
    case "w":
    case "W":
      return { to: wordsIn(text, keys).find(([from]) => from > at)?.[0] ?? text.length };
    case "b":
    case "B":
      return { to: wordsIn(text, keys).findLast(([from]) => from < at)?.[0] ?? 0 };
    case "e":
    case "E": {
      const to = wordsIn(text, keys).find(([, to]) => to > after(text, at))?.[1] ?? text.length;
      return { to: before(text, to), reach: "inclusive" };
    }
  }
}

const PAIRS = ["()", "[]", "{}", "<>", "\"\"", "''", "``"];

/** The nearest `wanted` in one direction that is not matched by an `other` on the way. */
function unmatched(text: string, from: number, step: number, wanted: string, other: string): number | undefined {
  for (let [at, depth] = [from, 0]; at >= 0 && at < text.length; at += step) {
    if (text[at] === wanted && depth-- === 0) return at;
    if (text[at] === other && other !== wanted) depth++;
  }
}

/** Such as `iw` or `a(`. */
export function textObject(text: string, at: number, [extent, kind = ""]: string): Span | undefined {
  if (kind === "w" || kind === "W") {
    const word = wordsIn(text, kind).find(([, to]) => to > at);
    return word && [word[0], word[1] + (extent === "a" ? text.slice(word[1]).search(/[^ ]|$/) : 0)];
  }
  const [open, close] = PAIRS.find((pair) => pair.includes(kind)) ?? "";
  if (!open || !close) return undefined;
  const isOnClose = text[at] === close && (open !== close || text.slice(0, at).split(open).length % 2 === 0);
  const from = unmatched(text, at - Number(isOnClose), -1, open, close) ?? text.indexOf(open, at);
  const to = from < 0 ? undefined : unmatched(text, from + 1, 1, close, open);
  return to === undefined ? undefined : extent === "a" ? [from, to + 1] : [from + 1, to];
}
