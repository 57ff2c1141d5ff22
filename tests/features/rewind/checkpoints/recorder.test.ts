import assert from "node:assert/strict";
import { readdirSync, utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { Backups } from "../../../../lib/features/rewind/checkpoints/backups.ts";
import { GitIndex } from "../../../../lib/features/rewind/checkpoints/git-index.ts";
import { Recorder } from "../../../../lib/features/rewind/checkpoints/recorder.ts";
import { statsAt } from "../../../../lib/features/rewind/checkpoints/state.ts";
import { commitAll } from "../../../support/rewinding.ts";
import { tempWorld } from "../../../support/world.ts";

const SHELL = { by: "shell", paths: [], trees: [] };

/** `log` has a row for each change: who made it, the file, and the text that was backed up. */
function recording(world, { folder = join(world.root, "backups") } = {}) {
  const backups = new Backups(folder, 1e6);
  const [log, warnings] = [[], []];
  const textOf = ({ kind, content }) =>
    kind === "file" ? backups.has(content) && backups.read(content).toString() : kind;
  const recorder = new Recorder({
    place: world.place(),
    ownFolders: [world.env.TMPDIR],
    backups,
    folder: join(world.root, "last-look"),
    input: () => "1",
    hasJobs: () => false,
    record: ({ by, changes }) =>
      log.push(...changes.map((c) => [by, relative(world.project, c.path), textOf(c.before)])),
    recorded: () => [],
    warn: (text) => warnings.push(text),
  });
  const call = (reach, work) => recorder.around(reach, async () => await work());
  return {
    log,
    warnings,
    shell: (work) => call(SHELL, work),
    tool: (file, text) => call({ ...SHELL, by: "tool", paths: [world.path(file)] }, () => world.write(file, text)),
    [Symbol.asyncDispose]: () => recorder.close(),
  };
}

test("calls that overlap record each change once, in order", async () => {
  await using world = tempWorld({ a: "0" });
  await using recorder = recording(world);
  await recorder.shell(async () => {
    world.write("a", "1");
    await recorder.tool("a", "2");
    await recorder.shell(() => world.write("b", "new"));
    world.write("a", "3");
  });
  assert.deepEqual(recorder.log, [
    ["shell", "a", "0"],
    ["tool", "a", "1"],
    ["shell", "b", "absent"],
    ["shell", "a", "2"],
  ]);
});

test("writes of one size within one tick of the clock are told apart", async () => {
  await using world = tempWorld({ a: "" });
  await using recorder = recording(world);
  const digits = [..."0123456789"];
  for (const digit of digits) {
    world.write("a", digit);
    await recorder.shell(() => world.write("a", "x"));
  }
  assert.deepEqual(recorder.log, digits.map((digit) => ["shell", "a", digit]));
});

test("a call that throws is still recorded", async () => {
  await using world = tempWorld({ a: "0" });
  await using recorder = recording(world);
  await assert.rejects(
    recorder.shell(() => {
      world.write("a", "1");
      throw new Error("cut short");
    }),
    /cut short/,
  );
  assert.deepEqual(recorder.log, [["shell", "a", "0"]]);
});

test("more changes than the system's queue of events holds are all recorded", async () => {
  await using world = tempWorld({ a: "0", b: "0", last: "0" });
  await using recorder = recording(world);
  await recorder.shell(() => {
    for (let count = 0; count < 9000; count++) for (const file of "ab") utimesSync(world.path(file), 1, 1);
    world.write("last", "1");
  });
  assert.deepEqual(recorder.log, [["shell", "last", "0"]]);
});

test("a backup that cannot be saved is a warning, and the call stands", async () => {
  await using world = tempWorld({ a: "0", "../in-the-way": "" });
  await using recorder = recording(world, { folder: world.path("../in-the-way/backups") });
  await recorder.tool("a", "1");
  assert.equal(world.read("a"), "1");
  assert.match(recorder.warnings.join(), /^Cannot save a checkpoint/);
});

test("git's objects stand in for clean files only", async () => {
  await using world = tempWorld({ clean: "0", dirty: "0", assumed: "0" });
  await commitAll(world);
  world.git("update-index", "--assume-unchanged", "assumed");
  for (const file of ["dirty", "assumed", "untracked"]) world.write(file, "1");
  const index = await GitIndex.read(world.place());
  const objects = ["clean", "dirty", "assumed", "untracked"].map(world.path).map((p) =>
    index.takeObject(p, statsAt(p))
  );
  assert.deepEqual(objects, [world.git("rev-parse", "HEAD:clean").trim(), undefined, undefined, undefined]);
});

test("the backups that were saved longest ago make room for new ones", async () => {
  await using world = tempWorld();
  const backups = new Backups(world.project, 8);
  const names = ["aaaa", "bbbb", "aaaa", "cccc"].map((text) => backups.save(new TextEncoder().encode(text)));
  backups.trim();
  assert.deepEqual(readdirSync(world.project).sort(), names.slice(2).sort());
});
