import { Markdown, type MarkdownTheme, Marked, type Tokens } from "@earendil-works/pi-tui";
import { plain } from "../../../../lib/protocol/plain.ts";
import { theme } from "../../theme.ts";
import { highlight } from "./highlight.ts";
import { tableLines } from "./table.ts";

/** Stands for a fence's line, so that it can be left out. Clean text never holds it. */
const FENCE = "\0";

const STYLES: MarkdownTheme = {
  ...theme,
  heading: theme.accent,
  link: theme.accent,
  linkUrl: theme.muted,
  code: theme.accent,
  codeBlock: (text) => text,
  codeBlockBorder: () => FENCE,
  quote: theme.muted,
  quoteBorder: theme.border,
  hr: theme.border,
  listBullet: (marker) => theme.muted(marker.replace(/^[-*+] /, "• ")),
  highlightCode: highlight,
  showLinkUrls: true,
};

const lexer = new Marked();

/** A list item's box, which the library would leave as `[x]`. */
const TASK = /^(\s*(?:[-*+]|\d+[.)]) +)\[([ xX])\] /gm;
const withBoxes = (list: string) => list.replace(TASK, (_, bullet, tick) => `${bullet}${tick === " " ? "☐" : "☑"} `);

function proseLines(text: string, width: number): string[] {
  const markdown = new Markdown(text, 0, 0, STYLES, undefined, { preserveOrderedListMarkers: true });
  return markdown.render(Math.max(1, width)).flatMap((line) => {
    const bare = line.replaceAll(FENCE, "").trimEnd();
    if (line.includes(FENCE) && bare === "") return [];
    return bare.replace(`${theme.muted("• ")}☐`, theme.muted("☐")).replace(`${theme.muted("• ")}☑`, theme.success("☑"));
  });
}

/** A cell is drawn behind a letter, so that `1.` or `#` at its start opens no list or heading. */
const cellText = (text: string) => proseLines(`x ${text}`, 2 * text.length + 200).join(" ").slice(2);

/** Draws Markdown that has been through `clean`. */
export function markdownLines(text: string, width: number): string[] {
  if (!/\||\[[ xX]\] /.test(text)) return proseLines(text, width);
  const parts: string[][] = [];
  let prose = "";
  function endProse(): void {
    if (prose.trim()) parts.push(proseLines(prose.replace(/^\n+/, "").trimEnd(), width));
    prose = "";
  }
  for (const token of lexer.lexer(text)) {
    if (token.type === "table") {
      endProse();
      parts.push(tableLines(token as Tokens.Table, width, cellText));
    } else prose += token.type === "list" ? withBoxes(token.raw) : token.raw;
  }
  endProse();
  return parts.flatMap((lines, index) => index > 0 ? ["", ...lines] : lines);
}

/** A text cut where nothing that follows can change how the first part looks. */
export interface Cut {
  settled: string;
  rest: string;
  /** Whether the cut is inside a list, a paragraph or a piece of code. */
  isInside: boolean;
}

/** Code or a paragraph is cut once it has this many lines, so that its top scrolls away while it is written. */
const LONG = 10;

/** Finds the part of a reply in progress that can be drawn for good. */
export function cutSettled(text: string): Cut | undefined {
  // A line that is still being written can turn into anything.
  const whole = text.slice(0, text.lastIndexOf("\n") + 1);
  const tokens = lexer.lexer(whole).filter(({ type }) => type !== "space");
  const last = tokens.at(-1);
  if (!last) return undefined;
  const cutBefore = (raw: string, isInside: boolean) => {
    const at = whole.lastIndexOf(raw.trimEnd());
    return at > 0 ? { settled: text.slice(0, at), rest: text.slice(at), isInside } : undefined;
  };
  if (tokens.length > 1) return cutBefore(last.raw, false);
  const isOver = whole.endsWith("\n\n") && ["paragraph", "heading", "table"].includes(last.type);
  if (isOver) return { settled: whole, rest: text.slice(whole.length), isInside: false };
  if (last.type === "list") {
    const { items, loose } = last as Tokens.List;
    return items.length > 1 ? cutBefore(items.at(-1)!.raw, !loose) : undefined;
  }
  const lines = whole.trim().split("\n");
  if (lines.length < LONG) return undefined;
  if (last.type === "paragraph") return cutBefore(lines.at(-1)!, true);
  return last.type === "code" ? cutCode(text.trimStart().split("\n")) : undefined;
}

/** A mark that later text could yet close, or turn into a table. */
const OPEN_MARK = /[`|]|\[(?![^]*\])|(^|\s)[*_~]+\S/;

/** Where a paragraph's source can be cut so that its two parts, drawn apart, are the `count` first rows and the rest. */
export function cutAfterRows(text: string, rows: string[], count: number, width: number): number | undefined {
  const head = plain(rows.slice(0, count).join("\n"));
  if (OPEN_MARK.test(head)) return undefined;
  const at = [...text.matchAll(/\S+/g)][head.match(/\S+/g)?.length ?? 0]?.index;
  if (!at) return undefined;
  const apart = [text.slice(0, at), text.slice(at)].map((part) => markdownLines(plain(part).trimEnd(), width));
  return apart[0]!.length === count && apart.flat().join("\n") === rows.join("\n") ? at : undefined;
}

/** Cuts at a blank line, where a string or a comment is least likely to be open, and opens the fence again. */
function cutCode([opening = "", ...lines]: string[]): Cut | undefined {
  const fence = /^(`{3,}|~{3,})/.exec(opening)?.[0];
  if (!fence || lines.some((line) => line.trim().startsWith(fence))) return undefined;
  const gap = lines.slice(0, -2).lastIndexOf("");
  const at = lines.length > 3 * LONG ? lines.length - 2 : gap;
  if (at <= 0) return undefined;
  const settled = [opening, ...lines.slice(0, at), fence].join("\n");
  return { settled, rest: [opening, ...lines.slice(at)].join("\n"), isInside: true };
}
