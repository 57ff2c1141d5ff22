// A page of memory: a Markdown file in which each list item is a fact. `docs/reference/stored-files.md` describes the
// format, and stored pages must always open.
import { existsSync, readFileSync } from "node:fs";
import { BOM, bytesOf, isUtf16, lineEndingAt, toByteText } from "../../tools/files/byte-text.ts";
import { decodeText } from "../../workspace/read-text.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";

const BULLET = /^(?:[-*+]|\d{1,9}[.)])[ \t\u00A0]+(?=\S)/;
const MARK = /^<!-- seq:(\d{1,15})(?: (\d{4}-\d\d-\d\d))? -->/;
const INDENT = /^(?:[ \u00A0]{1,2}|\t)/;

export interface Item {
  text: string;
  /** Absent from an item that a person wrote. */
  seq?: number;
  /** The day that it was stored. */
  date?: string;
}

/** An item, with the index of its first line and of the line after its last. */
export interface PlacedItem extends Item {
  from: number;
  to: number;
}

function itemOn(line: string, from: number): PlacedItem {
  const markAt = line.lastIndexOf("<!--");
  const mark = markAt < 0 ? null : MARK.exec(line.slice(markAt));
  // People add to a fact at the end of its line, which is after the mark.
  const text = (mark ? line.slice(0, markAt).trimEnd() + line.slice(markAt + mark[0].length) : line).trimEnd();
  return { text, seq: mark ? Number(mark[1]) : undefined, date: mark?.[2], from, to: from + 1 };
}

/** A page's items. Indented lines go on with the item above, and any other line is a person's own. */
export function itemsIn(page: string): PlacedItem[] {
  const items: PlacedItem[] = [];
  let open: PlacedItem | undefined;
  page.split(/\r\n?|\n/).forEach((line, index) => {
    const bullet = BULLET.exec(line);
    if (bullet) return items.push(open = itemOn(line.slice(bullet[0].length), index));
    if (!open || line.trim() === "") return;
    if (!INDENT.test(line)) return open = undefined;
    open.text += "\n".repeat(index + 1 - open.to) + line.replace(INDENT, "");
    open.to = index + 1;
  });
  return items;
}

function linesOf({ text, seq, date }: Required<Item>): string[] {
  const [first, ...rest] = text.split(/\r\n?|\n/);
  return [`- ${first} <!-- seq:${seq} ${date} -->`, ...rest.map((line) => line && `  ${line}`)];
}

/** One character to a byte, so that a splice re-encodes nothing. UTF-16 alone becomes UTF-8. */
function byteTextOf(file: string): string {
  const content = readFileSync(file);
  const bytes = content.toString("latin1");
  return isUtf16(bytes) ? BOM + toByteText(decodeText(content)) : bytes;
}

/** Puts items in place of an old one, or else at the page's end. Every other line stays as it is. */
export function splicePage(file: string, title: string, items: Required<Item>[], old?: Omit<PlacedItem, "text">): void {
  const before = existsSync(file) ? byteTextOf(file) : toByteText(`# ${title}\n\n`);
  const bom = before.startsWith(BOM) ? BOM : "";
  const newline = lineEndingAt(before, 0);
  const lines: string[] = before.slice(bom.length).match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
  const added = items.flatMap(linesOf).map((line) => toByteText(line) + newline).join("");
  if (old) lines.splice(old.from, old.to - old.from, added);
  else lines.push(lines.at(-1)?.endsWith("\n") === false ? newline + added : added);
  writeFileSafely(file, bytesOf(bom + lines.join("")));
}
