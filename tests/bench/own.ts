// The scenarios, which Mercury runs alone.
import { tempWorld } from "../support/world.ts";
import { mercury } from "./contenders.ts";
import type { Sample } from "./job.ts";
import { type Column, entriesOf, figureColumn, FIGURES, type Result, resultOf, table } from "./report.ts";
import { runIsolated, type World } from "./run-isolated.ts";
import type { Scenario } from "./scenario.ts";
import { jobOf } from "./workloads.ts";

type Row = Result & Pick<Scenario, "target">;

/** A scenario is not started again once it has taken this long. */
const ALLOWANCE_MS = 2500;

function marksOf(row: Row): string | undefined {
  return entriesOf(row.target).map(([figure, limit]) => {
    const mark = (row[figure] ?? Infinity) <= limit ? "met" : "**missed**";
    return `${limit} ${FIGURES[figure].heading}: ${mark}`;
  }).join("; ") || undefined;
}

const COLUMNS: Column<Row>[] = [
  ...(["wallMs", "cpuMs", "memoryMb", "pssMb", "eachMs"] as const).map(figureColumn),
  { heading: "target", cell: marksOf },
];

/** The first run fills the caches, and counts only if it fails or is the only one. */
function rowOf({ name, beforeEach, action, through, items, target }: Scenario, world: World, runs: number): Row {
  console.error(`Timing ${name}`);
  const job = jobOf({ ...mercury, program: () => through?.(world) ?? mercury.program() }, world, action());
  const deadline = performance.now() + ALLOWANCE_MS;
  const samples: Sample[] = [];
  do {
    beforeEach?.(world);
    samples.push(runIsolated(world, job));
  } while (samples.length <= runs && !samples.at(-1)!.failure && performance.now() < deadline);
  const result = resultOf(name, samples.length > 1 ? samples.slice(1) : samples);
  return { ...result, ...items && result.wallMs && { eachMs: result.wallMs / items }, target };
}

/** Prints a row for each scenario. */
export async function own(scenarios: Scenario[], runs: number): Promise<Result[]> {
  const rows = new Map<Scenario, Row>();
  for (const sharing of Map.groupBy(scenarios, (scenario) => scenario.setUp ?? scenario).values()) {
    await using world = tempWorld() as World;
    world.trust();
    await sharing[0]!.setUp?.(world);
    for (const scenario of sharing) rows.set(scenario, rowOf(scenario, world, runs));
  }
  const inOrder = scenarios.map((scenario) => rows.get(scenario)!);
  console.log(`\n${table("scenario", COLUMNS, inOrder)}`);
  return inOrder;
}
