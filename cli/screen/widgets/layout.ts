// Small pieces of layout that every view shares.
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plain } from "../../../lib/protocol/plain.ts";
import { type Style, theme } from "../theme.ts";

/** Outside text, made safe to draw and to measure. */
export const clean = (text: string): string => plain(text).replaceAll("\t", "    ");

/** Outside text as a single line. */
export const oneLine = (text: string): string => clean(text).replace(/\s*\n\s*/g, " ").trim();

export const fit = (line: string, width: number): string =>
  visibleWidth(line) <= width ? line : truncateToWidth(line, Math.max(1, width), "…");

export const wrap = (text: string, width: number): string[] => wrapTextWithAnsi(text, Math.max(1, width));

export const pad = (line: string, width: number): string => line + " ".repeat(Math.max(0, width - visibleWidth(line)));

/** Puts a marker before the first line, and indents the others to match. */
export function hang(marker: string, lines: readonly string[]): string[] {
  const indent = " ".repeat(visibleWidth(marker));
  return lines.map((line, index) => (index === 0 ? marker : indent) + line);
}

/** Wraps text beside a marker. */
export const beside = (marker: string, text: string, width: number): string[] =>
  hang(marker, wrap(text, width - visibleWidth(marker)));

/** Wraps a line of a table or a list, under the start of its last column when that leaves room. */
export function wrapIndented(line: string, width: number): string[] {
  if (visibleWidth(line) <= width) return [line];
  const indents = [/^.* {2}(?=\S)/, /^ */].map((pattern) => pattern.exec(line.slice(0, width))?.[0]);
  const indent = indents.find((each) => each !== undefined && visibleWidth(each) <= width / 2) ?? "";
  return beside(indent, line.slice(indent.length), width);
}

/** One line with something at each end. The left gives way when they do not fit. */
export function spread(left: string, right: string, width: number): string {
  const room = width - visibleWidth(right);
  return pad(fit(left, room - 1), room) + right;
}

/** A rounded box around lines that are at most `width - 4` wide. */
export function box(title: string, lines: readonly string[], width: number, edge: Style = theme.border): string[] {
  const label = title && ` ${theme.bold(fit(title, width - 6))} `;
  const rule = (length: number) => "─".repeat(Math.max(0, length));
  return [
    edge("╭─") + label + edge(`${rule(width - 3 - visibleWidth(label))}╮`),
    ...lines.map((line) => `${edge("│")} ${pad(fit(line, width - 4), width - 4)} ${edge("│")}`),
    edge(`╰${rule(width - 2)}╯`),
  ];
}

/** The row of keys under a dialog or a card. */
export function hints(keys: readonly (string | false | undefined)[], width: number): string[] {
  const rows: string[] = [];
  for (const key of keys) {
    if (!key) continue;
    const joined = `${rows.at(-1)} · ${key}`;
    if (rows.length > 0 && visibleWidth(joined) <= width - 2) rows[rows.length - 1] = joined;
    else rows.push(key);
  }
  return rows.flatMap((row) => beside("  ", theme.muted(row), width));
}

/** Text that is being judged: what `clean` would drop, and what reorders a line, is shown as a mark instead. */
export const literal = (text: string): string =>
  clean(text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd"));

/** Breaks one line of code at the width and not between words, so that every space is kept. */
export function wrapExactly(line: string, width: number): string[] {
  if (visibleWidth(line) <= width) return [line];
  const rows = [""];
  let used = 0;
  for (const character of line) {
    const cells = visibleWidth(character);
    if (used + cells > width) [rows[rows.length], used] = ["", 0];
    rows[rows.length - 1] += character;
    used += cells;
  }
  return rows;
}
