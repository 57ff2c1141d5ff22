import { type Tokens, visibleWidth } from "@earendil-works/pi-tui";
import { plain } from "../../../../lib/protocol/plain.ts";
import { theme } from "../../theme.ts";
import { beside, pad, wrap } from "../../widgets/layout.ts";

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const longestWord = (text: string) => Math.max(...plain(text).split(/\s+/).map((word) => visibleWidth(word)));

/** Narrows the widest column first, and none below its longest word. Gives nothing when even the words do not fit. */
function columnWidths(columns: string[][], room: number): number[] | undefined {
  const least = columns.map((cells) => Math.max(1, ...cells.map(longestWord)));
  if (sum(least) > room) return undefined;
  const widths = columns.map((cells) => Math.min(room, Math.max(1, ...cells.map((cell) => visibleWidth(cell)))));
  while (sum(widths) > room) {
    const spare = widths.map((width, index) => (width > least[index]! ? width : 0));
    widths[spare.indexOf(Math.max(...spare))]!--;
  }
  return widths;
}

function aligned(text: string, width: number, side: Tokens.Table["align"][number] | undefined): string {
  const gap = Math.max(0, width - visibleWidth(text));
  return pad(" ".repeat(side === "right" ? gap : side === "center" ? Math.floor(gap / 2) : 0) + text, width);
}

/** A table that is too wide becomes a short list for each row. `draw` styles a cell's Markdown. */
export function tableLines(table: Tokens.Table, width: number, draw: (markdown: string) => string): string[] {
  const header = table.header.map(({ text }) => theme.bold(draw(text)));
  const rows = table.rows.map((cells) => cells.map(({ text }) => draw(text)));
  const columns = header.map((title, index) => [title, ...rows.map((cells) => cells[index] ?? "")]);
  const widths = columnWidths(columns, width - 3 * header.length - 1);
  if (!widths) {
    return rows.flatMap((cells, row) => [
      ...row > 0 ? [""] : [],
      ...cells.flatMap((cell, index) => beside(index === 0 ? "• " : "  ", `${header[index]}: ${cell}`, width)),
    ]);
  }

  const bar = theme.border("│");
  const rule = ([left, middle, right]: string) =>
    theme.border(left + widths.map((each) => "─".repeat(each + 2)).join(middle) + right);
  const [head = [], ...body] = [header, ...rows].map((cells) => {
    const wrapped = cells.map((cell, index) => wrap(cell, widths[index]!));
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, line) => {
      const texts = wrapped.map((lines, index) => aligned(lines[line] ?? "", widths[index]!, table.align[index]));
      return `${bar} ${texts.join(` ${bar} `)} ${bar}`;
    });
  });
  const isRuled = body.some(({ length }) => length > 1);
  const ruled = body.flatMap((lines, index) => isRuled || index === 0 ? [rule("├┼┤"), ...lines] : lines);
  return [rule("╭┬╮"), ...head, ...ruled, rule("╰┴╯")];
}
