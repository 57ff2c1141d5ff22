// Jobs, on a stand-in for Godot 4 that runs each suite's file as a shell script.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isGodotProject } from "../../../lib/features/skills/godot-skill.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { identityOf } from "../../../lib/workspace/identity.ts";
import { runRows } from "../../support/run.ts";
import { openTerminal } from "../../support/terminal.ts";
import { BUILDS, tempWorld } from "../../support/world.ts";
import { godot, pick, start, until, untilLogged } from "./drive.ts";

const ENGINE = `#!/bin/sh
[ "$1" = --version ] && exec echo 4.3.stable.official
for word; do case $word in res://*) . "./\${word#res://}" ;; esac; done
`;

/** Prints its pid, then waits for the test to make the file `~/go`. */
const HELD = `echo $$ > ~/pid; echo held; until [ -e ~/go -o ! -e ~/pid ]; do sleep 0.02; done; cat value.txt; echo OK`;

function game(suites, { folder = ".", settings = {} } = {}) {
  const world = tempWorld({ "../godot": ENGINE });
  world.trust();
  chmodSync(world.path("../godot"), 0o755);
  Object.assign(world.env, { MERCURY_GODOT: world.path("../godot"), MERCURY_GODOT_WORKERS: "1" });
  const files = {
    "project.godot": "config_version=5\n",
    "value.txt": "old\n",
    ".mercury/engine-suites.json": {
      version: 1,
      suites: Object.keys(suites).map((name) => ({ name, marker: "OK", ...settings[name] })),
    },
    ...Object.fromEntries(Object.entries(suites).map(([name, script]) => [`tests/${name}.gd`, script])),
  };
  for (const [file, content] of Object.entries(files)) world.write(join(folder, file), content);
  return world;
}

function commit(world) {
  world.git("init", "-q");
  world.git("add", "-A");
  world.git("commit", "-qm", "First");
}

const logOf = (record) => readFileSync(record.results[0].log, "utf8");
const trees = (world) => readdirSync(world.path(".mercury/engine/trees"));

test("a job in a folder that is not trusted asks on a terminal, and otherwise needs --trust", async () => {
  await using world = game({ good: "touch ~/ran; echo OK" });
  world.trust(join(world.root, "elsewhere"));
  assert.match((await godot(world, ["run"])).error, /it is not trusted; run mercury trust in it, or pass --trust/);
  await using asked = openTerminal(world, ["godot", "run"]);
  await asked.waitFor("[y/N]");
  asked.press("enter");
  assert.deepEqual([(await asked.exited).code, existsSync(join(world.home, "ran"))], [1, false]);
  assert.equal((await godot(world, ["run", "--trust"])).ok, true);

  world.trust();
  await using trusted = openTerminal(world, ["godot", "run"]);
  assert.deepEqual([(await trusted.exited).code, existsSync(join(world.home, "ran"))], [0, true]);
});

test("a session that --trust started lends that trust to its jobs", async () => {
  await using world = game({ good: "echo OK" });
  world.trust(join(world.root, "elsewhere"));
  const job = calls("Bash", { command: `${BUILDS.executable[0]} godot run` });
  await using model = await scriptedModel([job, says("Done"), job, says("Done")]);
  await runRows(world, model, ["Go", "--sovereign"]);
  assert.match(model.lastToolResult(), /it is not trusted/);
  await runRows(world, model, ["Go", "--sovereign", "--trust"]);
  assert.match(model.lastToolResult(), /"ok":true/);
});

test("a suite passes only with exit 0, its marker and a clean log", async () => {
  await using world = game(
    {
      good: "printf 'OK\\r\\n'",
      mute: "echo NOT OK",
      exits: "echo OK; exit 3",
      dirty: "echo OK; printf '\\033[31mERROR:\\033[0m no\\n   at: f (a.cpp:1)' >&2",
      slow: "echo OK; sleep 60",
      window: "",
    },
    { settings: { slow: { timeoutMs: 200 }, window: { nativeOnly: true } } },
  );
  const { code, ...record } = await godot(world, ["run"], { env: { MERCURY_GODOT_WORKERS: "3" } });
  assert.deepEqual(record.results.map((each) => [each.name, each.ok, each.exitCode, each.timedOut, each.faults]), [
    ["good", true, 0, false, []],
    ["mute", false, 0, false, []],
    ["exits", false, 3, false, []],
    ["dirty", false, 0, false, ["ERROR: no at: f (a.cpp:1)"]],
    ["slow", false, null, true, []],
  ]);
  assert.deepEqual(
    { code, ...pick(record, "complete", "allPass", "skipped") },
    { code: 1, complete: true, allPass: false, skipped: [{ name: "window", reason: "it needs --native" }] },
  );
  assert.deepEqual(await godot(world, ["result", record.id]), { code: 1, ...record });
  assert.deepEqual(trees(world), []);
});

