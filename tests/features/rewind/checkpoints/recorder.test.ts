import assert from "node:assert/strict";
import { readdirSync, truncateSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { Backups } from "../../../../lib/features/rewind/checkpoints/backups.ts";
import { GitIndex } from "../../../../lib/features/rewind/checkpoints/git-index.ts";
import { Recorder } from "../../../../lib/features/rewind/checkpoints/recorder.ts";
import { MAX_FILE_BYTES, statsAt } from "../../../../lib/features/rewind/checkpoints/state.ts";
import { commitAll } from "../../../support/rewinding.ts";
import { tempWorld } from "../../../support/world.ts";

const SHELL = { by: "shell", paths: [], trees: [], removed: [] };

/** `log` has a row for each change: who made it, the file, and the text that was backed up. */
function recording(world, { maxEntries, folder = join(world.root, "backups") } = {}) {
  const backups = new Backups(folder, 1e6);
  const [log, warnings] = [[], []];
  const textOf = ({ kind, content }) => kind === "file" ? backups.read(content)?.toString() : kind;
  const recorder = new Recorder({
    place: world.place(),
    ownFolders: [world.env.TMPDIR],
    backups,
    maxEntries,
    record: (by, changes) => log.push(...changes.map((c) => [by, relative(world.project, c.path), textOf(c.before)])),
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

test("a call that throws is still recorded, and a file that is too large has no backup", async () => {
  await using world = tempWorld({ large: "" });
  truncateSync(world.path("large"), MAX_FILE_BYTES + 1);
  await using recorder = recording(world);
  await assert.rejects(
    recorder.shell(() => {
      world.write("large", "small");
      throw new Error("cut short");
    }),
    /cut short/,
  );
  assert.deepEqual(recorder.log, [["shell", "large", undefined]]);
});

test("past its limit the scan stops, says so, and takes no old file for a new one", async () => {
  await using world = tempWorld({ a: "0", b: "0", c: "0", d: "0" });
  await using recorder = recording(world, { maxEntries: 3 });
  await recorder.shell(() => world.write("e", "new"));
  for (const file of "abcd") await recorder.tool(file, "1");
  assert.deepEqual(recorder.log, [..."abcd"].map((file) => ["tool", file, "0"]));
  assert.match(recorder.warnings.join(), /too large to watch/);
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
