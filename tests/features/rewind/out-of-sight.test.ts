// Changes where no look at the project reaches: outside it, deep in a folder of packages, and after the rewind.
import assert from "node:assert/strict";
import { test } from "node:test";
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

test("unseen changes deep in a folder of packages are named, but not caches or the user's own", async () => {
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
  await session.rewind("1", { keep_files: lost });
  assert.deepEqual(["source", edited].map(world.read), ["0", "0"]);
});

test("the result names the jobs that go on", async () => {
  await using world = tempWorld({ a: "0" });
  await using session = await rewinding(world);
  await session.turn("1", bash("echo 1 > a"));
  assert.equal((await session.rewind("1", { dry_run: true })).still_running, undefined);
  await session.turn("2", calls("Bash", { command: "sleep 60", run_in_background: true }));
  const { outcome, still_running } = await session.rewind("1");
  assert.deepEqual([outcome, still_running], ["applied", ["sleep 60"]]);
});
