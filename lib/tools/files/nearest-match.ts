import { cutLine } from "../text.ts";
import type { ToolEnv } from "../tool-env.ts";
import { fromByteText } from "./byte-text.ts";

const MAX_SHOWN_LINES = 40;
const MAX_LINE_CHARS = 500;
const LEAST_LIKENESS = 0.5;

const squeeze = (line: string) => line.replace(/\s+/g, "");

/** The first row that fits a pair of differing lines names their difference. */
const DIFFERENCES: { fits(actual: string, wanted: string): boolean; words: string }[] = [
  {
    fits: (actual, wanted) =>
      squeeze(actual).includes(squeeze(wanted)) && actual.includes("\t") && !wanted.includes("\t"),
    words: "has a tab where you have spaces",
  },
  {
    fits: (actual, wanted) =>
      squeeze(actual).includes(squeeze(wanted)) && wanted.includes("\t") && !actual.includes("\t"),
    words: "has spaces where you have a tab",
  },
  { fits: (actual, wanted) => squeeze(actual) === squeeze(wanted), words: "differs only in whitespace" },
  { fits: (_, wanted) => /^\s*\d+\t/.test(wanted), words: "does not hold the number and tab that Read puts before it" },
  { fits: () => true, words: "is the first that differs" },
];

/** Tells a model whose text was not found which lines of the file (in byte text) come closest, and how they differ. */
export function nearestMatch(path: string, content: string, wantedText: string, toolEnv: ToolEnv): string {
  if (!toolEnv.mayRead(path)) return "";
  if (wantedText.includes("[masked:")) return "A mask stands for a hidden secret: match the text beside it.";
  if (wantedText.includes("\ufffd")) return "\ufffd stands for a byte that is not UTF-8: match the text beside it.";
  const lines = toolEnv.mask(fromByteText(content)).split(/\r?\n/);
  const wanted = wantedText.replace(/\r?\n$/, "").split(/\r?\n/);
  const start = startByEqualLines(lines, wanted) ?? startByLikestLine(lines, wanted);
  if (start === undefined) return "Nothing in it comes close. Read it again.";

  const differing = Math.max(0, wanted.findIndex((line, index) => !fitsAt(lines[start + index], line, index, wanted)));
  const { words } = DIFFERENCES.find(({ fits }) => fits(lines[start + differing] ?? "", wanted[differing]!))!;
  const first = start + Math.max(0, differing - MAX_SHOWN_LINES / 2);
  const shown = lines.slice(first, Math.min(start + wanted.length + 1, first + MAX_SHOWN_LINES))
    .map((line, index) => `${first + index + 1}\t${cutLine(line, MAX_LINE_CHARS)}`);
  return `In the nearest match, line ${start + differing + 1} ${words}:\n${shown.join("\n")}`;
}

/** The wanted text may begin and end in the middle of a line. */
function fitsAt(actual: string | undefined, line: string, index: number, wanted: readonly string[]): boolean {
  if (index === 0) return actual?.endsWith(line) ?? false;
  return index === wanted.length - 1 ? actual?.startsWith(line) ?? false : actual === line;
}

function bestOf(scores: Iterable<[start: number, score: number]>, least: number): number | undefined {
  let best: number | undefined;
  for (const [start, score] of scores) if (score > least) [best, least] = [Math.max(0, start), score];
  return best;
}

/** Each line that is equal but for whitespace votes, by its length, for where the match would start. */
function startByEqualLines(lines: readonly string[], wanted: readonly string[]): number | undefined {
  const offsets = new Map(wanted.map((line, offset) => [squeeze(line), offset]));
  const votes = new Map<number, number>();
  lines.map(squeeze).forEach((line, index) => {
    const offset = offsets.get(line);
    if (offset !== undefined) votes.set(index - offset, (votes.get(index - offset) ?? 0) + line.length);
  });
  return bestOf(votes, squeeze(wanted.join("")).length / 4);
}

/** Finds the line that holds most of the three-letter runs of the longest wanted line. */
function startByLikestLine(lines: readonly string[], wanted: readonly string[]): number | undefined {
  const longest = wanted.reduce((a, b) => (squeeze(b).length > squeeze(a).length ? b : a));
  const offset = wanted.indexOf(longest);
  const text = squeeze(longest).slice(0, 100);
  const runs = Array.from({ length: Math.max(1, text.length - 2) }, (_, at) => text.slice(at, at + 3));
  const likeness = (line: string) => runs.filter((run) => line.includes(run)).length / runs.length;
  return bestOf(lines.map((line, index) => [index - offset, likeness(squeeze(line))]), LEAST_LIKENESS);
}
