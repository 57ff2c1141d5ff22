import { visibleWidth } from "@earendil-works/pi-tui";
import { diffWordsWithSpace } from "diff";
import { type Style, theme } from "../../theme.ts";
import { fit, literal, pad, wrap, wrapExactly } from "../../widgets/layout.ts";
import { languageOf, painted, type Span, spansOf } from "./highlight.ts";
import { type DiffLine, parseDiff } from "./parse-diff.ts";

type Range = [from: number, to: number];

interface Line extends DiffLine {
  spans?: Span[];
  /** Where it differs from the line that it replaces, or that replaces it. */
  changed?: Range[];
}

const same: Style = (text) => text;
const LOOKS = {
  "+": { ink: theme.success, band: theme.addedBand, words: theme.addedWords },
  "-": { ink: theme.error, band: theme.removedBand, words: theme.removedWords },
  " ": { ink: theme.muted, band: same, words: same },
};

/** Colouring more lines than this would hold up the keys. */
const MAX_COLOURED = 1000;

/** Colours each hunk's old text and new text whole, so that a comment or a string may span lines. */
function colour(lines: Line[]): void {
  let language = "";
  let hunk: Line[] = [];
  for (const line of [...lines, undefined]) {
    if (line?.number !== undefined) {
      hunk.push(line);
      continue;
    }
    for (const other of ["+", "-"]) {
      const side = hunk.filter(({ sign }) => sign !== other);
      const spans = spansOf(side.map(({ text }) => text).join("\n"), language);
      for (const [index, each] of side.entries()) each.spans = spans[index];
    }
    hunk = [];
    if (line?.sign === "file") language = languageOf(line.text.trim());
  }
}

/** Lines that share too little are left unmarked, since marks would then cover nearly all of both. */
function compare(before: Line, after: Line): void {
  const parts = diffWordsWithSpace(before.text, after.text, { maxEditLength: 60 }) ?? [];
  const kept = parts.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length), 0);
  if (kept < 0.4 * Math.min(before.text.trim().length, after.text.trim().length)) return;
  for (const [line, other] of [[before, "added"], [after, "removed"]] as const) {
    let at = 0;
    line.changed = parts.filter((part) => !part[other]).flatMap(({ added, removed, value }): Range[] => {
      at += value.length;
      return added || removed ? [[at - value.length, at]] : [];
    });
  }
}

/** Pairs the lines that a run removes with those that it adds, in order. */
function markWords(lines: Line[]): void {
  let removed: Line[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.sign === "-") removed = lines[index - 1]?.sign === "-" ? [...removed, line] : [line];
    else if (line.sign !== "+") removed = [];
    else if (removed.length > 0) compare(removed.shift()!, line);
  }
}

/** The part of a line between two offsets, in its colours. */
function slice({ text, spans = [{ text }], changed = [] }: Line, [from, to]: Range, mark: Style): string {
  function between(start: number, end: number): string {
    let at = 0;
    return painted(spans.flatMap(({ text, style }) => {
      const part = text.slice(Math.max(0, start - at), Math.max(0, end - at));
      at += text.length;
      return part ? [{ text: part, style }] : [];
    }));
  }
  let [drawn, at] = ["", from];
  for (const [start, end] of changed.filter(([start, end]) => end > from && start < to)) {
    drawn += between(at, start) + mark(between(Math.max(start, from), at = Math.min(end, to)));
  }
  return drawn + between(at, to);
}

/**
 * A unified diff with line numbers, syntax colour and its changed words marked. Files are named when there are several,
 * or `isWhole`. Only about the first `coloured` lines get colour.
 */
export function diffLines(diff: string, width: number, { isWhole = false, coloured = MAX_COLOURED } = {}): string[] {
  const lines: Line[] = parseDiff(diff).map((line) => ({ ...line, text: literal(line.text) }));
  colour(lines.slice(0, coloured));
  markWords(lines.slice(0, coloured));
  const isOneFile = !isWhole && lines.filter(({ sign }) => sign === "file").length === 1;
  const digits = String(lines.reduce((most, { number = 0 }) => Math.max(most, number), 0)).length;
  return lines.flatMap((line) => {
    const { sign, number, text } = line;
    if (sign === "file") return isOneFile ? [] : [fit(theme.bold(text), width)];
    if (sign === "other") return isWhole ? wrap(theme.muted(text), width) : [];
    if (sign === "gap" || sign === "note") return [theme.muted(`${"⋮".padStart(digits)} ${text}`)];
    const { ink, band, words } = LOOKS[sign];
    const gutter = `${String(number).padStart(digits)} ${sign} `;
    let at = 0;
    return wrapExactly(text, width - visibleWidth(gutter)).map((row, index) => {
      const margin = ink(index === 0 ? gutter : `${sign} `.padStart(gutter.length));
      const drawn = margin + slice(line, [at, at += row.length], words);
      return sign === " " ? drawn : band(pad(drawn, width));
    });
  });
}
