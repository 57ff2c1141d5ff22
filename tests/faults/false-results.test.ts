import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { lockOf } from "../../lib/journal/journal.ts";
import { latestSession } from "../../lib/journal/store.ts";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { bashScript } from "../../lib/tools/shell/bash-script.ts";
import { commitAll } from "../support/rewinding.ts";
import { runRows } from "../support/run.ts";
import { eventually, isRunning } from "../support/workbench.ts";
import { BUILDS, onLinux, tempWorld } from "../support/world.ts";

const resultsOf = ({ rows }) => rows.filter(({ type }) => type === "tool_result");

test("a piped command needs no cat, and is not run when it arrives cut short", () => {
  const { words, input } = bashScript("echo 'a\\b é'\necho two", "win32", false);
  const run = (input) => spawnSync("/bin/bash", words, { input, env: { PATH: "/nowhere" }, encoding: "utf8" });
  assert.deepEqual([run(input).status, run(input).stdout], [0, "a\\b é\ntwo\n"]);
  const cut = run(input.slice(0, -4));
  assert.deepEqual([cut.status, cut.stdout], [126, "Nothing ran: bash did not get the whole command\n"]);
});

test("a ripgrep that is empty, cut short, killed or for another processor is unpacked again", async () => {
  await using world = tempWorld({ "a.txt": "needle\n" });
  const bin = join(world.configHome, "bin");
  const damages = [
    () => {},
    (path) => truncateSync(path, 0),
    (path) => truncateSync(path, 100_000),
    // An ELF file names its processor at this byte.
    (path) => writeFileSync(path, readFileSync(path).fill(0x2b, 18, 19)),
    (path) => writeFileSync(path, "#!/bin/sh\nkill -9 $$\n"),
  ];
  for (const damage of damages) {
    if (existsSync(bin)) damage(join(bin, readdirSync(bin)[0]));
    await using model = await scriptedModel([calls("Grep", { pattern: "needle" }), says("Found.")]);
    assert.match(resultsOf(await runRows(world, model, ["Search"]))[0].output, /a\.txt/);
  }
});

test("two sessions that edit different lines of one file lose no edit", async () => {
  const names = ["a", "b"].map((side) => Array.from({ length: 40 }, (_, line) => `${side}${line}`));
  const text = (state) => names.flat().map((name) => `<${name} ${state}>\n`).join("");
  await using world = tempWorld({ "shared.txt": text("old") });
  const bothReady = Promise.withResolvers();
  let waiting = 0;
  await Promise.all(names.map(async (own) => {
    const steps = own.map((name) =>
      calls("Edit", { file_path: "shared.txt", old_string: `<${name} old>`, new_string: `<${name} new>` })
    );
    await using model = await scriptedModel(async () => {
      if (++waiting === 2) bothReady.resolve();
      await bothReady.promise;
      return steps.shift() ?? says("Done.");
    });
    await runRows(world, model, ["Edit", "--mode", "flow"]);
  }));
  assert.equal(world.read("shared.txt"), text("new"));
});

test(
  "a killed Mercury frees its lock, and ends its call but not a daemon that the call detached",
  onLinux,
  async () => {
    await using world = tempWorld();
    const command = "(setsid sh -c 'echo $$ > daemon; exec sleep 60' &); timeout 60 sh -c 'echo $$ > job; sleep 60'; :";
    await using model = await scriptedModel([calls("Bash", { command })]);
    const { child, exited } = world.start(["run", "--sovereign", "Go"], { env: model.env });
    child.stdin.end();
    const pidIn = (file) => eventually(() => existsSync(world.path(file)) && Number(world.read(file)));
    const [daemon, job] = [await pidIn("daemon"), await pidIn("job")];
    // As it would be named in another container.
    const lock = lockOf(latestSession(world.place()).file);
    renameSync(join(lock, readdirSync(lock)[0]), join(lock, "7-elsewhere.1-x"));
    const isLive = async () => JSON.parse((await world.mercury(["sessions", "list", "--json"])).stdout)[0].live;
    assert.equal(await isLive(), true);
    child.kill("SIGKILL");
    await exited;
    await eventually(() => !isRunning(job));
    assert.deepEqual([await isLive(), isRunning(daemon)], [false, true]);
    process.kill(daemon);
  },
);

const IN_CONTAINER = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"];
const hasContainers = spawnSync(IN_CONTAINER[0], [...IN_CONTAINER.slice(1), "true"]).status === 0;

for (const build of ["executable", "node"]) {
  test(
    `a session in another container keeps its journal and worktree: ${build}`,
    { skip: !hasContainers },
    async () => {
      await using world = tempWorld({ a: "0" });
      await commitAll(world);
      const wait = calls("Bash", { command: `pwd > ${world.path("../in")}; sleep 60` });
      await using model = await scriptedModel([wait, says("Visited")]);
      world.command = [...IN_CONTAINER, ...BUILDS[build]];
      const launch = ["run", "Go", "--sovereign", "-w"];
      world.start(launch, { env: model.env }).child.stdin.end();
      const worktree = await eventually(() => existsSync(world.path("../in")) && world.read("../in").trim());
      world.command = [...IN_CONTAINER, ...BUILDS.executable];
      const { stderr } = await world.mercury(["run", "Again", "-c"], { env: model.env });
      assert.match(stderr, /is using it/);
      const visit = await world.mercury(["run", "Again", "-c", "--fork"], { env: model.env });
      assert.deepEqual([visit.stdout, existsSync(join(worktree, "a"))], ["Visited\n", true]);
    },
  );
}
