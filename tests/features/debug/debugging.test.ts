// What needs no debugger. tests/live/features.test.ts drives real ones.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { calls } from "../../../lib/testing/scripted-model.ts";
import { runCalls, writeScript } from "../../support/programs.ts";
import { tempWorld } from "../../support/world.ts";

const debug = (op, more) => calls("Debug", { op, ...more });

test("a launch, an expression and a condition need approval, and steering does not", async () => {
  await using world = tempWorld({ "a.py": "" });
  const { ofType } = await runCalls(world, [
    debug("launch", { program: "a.py" }),
    debug("stack"),
    debug("evaluate", { expression: "1" }),
    debug("breakpoints", { breakpoints: [{ file: "a.py", line: 1 }] }),
    debug("breakpoints", { breakpoints: [{ file: "a.py", line: 1, condition: "True" }] }),
  ], { flags: ["--mode", "implement"] });
  assert.deepEqual(ofType("tool_result").map(({ status }) => status), [
    "refused",
    "error",
    "refused",
    "error",
    "refused",
  ]);
});

test("a rule for commands holds for a launch", async () => {
  await using world = tempWorld({ "a.py": "" });
  world.settings({ guardrails: { deny: ["Bash(python3 a.py *)", "Bash(python3 -m pytest *)"] } });
  const { results } = await runCalls(world, [
    debug("launch", { program: "a.py", args: ["x y"] }),
    debug("launch", { module: "pytest", args: ["-x"] }),
  ]);
  assert.match(results[0], /^Refused. Your deny rule Bash\(python3 a.py \*\)/);
  assert.match(results[1], /^Refused. Your deny rule Bash\(python3 -m pytest \*\)/);
});

test("a missing or broken adapter is named with its remedy, and an untrusted folder's is not started", async () => {
  await using world = tempWorld({ "a.py": "" });
  writeScript(world, ".venv/bin/python", `: > '${world.path("started")}'; echo 'No module named debugpy' >&2; exit 1`);
  const launch = [debug("launch", { program: "a.py" })];
  const env = { PATH: world.path("nowhere") };
  const remedy = "It needs Python with debugpy: python3 -m pip install debugpy.";

  const untrusted = await runCalls(world, launch, { env, flags: ["--mode", "flow"] });
  assert.deepEqual(untrusted.results, [`Cannot debug: no adapter is installed. debugpy: ${remedy}`]);
  assert.equal(existsSync(world.path("started")), false);
  assert.deepEqual((await runCalls(world, launch, { env })).results, [
    `Cannot debug "a.py" with debugpy: it exited with code 1: No module named debugpy\n${remedy}`,
  ]);
});
