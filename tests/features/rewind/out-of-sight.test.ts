// Changes where no look at the project reaches: outside it, deep in a folder of packages, and after the rewind.
import assert from "node:assert/strict";
import { chmodSync, statSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { reachOf } from "../../../lib/features/rewind/reach-of.ts";
import { calls } from "../../../lib/testing/scripted-model.ts";
import { bash, edit, opaque, read, rewinding, treeOf } from "../../support/rewinding.ts";
import { tempWorld } from "../../support/world.ts";

/** A world whose node_modules is too large to watch entry by entry, and older than any call. */
async function withPackages(files) {
  const filler = Array.from({ length: 2001 }, (_, index) => [`node_modules/filler/${index}`, ""]);
  const world = tempWorld({ ...Object.fromEntries(filler), ...files });
  await new Promise((wake) => setTimeout(wake, 30));
  return world;
}

test("what a script or a cell plainly writes outside the project, or deep in its packages, goes back", async () => {
  await using world = await withPackages({
    "../notes/edited": "0",
    "../notes/by-cell": "0",
    "../notes/old/gone": "0",
    "node_modules/a/lib/patched": "0",
    "setup.sh": "echo 1 > ../notes/edited; rm -r ../notes/old; echo 1 > node_modules/a/lib/patched",
  });
  const trees = () => ["../notes", "node_modules/a"].map((folder) => treeOf(world.path(folder)));
  const before = trees();
  await using session = await rewinding(world);
  const code = `(await import('node:fs')).writeFileSync(${JSON.stringify(world.path("../notes/by-cell"))}, '1')`;
  await session.turn("1", bash("sh setup.sh"), calls("ToolCall", { name: "Eval", input: { language: "js", code } }));
  assert.equal((await session.rewind("1")).code.files_changed.length, 4);
  assert.deepEqual(trees(), before);
});

test("the paths among an MCP tool's arguments are captured, unless it only reads", async () => {
  await using world = tempWorld();
  const note = world.path("../note");
  const input = { edits: [{ path: note }], route: "/no/such/route", text: `${note}\nand more`, none: null };
  const pathsFor = (tool) => reachOf({ tool, input, effects: [{ kind: "use" }] }, world.place()).paths;
  assert.deepEqual([pathsFor({}), pathsFor({ concurrent: true })], [[note], []]);
});

test("unseen changes deep in a folder of packages are named, caches apart, but not the user's own", async () => {
  const names = ["a/lib/patched", "b/lib/gone", "c/lib/main.py", "d/lib/mine", "e/lib/edited", ".cache/x"];
  await using world = await withPackages({
    ...Object.fromEntries(names.map((name) => [`node_modules/${name}`, "0"])),
    source: "0",
  });
  await using session = await rewinding(world);
  const script = "echo 1 > source; cd node_modules; echo 1 | tee a/lib/patched .cache/x; rm b/lib/gone";
  const edited = "node_modules/e/lib/edited";
  await session.turn("1", read(edited), edit(edited, "0", "1"), opaque(world, `${script}; mkdir c/lib/__pycache__`));
  await new Promise((wake) => setTimeout(wake, 30));
  world.write("node_modules/d/lib/mine", "1");

  const { refusal, files_refused } = await session.rewind("1");
  const lost = ["node_modules/a/lib/patched", "node_modules/b/lib"].map(world.path);
  assert.deepEqual([refusal, files_refused], ["backup-missing", lost]);
  const { caches_left } = (await session.rewind("1", { keep_files: lost })).code;
  assert.deepEqual(caches_left, ["node_modules/.cache", "node_modules/c/lib/__pycache__"].map(world.path));
  assert.deepEqual(["source", edited].map(world.read), ["0", "0"]);
});

test("what a package manager adds, removes and replaces goes back, and the folder is sealed again", async () => {
  const npm = `#!/bin/sh
    cd node_modules; rm -r gone; mkdir -p new/lib; echo 1 | tee new/lib/a kept/next .package-lock.json
    mv kept/next kept/index.js`;
  await using world = await withPackages({
    "node_modules/gone/lib/a": "0",
    "node_modules/kept/index.js": "0",
    "node_modules/kept/large": "0".repeat(17 * 1024 * 1024),
    "node_modules/.package-lock.json": "0".repeat(17 * 1024 * 1024),
    "../bin/npm": npm,
  });
  chmodSync(world.path("../bin/npm"), 0o755);
  world.env.PATH = `${world.path("../bin")}:${world.env.PATH}`;
  const before = treeOf(world.project);
  await using session = await rewinding(world);
  await session.turn("1", bash("npm install new"));
  assert.equal(statSync(world.path("node_modules/kept/large")).nlink, 1);
  const { code } = await session.rewind("1");
  assert.deepEqual(code.files_set_aside.map(({ path }) => path), [world.path("node_modules/new")]);
  assert.ok(isDeepStrictEqual(treeOf(world.project), before));
});

test("outside the project, a path in a program's words goes back, and one that it works out is named", async () => {
  const names = ["data/given", "home/.profile", "home/notes/edited", "home/old/gone", "home/.cache/x", "home/mine"];
  await using world = await withPackages({
    ...Object.fromEntries(names.map((name) => [`../${name}`, "0"])),
    tool: "echo 1 > \"$1/given\"; cd; echo 1 | tee .profile notes/edited .cache/x; rm old/gone",
  });
  await using session = await rewinding(world);
  await session.turn("1", bash("cat tool | sh -s ../data"));
  await new Promise((wake) => setTimeout(wake, 30));
  world.write("../home/mine", "1");
  const { files_changed, changed_outside } = (await session.rewind("1")).code;
  assert.deepEqual([files_changed, world.read("../data/given")], [[world.path("../data/given")], "0"]);
  assert.deepEqual(changed_outside, [".profile", "notes/edited", "old"].map((name) => world.path(`../home/${name}`)));
});

test("what a program does in an added folder, or through a link to a folder, goes back", async () => {
  const names = ["added/edited", "added/old/gone", "sets/edited", "sets/moved"];
  await using world = tempWorld(Object.fromEntries(names.map((name) => [`../${name}`, name])));
  symlinkSync("../sets", world.path("data"));
  const trees = () => [".", "../added", "../sets"].map((folder) => treeOf(world.path(folder)));
  const before = trees();
  await using session = await rewinding(world, { addDirs: ["../added"] });
  await session.turn(
    "1",
    opaque(world, "echo 1 > data/edited"),
    bash("rm -r ../added/old"),
  );
  await session.turn("2", opaque(world, "echo 1 > ../added/edited; mv data/moved ../added"));
  const { changed_outside } = (await session.rewind("1")).code;
  assert.deepEqual([trees(), changed_outside], [before, undefined]);
});

test("the jobs that began since the message are stopped, and older ones go on", async () => {
  await using world = tempWorld({ a: "0", log: "" });
  await using session = await rewinding(world);
  await session.turn("1", calls("Bash", { command: "sleep 60", run_in_background: true }));
  const [job, stray] = ["while :; do echo >> log; sleep 0.01; done", "a process that a command left behind"];
  await session.turn("2", calls("Bash", { command: job, run_in_background: true }), bash(`(${job}) >/dev/null 2>&1 &`));
  await session.turn("3", read("a"), edit("a", "0", "1"));
  assert.deepEqual((await session.rewind("3", { dry_run: true })).stopped, undefined);
  assert.deepEqual((await session.rewind("2", { dry_run: true })).stopped, [job, stray]);
  const { outcome, stopped, still_running } = await session.rewind("2");
  await new Promise((wake) => setTimeout(wake, 50));
  assert.deepEqual([outcome, stopped, still_running, world.read("log")], ["applied", [job, stray], ["sleep 60"], ""]);
});
