import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { runIn } from "../support/releases.ts";
import { ROOT, tempWorld } from "../support/world.ts";
import { cached, condaPrograms, run } from "./support/cache.ts";

const EXAMPLE = readFileSync(join(ROOT, "examples/ci/github-actions.yml"), "utf8");
const WORKFLOW = ".github/workflows/review.yml";

/** A repository that has the action, and the example with its placeholder filled in. */
function repositoryUsing(action) {
  const world = tempWorld({ [WORKFLOW]: EXAMPLE.replace("OWNER/REPOSITORY@COMMIT", action) });
  for (const name of ["action.yml", "integrations"]) cpSync(join(ROOT, name), world.path(name), { recursive: true });
  world.git("init", "-q");
  return world;
}

test("actionlint passes the example, and reads action.yml to check its inputs", async () => {
  await using world = repositoryUsing("./");
  const actionlint = [join(await condaPrograms("actionlint"), "actionlint")];
  assert.deepEqual(await runIn(world, actionlint), { code: 0, stdout: "", stderr: "" });

  world.write(WORKFLOW, world.read(WORKFLOW).replace("archive-sha256:", "archive-sum:"));
  assert.match((await runIn(world, actionlint)).stdout, /missing input "archive-sha256"/);
});

test("zizmor finds only the trigger that the example explains", async () => {
  await using world = repositoryUsing(`example/mercury@${"a".repeat(40)}`);
  const folder = await cached("zizmor", async (folder) => {
    await run("python3", ["-m", "venv", folder]);
    await run(join(folder, "bin/pip"), ["install", "-q", "zizmor==1.34.0"]);
  });
  const { stdout } = await runIn(world, [
    join(folder, "bin/zizmor"),
    "--offline",
    "--persona=pedantic",
    "--format=json",
    "--no-ignores",
    ".",
  ]);
  assert.deepEqual(JSON.parse(stdout).map(({ ident }) => ident), ["dangerous-triggers"]);
});

test("the action's tests pass on Node 24, which GitHub's runner starts it with", async () => {
  const env = { ...process.env, ACTION_TEST_NODE: join(await condaPrograms("node-24", "nodejs=24"), "node") };
  await run(Deno.execPath(), ["test", "-A", "--no-check", "tests/integrations/github-action.test.ts"], {
    cwd: ROOT,
    env,
  });
});