test("Godot 4 gets its flags, an empty user directory and no provider's key", async () => {
  const script = `echo "$@"; ls -A "$XDG_DATA_HOME"; echo "key:$ANTHROPIC_API_KEY"; echo OK`;
  await using world = game({ flags: script }, { settings: { flags: { userArgs: ["--seed", "7"] } } });
  const record = await godot(world, ["run", "--keep-tree"], { env: { ANTHROPIC_API_KEY: "made-up" } });
  const flags = `--headless --audio-driver Dummy --path ${record.keptTree} --quit-after 15000`;
  assert.equal(logOf(record), `${flags} --script res://tests/flags.gd -- --seed 7\nkey:\nOK\n`);
  assert.deepEqual([record.code, trees(world)], [0, [record.id]]);
});

test("the budget cuts a suite, and the rest are not taken for passes", async () => {
  await using world = game({ hangs: "sleep 60", next: "echo OK" });
  const record = await godot(world, ["run", "--budget-ms", "100"]);
  assert.deepEqual(
    [record.code, record.complete, record.results.map(({ timedOut }) => timedOut), record.skipped],
    [1, false, [true], [{ name: "next", reason: "the budget ran out" }]],
  );
});

test("a tree is the working copy, a commit, or a commit with some files", async () => {
  await using world = game({ show: "cat *.txt" }, { folder: "game" });
  world.write("game/gone.txt", "gone\n");
  world.write(".gitattributes", "game/tests export-ignore\n");
  commit(world);
  world.write("game/value.txt", "new\n");
  world.write("game/added.txt", "added\n");
  rmSync(world.path("game/gone.txt"));
  const before = world.git("status", "--porcelain");
  const seen = async (tree) => logOf(await godot(world, ["run", "--tree", tree], { cwd: world.path("game") }));
  assert.equal(await seen("working"), "added\nnew\n");
  assert.equal(await seen("HEAD"), "gone\nold\n");
  assert.equal(await seen("HEAD+added.txt,gone.txt"), "added\nold\n");
  assert.equal(world.git("status", "--porcelain"), before);
  assert.deepEqual([world.project, world.path("game/tests")].map(isGodotProject), [false, true]);
});

test("check compiles what differs from HEAD", async () => {
  await using world = game({ same: "exit 1" });
  commit(world);
  world.write("new.gd", `echo "SCRIPT ERROR: Parse Error: No."; echo "   at: GDScript::reload (res://new.gd:4)"`);
  world.write("crash.gd", "kill -9 $$");
  world.write("vendor/.gdignore", "");
  world.write("vendor/theirs.gd", "exit 1");
  const { code, checked, diagnostics } = await godot(world, ["check"]);
  assert.deepEqual([code, checked], [1, ["crash.gd", "new.gd"]]);
  assert.match(diagnostics[0].message, /^The engine ended with SIGKILL/);
  assert.deepEqual(diagnostics.slice(1), [{ file: "new.gd", line: 4, message: "No.", class: "parse" }]);
});

