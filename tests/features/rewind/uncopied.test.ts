// Files that are too large or too many to copy ahead of a command, through the executable.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { test } from "node:test";
import { capCheckpoints, checkpointsOf } from "../../../lib/features/rewind/storage.ts";
import { savedSessions } from "../../../lib/journal/store.ts";
import { scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { projectStore } from "../../../lib/workspace/project.ts";
import { bash, opaque, rewinding, rewindRun, savedRun } from "../../support/rewinding.ts";
import { eventually } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";

const sh = (world, script) => execFileSync("sh", ["-ec", script], { cwd: world.project, encoding: "utf8" });

/** Each file begins with its name. Beyond 96 MiB, a look leaves an ignored one uncopied, and a build's output stays so. */
function withLarge(mebibytes, ...names) {
  const world = tempWorld({ ".gitignore": "data\nbuild\n", ...Object.fromEntries(names.map((name) => [name, name])) });
  sh(world, `truncate -s ${mebibytes}M ${names.join(" ")}; touch -d @1000 ${names.join(" ")}; sleep 0.03`);
  return world;
}

const startOf = (world, name) => sh(world, `head -c ${name.length} ${name}`);

test("what is deleted or replaced comes back though it was never copied, and no program sees a second name", async () => {
  const names = ["build/named", "build/unnamed", "build/replaced"];
  await using world = withLarge(97, ...names);
  const hidden = "test $(stat -c %h build/unnamed) = 1; rm build/unnamed; echo new > next; mv next build/replaced";
  await savedRun(world, [bash("rm build/named"), opaque(world, hidden)]);
  assert.equal(world.read("build/replaced"), "new\n");
  assert.equal((await rewindRun(world)).stderr, "");
  assert.deepEqual(
    names.map((name) => [startOf(world, name), statSync(world.path(name)).size]),
    names.map((name) => [name, 97 * 1024 * 1024]),
  );
});

test("a named deletion comes back after a kill, and what was spared loses its second name", async () => {
  await using world = withLarge(97, "build/gone", "build/spared");
  await using model = await scriptedModel([bash("rm build/gone; touch ../reached; sleep 60; rm build/spared")]);
  const { child, exited } = world.start(["run", "Go", "--sovereign"], { env: model.env });
  await eventually(() => existsSync(world.path("../reached")));
  child.kill("SIGKILL");
  await exited;
  assert.equal((await rewindRun(world)).stderr, "");
  assert.deepEqual([startOf(world, "build/gone"), statSync(world.path("build/spared")).nlink], ["build/gone", 1]);
});

test("a write into a large file goes back, though its size and time are as they were", async () => {
  await using world = withLarge(33, "large");
  await savedRun(world, [opaque(world, "printf L | dd of=large conv=notrunc; touch -d @1000 large")]);
  assert.equal(startOf(world, "large"), "Large");
  assert.deepEqual([(await rewindRun(world)).stderr, startOf(world, "large")], ["", "large"]);
});

test("a write into ignored data goes back whether or not it is named, and costs no other session its checkpoints", async () => {
  await using world = withLarge(97, "data/a");
  await savedRun(world, [bash("echo short > data/a")]);
  assert.deepEqual([(await rewindRun(world)).stderr, startOf(world, "data/a")], ["", "data/a"]);

  sh(world, "for each in b c d e; do echo $each > data/$each; truncate -s 30M data/$each; done; sleep 0.03");
  const before = sh(world, "cksum data/*");
  await using session = await rewinding(world);
  await session.turn("1", opaque(world, "for each in data/*; do echo short > $each; done"));
  capCheckpoints(world.place(), 100 * 1024 * 1024);
  assert.deepEqual(
    savedSessions(projectStore(world.place())).map(({ file }) => existsSync(checkpointsOf(file))),
    [true, true],
  );
  assert.deepEqual([session.notices(), (await session.rewind("1")).outcome], [[], "applied"]);
  assert.equal(sh(world, "cksum data/*"), before);
});

test("a write into a file beyond the budget is warned of, and refused", async () => {
  await using world = withLarge(2049, "data/a");
  const script = "printf D | dd of=data/a conv=notrunc; touch -d @1000 data/a";
  const { notices } = await savedRun(world, [opaque(world, script)]);
  assert.deepEqual(notices, ["No copy is kept of \"data/a\", so rewind cannot undo a program's write into it"]);
  assert.match((await rewindRun(world)).stderr, /have no saved copy.*\n +data\/a\n/);
  assert.equal((await rewindRun(world, "--partial")).code, 0);
  assert.equal(startOf(world, "data/a"), "Data/a");
});

test("a folder of packages that is deleted comes back whole", async () => {
  await using world = tempWorld();
  sh(world, "mkdir -p node_modules/a; cd node_modules/a; seq 2100 | xargs touch; echo only > patched; sleep 0.03");
  await savedRun(world, [bash("rm -rf node_modules")]);
  assert.equal((await rewindRun(world)).stderr, "");
  assert.deepEqual(
    [sh(world, "ls node_modules/a | wc -l"), world.read("node_modules/a/patched")],
    ["2101\n", "only\n"],
  );
});
