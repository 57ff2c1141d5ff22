import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { BUILDS, tempWorld } from "../support/world.ts";

function inShell(world, script) {
  const options = { cwd: world.project, env: world.env, encoding: "utf8" };
  const { status, stderr } = spawnSync("sh", ["-c", script, ...BUILDS.executable], options);
  return [status, stderr];
}

test("a project folder that cannot be had is named in one line", async () => {
  await using world = tempWorld({ file: "" });
  assert.deepEqual(inShell(world, `"$0" --project file/below auth list`), [
    2,
    "Cannot open project \"file/below\": there is no such folder\n",
  ]);
  assert.deepEqual(inShell(world, `mkdir gone; cd gone; rmdir ../gone; "$0" auth list`), [
    2,
    "Cannot open the current folder: it has been removed; change to another\n",
  ]);
});

test("help is --help, for Mercury and for one command", async () => {
  await using world = tempWorld();
  for (const verb of [[], ["sessions"]]) {
    const [word, flag] = await Promise.all([world.mercury(["help", ...verb]), world.mercury([...verb, "--help"])]);
    assert.deepEqual([word.code, word.stdout], [0, flag.stdout]);
  }
});

test("output that a full disk has lost is a failure", { skip: !existsSync("/dev/full") }, async () => {
  await using world = tempWorld();
  const [status, stderr] = inShell(world, `"$0" auth list >/dev/full`);
  assert.equal(status, 1);
  assert.match(stderr, /^Cannot write the output: ENOSPC/);
});
