import { diffArrays, FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk } from "diff";

/** Finding the shortest diff of lines that were shuffled takes quadratic time. */
const PATIENCE_MS = 300;
const CONTEXT_LINES = 3;

export interface Diff {
  text: string;
  added: number;
  removed: number;
}

/** A position in both texts, as a count of the lines before it. */
type Position = [old: number, now: number];

/** Lines that were replaced. */
interface Gap {
  from: Position;
  to: Position;
}

/** The unified diff of one file. An undefined text is a file that does not exist. */
export function diffOf(name: string, before: string | undefined, after: string | undefined): Diff {
  const [old, now] = [linesOf(before), linesOf(after)];
  const gaps = gapsBetween(old, now);
  const hunks = grouped(gaps).map((near) => hunkOf(near, old, now));
  const [oldFileName, newFileName] = [before, after].map((text) => (text === undefined ? "/dev/null" : name));
  const patch = { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks };
  const count = (side: 0 | 1) => gaps.reduce((sum, { from, to }) => sum + to[side] - from[side], 0);
  return { text: formatPatch(patch, FILE_HEADERS_ONLY), added: count(1), removed: count(0) };
}

const linesOf = (text = ""): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function gapsBetween(old: string[], now: string[]): Gap[] {
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const kept = keptLines(old.slice(head, old.length - tail), now.slice(head, now.length - tail));

  const gaps: Gap[] = [];
  let from: Position = [head, head];
  function keep(to: Position): void {
    if (to[0] > from[0] || to[1] > from[1]) gaps.push({ from, to });
    from = [to[0] + 1, to[1] + 1];
  }
  for (const [oldAt, nowAt] of kept) keep([head + oldAt, head + nowAt]);
  keep([old.length - tail, now.length - tail]);
  return gaps;
}

/** A line that only one text has cannot have been kept. Without those, most edits leave the search nothing to do. */
function keptLines(old: string[], now: string[]): Position[] {
  const alsoIn = (lines: string[], other: Set<string>) => [...lines.keys()].filter((at) => other.has(lines[at]!));
  const [oldAt, nowAt] = [alsoIn(old, new Set(now)), alsoIn(now, new Set(old))];
  const runs = diffArrays(oldAt.map((at) => old[at]), nowAt.map((at) => now[at]), { timeout: PATIENCE_MS }) ?? [];
  const kept: Position[] = [];
  let [oldPassed, nowPassed] = [0, 0];
  for (const { added, removed, count } of runs) {
    if (added) nowPassed += count;
    else if (removed) oldPassed += count;
    else for (let left = count; left > 0; left--) kept.push([oldAt[oldPassed++]!, nowAt[nowPassed++]!]);
  }
  return kept;
}

/** Gaps share a hunk when their contexts would touch. */
function grouped(gaps: Gap[]): Gap[][] {
  const groups: Gap[][] = [];
  for (const [index, gap] of gaps.entries()) {
    if (index === 0 || gap.from[0] - gaps[index - 1]!.to[0] > 2 * CONTEXT_LINES) groups.push([]);
    groups.at(-1)!.push(gap);
  }
  return groups;
}

function hunkOf(gaps: Gap[], old: string[], now: string[]): StructuredPatchHunk {
  const [{ from }, { to }] = [gaps[0]!, gaps.at(-1)!];
  const [above, below] = [Math.min(CONTEXT_LINES, from[0]), Math.min(CONTEXT_LINES, old.length - to[0])];
  const lines: string[] = [];
  function add(sign: string, some: string[]): void {
    for (const line of some) {
      if (line.endsWith("\n")) lines.push(sign + line.slice(0, -1));
      else lines.push(sign + line, "\\ No newline at end of file");
    }
  }
  add(" ", old.slice(from[0] - above, from[0]));
  for (const [index, gap] of gaps.entries()) {
    add("-", old.slice(gap.from[0], gap.to[0]));
    add("+", now.slice(gap.from[1], gap.to[1]));
    add(" ", old.slice(gap.to[0], gaps[index + 1]?.from[0] ?? to[0] + below));
  }
  const length = (side: 0 | 1) => above + to[side] - from[side] + below;
  return {
    oldStart: from[0] - above + 1,
    oldLines: length(0),
    newStart: from[1] - above + 1,
    newLines: length(1),
    lines,
  };
}
