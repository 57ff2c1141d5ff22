// The cases of `disks.test.ts`, which runs them in a mount namespace, where they can make small disks of their own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, replies, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";
import * as check from "./checks.ts";
import { job, PROJECT, WORK } from "./job.ts";
import { isLong, seed } from "./plan.ts";

/** About as many pages as the job fills. */
const PAGES = 48;

function diskAt(folder, options = "size=2m") {
  execFileSync("mount", ["-t", "tmpfs", "-o", `${options},mode=700`, "none", folder]);
  const ballast = join(folder, "ballast");
  return {
    fill(world, freePages) {
      const { bavail, bsize } = statfsSync(folder);
      world.write(ballast, new Uint8Array((bavail - freePages) * bsize));
    },
    empty: () => rmSync(ballast),
    remount: (option) => execFileSync("mount", ["-o", `remount,bind,${option}`, folder]),
    [Symbol.dispose]: () => execFileSync("umount", ["--lazy", folder]),
  };
}

/** Says what went wrong in a line or two, with no stack. */
function assertPlainFailure({ code, stderr, outcome }, cause) {
  const said = `${stderr}${outcome?.error?.message ?? ""}`;
  assert.equal(code, 1, said);
  assert.match(said, cause);
  assert.doesNotMatch(said, /\n\s+at /);
  assert.equal(outcome?.error?.detail, undefined);
}

async function workWithRoomFor(freePages, where) {
  await using world = tempWorld();
  using disk = diskAt(where === "tmp" ? world.env.TMPDIR : world[where]);
  for (const [file, text] of Object.entries(PROJECT)) world.write(file, text);
  await using model = await scriptedModel(job);
  const sessionId = crypto.randomUUID();
  disk.fill(world, freePages);
  const run = await runRows(world, model, [`${WORK} B`, "--sovereign", "--session-id", sessionId]);
  disk.empty();

  if (run.code !== 0) assertPlainFailure(run, /Cannot .*no space left/i);
  if (where === "project" && freePages === 0) assert.match(model.toolResults().join(), /Cannot write .*no space left/i);
  check.assertFilesAreWhole(world);
  check.assertNoStrayFiles(world);
  await check.assertNoProcessIsLeft(world);
  if (check.assertShownIsSaved(world, sessionId, run.rows)) {
    await check.assertResumes(world, model, sessionId, run.rows);
  }
  return run.code;
}

test("the config home's disk fills at any point of a turn", async (context) => {
  const rooms = isLong ? Array.from({ length: PAGES }, (_, pages) => pages) : [1, 12 + seed % 12];
  const codes = [];
  for (const pages of rooms) codes.push(await workWithRoomFor(pages, "home"));
  assert.equal(codes[0], 1);
  context.diagnostic(`${codes.filter(Boolean).length} of ${codes.length} turns were stopped`);
});

test("the project's disk, or the temporary one, is full", async () => {
  for (const pages of isLong ? [0, 1, 3, 5, 6] : [0]) {
    for (const where of ["project", "tmp"]) assert.equal(await workWithRoomFor(pages, where), 0);
  }
});

/** A home with a session, a setting, a key and a fact, and the commands that would change each. */
async function livedIn(world, model) {
  world.settings({ guardrails: { deny: ["WebFetch"] } });
  world.write(join(world.configHome, ".credentials.json"), { openai: { kind: "key", key: "made-up-key-0123456789" } });
  await world.mercury(["mcp", "add", "first", "--scope", "user", "--", "true"]);
  await runRows(world, model, ["remember: Carry on as before"]);
  const contents = () => check.filesUnder(world.configHome).map((file) => world.read(join(world.configHome, file)));
  const changes = [["mcp", "add", "second", "--scope", "user", "--", "true"], ["auth", "logout", "openai"]];
  return { contents, changes };
}

test("a full disk leaves settings and keys as they were", async () => {
  await using world = tempWorld();
  using disk = diskAt(world.home);
  await using model = await scriptedModel(job);
  const { contents, changes } = await livedIn(world, model);
  const before = contents();
  disk.fill(world, 0);
  for (const words of changes) assertPlainFailure(await world.mercury(words), /Cannot .*no space left/i);
  assert.deepEqual(contents(), before);
});

test("a read-only config home is read, and whatever would write to it says so", async () => {
  await using world = tempWorld(PROJECT);
  using disk = diskAt(world.home);
  await using model = await scriptedModel(job);
  const { changes } = await livedIn(world, model);
  // As a volume is mounted into a container: open to others, and beyond our power to close.
  execFileSync("chmod", ["755", world.configHome]);
  disk.remount("ro");

  for (const words of changes) assertPlainFailure(await world.mercury(words), /Cannot .*read-only/i);
  for (const flags of [[], ["-c"]]) {
    assertPlainFailure(
      await runRows(world, model, ["Carry on", ...flags]),
      /read-only.*(--ephemeral|MERCURY_CONFIG_DIR)/i,
    );
  }
  const run = await runRows(world, model, [`${WORK} B`, "-c", "--ephemeral", "--sovereign"]);
  assert.deepEqual([run.code, world.read("edited.txt").slice(0, 7)], [0, "first B"]);
  assert.match(model.requests.at(-1).text, /as before/);
  for (const words of [["sessions", "list"], ["usage", "--history"], ["auth", "status", "openai"]]) {
    const { code, stderr } = await world.mercury(words);
    assert.deepEqual([words, code, stderr], [words, 0, ""]);
  }
  await check.assertNoProcessIsLeft(world);
});

test("Grep and Glob work where no program may run from the home or the temp folder", async () => {
  await using world = tempWorld({ "a.txt": "needle" });
  using _home = diskAt(world.home, "noexec");
  using _temp = diskAt(world.env.TMPDIR, "noexec");
  const search = replies(calls("Grep", { pattern: "needle" }), calls("Glob", { pattern: "*.txt" }));
  await using model = await scriptedModel([search, says("Found")]);
  const { code, stderr } = await runRows(world, model, ["Find it"]);
  assert.deepEqual([code, stderr, model.toolResults()], [0, "", ["a.txt", "a.txt"]]);
});
