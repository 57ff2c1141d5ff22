import type { UsageHistory } from "./history.ts";
import type { UsageRow } from "./tally.ts";

const BAR_WIDTH = 16;
const EIGHTHS = " ▏▎▍▌▋▊▉";
const TOP = 10;
const HEADINGS = ["turns", "input", "output", "cache hits", "USD", "unpriced"];

interface Line {
  name: string;
  figures: string[];
  /** What its bar measures. */
  weight: number;
}

function short(count: number): string {
  if (count < 10_000) return String(count);
  if (count < 999_950) return `${(count / 1e3).toFixed(1)}k`;
  return count < 999_950_000 ? `${(count / 1e6).toFixed(1)}M` : `${(count / 1e9).toFixed(1)}B`;
}

function figuresOf({ turns, inputTokens, outputTokens, cacheHitRate, costUSD, unpricedTurns }: UsageRow): string[] {
  const cost = costUSD === 0 && unpricedTurns > 0 ? "unpriced" : `$${costUSD.toFixed(costUSD < 1 ? 4 : 2)}`;
  return [
    String(turns),
    short(inputTokens),
    short(outputTokens),
    `${Math.round(cacheHitRate * 100)}%`,
    cost,
    String(unpricedTurns),
  ];
}

function bar(share: number): string {
  const eighths = share > 0 ? Math.max(1, Math.round(share * BAR_WIDTH * 8)) : 0;
  return ("█".repeat(Math.floor(eighths / 8)) + EIGHTHS[eighths % 8]).padEnd(BAR_WIDTH + 1);
}

/** Names come last, so that a long path or a wide script cannot push the figures out of line. */
function table(title: string, headings: string[], lines: Line[], bars: boolean): string {
  const most = Math.max(0, ...lines.map(({ weight }) => weight));
  const row = (figures: string[], weight: number, name: string) => {
    const cells = figures.map((figure, column) => figure.padStart(Math.max(8, headings[column]!.length)));
    return `${cells.join(" ")}  ${bars ? bar(weight / most) : ""}${name}`;
  };
  return [row(headings, 0, title), ...lines.map(({ figures, weight, name }) => row(figures, weight, name))].join("\n");
}

const topOf = (title: string, count: number) => (count > TOP ? `${title}: the top ${TOP} of ${count}` : title);

/** The history as tables. Bars measure money, or tokens where any turn was unpriced or nothing was charged. */
export function describeHistory(history: UsageHistory, { bars }: { bars: boolean }): string {
  const { totals, byDay, byModel, byProject, bySession, byTool, skippedRecords } = history;
  const skipped = skippedRecords > 0 ? [`Records skipped as unreadable: ${skippedRecords}`] : [];
  if (totals.steps === 0) return ["No saved session has any usage to show.", ...skipped].join("\n");

  const byMoney = totals.costUSD > 0 && totals.unpricedTurns === 0;
  const lineOf = (row: UsageRow, name = row.key): Line => ({
    name,
    figures: figuresOf(row),
    weight: byMoney ? row.costUSD : row.inputTokens + row.outputTokens,
  });
  const usage = (title: string, rows: UsageRow[]) => table(title, HEADINGS, rows.map((row) => lineOf(row)), bars);
  const sessions = bySession.slice(0, TOP).map((row) => lineOf(row, `${row.key.slice(0, 8)} ${row.title}`));
  const tools = byTool.slice(0, TOP).map(({ key, calls, resultTokens, inputTokens }) => (
    { name: key, figures: [String(calls), short(resultTokens), short(inputTokens)], weight: inputTokens }
  ));
  return [
    table("Day (UTC)", HEADINGS, [...byDay.map((row) => lineOf(row)), { ...lineOf(totals, "Total"), weight: 0 }], bars),
    usage("Model", byModel),
    usage("Project", byProject),
    table(topOf("Session", bySession.length), HEADINGS, sessions, bars),
    ...(tools.length > 0
      ? [table(topOf("Tool, in estimated tokens", byTool.length), ["calls", "results", "as input"], tools, bars)]
      : []),
    ...skipped,
  ].join("\n\n");
}
