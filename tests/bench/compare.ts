// One workload, run in turn by Mercury and one group of other agents.
import { join } from "node:path";
import { tempWorld } from "../support/world.ts";
import { type Contender, CONTENDERS, type Group, GROUPS } from "./contenders.ts";
import type { Figure, Figures, Sample } from "./job.ts";
import { type Column, figureColumn, marks, RANGE, type Result, resultOf, table } from "./report.ts";
import { runIsolated, type World } from "./run-isolated.ts";
import { jobOf, SAMPLE_PROJECT, turnOf, type Workload, WORKLOADS } from "./workloads.ts";

type Ranked = Result & { shares: Figures };

const COMPARED: Figure[] = ["wallMs", "cpuMs", "memoryMb", "pssMb"];
const OTHERS: Figure[] = ["harnessMs", "firstRequestBytes", "earlyStepMs", "lateStepMs"];

const COLUMNS: Column<Ranked>[] = [
  ...COMPARED.flatMap((figure) => [
    figureColumn(figure),
    { heading: "x best", cell: ({ shares }: Ranked) => shares[figure]?.toFixed(2) },
  ]),
  RANGE,
  ...OTHERS.map(figureColumn),
];

/** Configures a contender in its world, and gives it one untimed run for whatever it does on first launch. */
function enter(contender: Contender, world: World, workload: Workload): () => Sample {
  for (const [path, content] of Object.entries(contender.files(world))) world.write(join(world.home, path), content);
  world.git("init", "--initial-branch", "main");
  world.git("add", "--all");
  world.git("commit", "--message", "A sample");
  const action = workload.action(contender, world);
  runIsolated(
    world,
    jobOf(contender, world, action.turn ? turnOf(contender, []) : { ...action, windows: action.windows && 1 }),
  );
  return () => runIsolated(world, jobOf(contender, world, action));
}

function ranked(results: Result[]): Ranked[] {
  const peers = results.filter(({ name }) => name !== "mercury");
  return results.map((result) => {
    const shares: Figures = {};
    for (const figure of COMPARED) {
      const value = result[figure];
      const theirs = peers.flatMap((peer) => peer[figure] ?? []);
      if (value !== undefined && theirs.length > 0) shares[figure] = value / Math.min(...theirs);
    }
    return { ...result, shares };
  });
}

/** Prints a table for each group that is among `names`. With none among them, Mercury runs alone. */
export async function compare(title: string, names: string[], runs: number): Promise<Result[]> {
  const groupOf = (name: string) => name === "mercury" ? undefined : CONTENDERS[name]!.group ?? "peers";
  const targeted = GROUPS.filter((group) => WORKLOADS[title]!.shareOfBest[group]);
  const present = targeted.filter((group) => names.some((name) => groupOf(name) === group));
  if (present.length === 0) return names.includes("mercury") ? compareWith(targeted[0]!, title, ["mercury"], runs) : [];
  const results: Result[] = [];
  for (const group of present) {
    results.push(...await compareWith(group, title, names.filter((name) => (groupOf(name) ?? group) === group), runs));
  }
  return results;
}

/** Prints the workload's table and Mercury's marks. */
async function compareWith(group: Group, title: string, names: string[], runs: number): Promise<Result[]> {
  const workload = WORKLOADS[title]!;
  await using worlds = new AsyncDisposableStack();
  const queue = names.map((name) => {
    const run = enter(CONTENDERS[name]!, worlds.use(tempWorld(SAMPLE_PROJECT) as World), workload);
    return { name, run, samples: [] as Sample[] };
  });
  const entrants = [...queue];

  // A different contender leads each round, so that a busy spell falls on them all alike.
  for (let round = 0; round < runs; round++) {
    for (const { run, samples } of queue) if (!samples.at(-1)?.failure) samples.push(run());
    queue.push(queue.shift()!);
  }

  const results = ranked(entrants.map(({ name, samples }) => resultOf(name, samples)));
  const ours = results.filter(({ name }) => name === "mercury").flatMap((result) => [
    ...marks(title, result.shares, workload.shareOfBest[group], " of the best other's"),
    ...marks(title, result, workload.atMost),
  ]);
  console.log(["", table(title, COLUMNS, results), ...ours].join("\n"));
  return results;
}
