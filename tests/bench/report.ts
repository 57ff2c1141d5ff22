// Medians, tables, and marks against targets.
import type { Figure, Figures, Sample } from "./job.ts";

/** The medians of one name's runs, or its first failure. */
export interface Result extends Sample {
  name: string;
  /** The shortest and longest wall time. */
  range?: string;
}

export interface Column<Row> {
  heading: string;
  cell(row: Row): string | undefined;
}

export const FIGURES: Record<Figure, { heading: string; decimals: number }> = {
  wallMs: { heading: "wall ms", decimals: 0 },
  cpuMs: { heading: "CPU ms", decimals: 0 },
  memoryMb: { heading: "peak MB", decimals: 0 },
  pssMb: { heading: "PSS MB", decimals: 0 },
  harnessMs: { heading: "harness ms", decimals: 0 },
  firstRequestBytes: { heading: "first request B", decimals: 0 },
  eachMs: { heading: "each ms", decimals: 2 },
  earlyStepMs: { heading: "early step ms", decimals: 1 },
  lateStepMs: { heading: "late step ms", decimals: 1 },
};

export const entriesOf = (figures: Figures = {}) => Object.entries(figures) as [Figure, number][];

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export function resultOf(name: string, samples: Sample[]): Result {
  const failed = samples.find((sample) => sample.failure);
  if (failed) return { name, ...failed };
  const all = (figure: Figure) => samples.map((sample) => sample[figure]!);
  const medians = entriesOf(samples[0]).map(([figure]) => [figure, median(all(figure))]);
  const ends = samples[0]!.wallMs === undefined
    ? undefined
    : [Math.min, Math.max].map((pick) => pick(...all("wallMs")));
  const range = ends?.map((end) => end.toFixed(0)).join("-");
  return { name, range, ...Object.fromEntries(medians) };
}

export function figureColumn(figure: Figure): Column<Result> {
  const { heading, decimals } = FIGURES[figure];
  return { heading, cell: (result) => result[figure]?.toFixed(decimals) };
}

export const RANGE: Column<Result> = { heading: "range", cell: ({ range }) => range };

/** A Markdown table with a row for each result, then the failures. A column with nothing in it is left out. */
export function table<Row extends Result>(title: string, columns: Column<Row>[], results: Row[]): string {
  const shown = columns.filter(({ cell }) => results.some(cell));
  const rows = [
    [title, ...shown.map(({ heading }) => heading)],
    ...results.map((result) => [result.name, ...shown.map(({ cell }) => cell(result) ?? "-")]),
  ];
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]!.length));
  const padded = (cell: string, column: number) => cell[column === 0 ? "padEnd" : "padStart"](widthOf(column));
  const rule = rows[0]!.map((_, column) => (column === 0 ? "-" : ":").padStart(widthOf(column), "-"));
  const lines = rows.toSpliced(1, 0, rule).map((row) => `| ${row.map(padded).join(" | ")} |`);
  const failures = results.flatMap(({ name, failure }) => (failure ? `FAILED ${name}: ${failure}` : []));
  return [...lines, "", ...failures].join("\n");
}

/** A line for each limit, saying whether it was met. A figure that was not measured gets none. */
export function marks(label: string, measured: Figures, limits: Figures | undefined, unit = ""): string[] {
  return entriesOf(limits).flatMap(([figure, limit]) => {
    const value = measured[figure];
    if (value === undefined) return [];
    const mark = value <= limit ? "met   " : "MISSED";
    return `${mark} ${label}, ${FIGURES[figure].heading}: ${Number(value.toFixed(3))}${unit} (at most ${limit})`;
  });
}
