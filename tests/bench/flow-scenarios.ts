// The work that people really do: edits and test commands in Flow, so with checkpoints and the sandbox.
import { mercury } from "./contenders.ts";
import { repository } from "./inputs.ts";
import type { Step } from "./job.ts";
import type { World } from "./run-isolated.ts";
import { type Deed, group, hosted, type Scenario, step, within } from "./scenario.ts";
import { numbered } from "./workloads.ts";

const ROUNDS = 10;

/** Passes when a file holds a value, and leaves a report behind, as test runners do. */
const TEST = `grep -q "= $2;" "$1" && date +%N > report.txt && echo "passed $2"\n`;

const fileOf = (round: number) => `src/part${round}/file${round * 100}.ts`;

const edit = (round: number) =>
  step("Edit", { file_path: fileOf(round), old_string: "= 0;", new_string: `= ${round};` }, "Edited");

const test = (round: number, value: number): Step => ({
  ...mercury.shell(`sh test.sh ${fileOf(round)} ${value}`),
  returns: [`passed ${value}`],
});

const inFlow = (stepsOf: (round: number) => Step[]): Deed => hosted("sdk-flow", numbered(ROUNDS, stepsOf).flat());

/** `commandMs` is the most that a command which changes a file may take. */
export const flowAmong = (size: string, files: number, commandMs: number): Scenario[] =>
  group(
    `flow-${size}`,
    {
      setUp(world: World) {
        world.write("test.sh", TEST);
        repository(files)(world);
      },
      beforeEach: (world) => numbered(ROUNDS, (round) => world.write(fileOf(round), "export const value = 0;\n")),
    },
    {
      edits: inFlow((round) => [edit(round)]),
      tests: within({ eachMs: commandMs }, inFlow((round) => [test(round, 0)])),
      both: inFlow((round) => [edit(round), test(round, round)]),
    },
  );