test("terminals share one queue, served by priority, and edits do not reach it", async () => {
  await using world = game({ held: HELD, quick: "echo $MARK >> ~/order; echo OK" });
  world.write("../linked.txt", "old\n");
  rmSync(world.path("value.txt"));
  symlinkSync(world.path("../linked.txt"), world.path("value.txt"));
  symlinkSync(".", world.path("loop"));
  const first = start(world, ["run", "held", "--label", "first"]);
  await untilLogged(world, await first.id(), "held");
  const priorities = ["profile", "lane-gate", "fold-gate", "verifier"];
  const others = priorities.map((MARK) => start(world, ["run", "quick", "--priority", MARK], { env: { MARK } }));
  const ids = await Promise.all(others.map((job) => job.id()));
  await until(() => ids.every((id) => JSON.parse(world.read(`.mercury/engine/queue/${id}.json`)).waiting));

  const { running, queued } = await godot(world, ["jobs"]);
  assert.deepEqual([running.map(({ label }) => label), queued.map(({ id }) => id)], [["first"], ids.toReversed()]);
  assert.deepEqual(await godot(world, ["cancel", ids[1]]), { code: 0, id: ids[1], ok: true, status: "cancelled" });

  world.write("../linked.txt", "new\n");
  world.write(join(world.home, "go"), "");
  assert.equal(logOf(await first.ended), "held\nold\nOK\n");
  assert.deepEqual((await Promise.all(others.map((job) => job.ended))).map(({ code }) => code), [0, 1, 0, 0]);
  assert.equal(world.read(join(world.home, "order")), "verifier\nfold-gate\nprofile\n");
});

const ENDINGS = {
  cancel: [(world, id) => godot(world, ["cancel", id]), "cancelled"],
  "Ctrl+C": [(_world, _id, job) => job.child.kill("SIGINT"), "cancelled"],
  "kill -9": [(_world, _id, job) => job.child.kill("SIGKILL"), "abandoned"],
};

for (const [name, [end, status]] of Object.entries(ENDINGS)) {
  test(`${name} leaves a record, and no tree`, async () => {
    await using world = game({ held: HELD });
    const job = start(world, ["run"]);
    const id = await job.id();
    await untilLogged(world, id, "held");
    await end(world, id, job);
    await job.exited;
    const { running, recent } = await godot(world, ["jobs"]);
    assert.deepEqual([running, recent.map((each) => [each.id, each.status]), trees(world)], [[], [[id, status]], []]);
    // After a kill, ending the engine falls to the process supervisor's watchdog.
    if (status === "cancelled") assert.equal(identityOf(Number(world.read(join(world.home, "pid")))), undefined);
  });
}

test("wrong usage exits 2, says why as JSON, and leaves no record", async () => {
  await using world = game({ good: "echo OK", lost: "" });
  rmSync(world.path("tests/lost.gd"));
  const refusals = {
    "run nope": /the suite "nope": choose from good, lost/,
    "run lost": /the tree has no tests\/lost.tscn or tests\/lost.gd/,
    "run --tree v9": /Cannot freeze "v9"/,
    "run --budget-ms 0": /whole number above zero/,
    "check ../x.gd": /name a file inside the project/,
    "check x.gd": /no such file/,
    "capture constructor": /the tour "constructor": add it to/,
    "result ../x": /Cannot find the job/,
    "cancel 20200101-000000-abcdef": /Cannot find a finished job/,
    "frames diff a b --threshold 256": /from 0 to 255/,
  };
  for (const [line, pattern] of Object.entries(refusals)) {
    const { code, error } = await godot(world, line.split(" "));
    assert.equal(code, 2, line);
    assert.match(error, pattern);
  }
  assert.deepEqual([readdirSync(world.path(".mercury/engine/runs")), trees(world)], [[], []]);
  assert.match((await godot(world, ["jobs"], { cwd: world.home })).error, /Cannot find project.godot/);

  const manifests = {
    "\ufeff{\"version\": 1,\r\n\"suites\": [\r\n{\"name\": \"a\"}]}": /line 3: suites.0.marker: it is required/,
    "{\"version\": 1, \"suites\": [{\"name\": \"a\", \"marker\": \"/(/\"}]}": /marker: Invalid regular expression/,
  };
  for (const [text, pattern] of Object.entries(manifests)) {
    world.write(".mercury/engine-suites.json", text);
    assert.match((await godot(world, ["run"])).error, pattern);
  }
  const steps = [{ name: "long", frames: 65 }];
  world.write(".mercury/engine-suites.json", { version: 1, tours: { t: { scene: "t.tscn", steps } } });
  assert.match((await godot(world, ["tour", "t"])).error, /65 frames, and the limit is 64/);
});

test("an engine of another major version is never let near the project", async () => {
  await using world = game({ good: "touch ~/ran; echo OK" });
  world.write("project.godot", "config_version=4\n");
  const { code, error } = await godot(world, ["run"]);
  assert.match(error, /^Cannot find Godot 3 \(".*" is 4\.3\.stable\.official\)/);
  assert.deepEqual([code, existsSync(join(world.home, "ran"))], [1, false]);
});
