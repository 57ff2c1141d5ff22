// The blocks that are whole as soon as they are made.
import { VERSION } from "../../../../lib/protocol/version.ts";
import { counted } from "../../../../lib/protocol/words.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { keyName } from "../../keys.ts";
import { shortPath } from "../../phrases.ts";
import { type Style, theme } from "../../theme.ts";
import { beside, clean, fit, hang, oneLine, pad, wrap, wrapIndented } from "../../widgets/layout.ts";
import { diffLines } from "./diff-lines.ts";
import { linesLeftOut } from "./for-the-user.ts";
import { isHighlighterLoaded } from "./highlight.ts";
import type { Block } from "./log.ts";
import { markdownLines } from "./markdown.ts";

export type Level = "warning" | "error";

/** Marks what belongs to the line above. */
export const branch = () => theme.muted("  └ ");
export const BRANCH_WIDTH = 4;

const fixed = (lines: Block["lines"], isTight = false): Block => ({ isDone: true, isTight, lines });

/** `leftOut` counts the lines that a long output lost before it came here, which nothing in the chat can show. */
function moreLines(count: number, which = "more", leftOut?: number): string {
  const hint = `${keyName("transcript")} shows ${leftOut === undefined ? "all" : "more"}`;
  return theme.muted(`… ${counted(count + (leftOut ?? 0), `${which} line`)} (${hint})`);
}

/** The first of some lines, and a count of the rest. */
export const firstLines = (lines: string[], limit: number, isUnfolded: boolean): string[] =>
  isUnfolded || lines.length <= limit + 1 ? lines : [...lines.slice(0, limit), moreLines(lines.length - limit)];

interface Folding {
  limit: number;
  width: number;
  isUnfolded: boolean;
  /** A command says how it went at the end of its output. */
  keeps?: "start" | "end";
  style?: Style;
}

/** Some lines of a text, each cut to the width, and a count of the rest. Unfolded, it is whole and wrapped. */
export function folded(text: string, { limit, width, isUnfolded, keeps = "start", style = String }: Folding): string[] {
  const lines = clean(text).replace(/^\n+/, "").trimEnd().split("\n");
  const cut = (line: string) => style(fit(line, width));
  if (isUnfolded) return lines.flatMap((line) => wrapIndented(line, width).map((row) => style(row)));
  if (lines.length === 1) return wrap(lines[0]!.slice(0, width * limit), width).map((row) => style(row));
  if (lines.length <= limit + 1) return lines.map(cut);
  const leftOut = linesLeftOut(text);
  if (keeps === "start") return [...lines.slice(0, limit).map(cut), moreLines(lines.length - limit, "more", leftOut)];
  const last = lines.filter((line) => line.trim()).slice(-limit);
  return [moreLines(lines.length - last.length, "earlier", leftOut), ...last.map(cut)];
}

export function headerBlock(place: Place): Block {
  const folder = shortPath(place.cwd, place);
  return fixed((width) => [
    fit(`${theme.accent(theme.bold("☿ Mercury"))} ${theme.muted(`${VERSION} · ${oneLine(folder)}`)}`, width),
  ]);
}

/** What the user sent. A paste of many lines is folded. */
export function userBlock(text: string, isShell: boolean): Block {
  const marker = isShell ? theme.special("! ") : theme.accent("❯ ");
  return fixed((width, isUnfolded) => {
    const lines = wrap(clean(text).trim(), width - 3);
    const shown = isUnfolded || lines.length <= 20 ? lines : [...lines.slice(0, 12), moreLines(lines.length - 12)];
    return hang(marker, shown).map((line) => theme.userBand(pad(line, width - 1)));
  });
}

/** Words from Mercury itself, and not from the model. */
export function noteBlock(text: string, level?: Level): Block {
  const marks = { warning: "▲ ", error: "✗ " };
  return fixed((width) =>
    level ? beside(theme[level](marks[level]), theme[level](clean(text)), width) : beside("  ", clean(text), width)
  );
}

/** A quiet line about the course of the session. */
export const asideBlock = (text: string) => fixed((width) => beside("  ", theme.muted(clean(text)), width));

/** What a slash command or the user's own shell line printed. */
export function outputBlock(text: string, limit: number): Block {
  return fixed((width, isUnfolded) => {
    const isWhole = isUnfolded || limit === Infinity;
    return hang(branch(), folded(text, { limit, width: width - BRANCH_WIDTH, isUnfolded: isWhole, keeps: "end" }));
  }, true);
}

/** What /diff printed. It waits for the grammars. */
export const diffBlock = (text: string): Block => ({
  get isDone() {
    return isHighlighterLoaded();
  },
  isTight: true,
  lines: (width) => hang(branch(), diffLines(text, width - BRANCH_WIDTH - 1, { isWhole: true })),
});

/** The files that went along with a prompt. */
export const attachedBlock = (names: readonly string[]): Block =>
  fixed((width) => beside(branch(), theme.muted(`Attached ${oneLine(names.join(", "))}`), width), true);

const REPORT_LINES = 8;

/** The start of a report in Markdown. */
export const reportLines = (text: string, width: number, isUnfolded: boolean): string[] =>
  firstLines(markdownLines(clean(text).trim(), width), REPORT_LINES, isUnfolded);

/** A crewmate's or an outsider's report is Markdown, and a command's is the end of its output. */
export function reportBlock(title: string, text: string, isMarkdown: boolean): Block {
  return fixed((width, isUnfolded) => {
    const inner = width - BRANCH_WIDTH - 1;
    const body = isMarkdown
      ? reportLines(text, inner, isUnfolded)
      : folded(text, { limit: 4, width: inner, isUnfolded, keeps: "end", style: theme.muted });
    return [fit(`${theme.special("◆")} ${theme.bold(oneLine(title))}`, width), ...text ? hang(branch(), body) : []];
  });
}

/** A whole text in Markdown, under a heading. */
export const noteInMarkdown = (title: string, text: string): Block =>
  fixed((width) => [
    ...beside(theme.special("◆ "), theme.bold(oneLine(title)), width),
    ...markdownLines(clean(text).trim(), width - 3).map((line) => `${theme.special("│")} ${line}`),
  ]);
