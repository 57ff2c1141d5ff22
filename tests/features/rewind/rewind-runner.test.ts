import assert from "node:assert/strict";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { connect } from "../../../lib/client/connect.ts";
import { says, scriptedModel, stalls } from "../../../lib/testing/scripted-model.ts";
import { bash, commitAll, edit, opaque, read, treeOf } from "../../support/rewinding.ts";
import { BUILDS, tempWorld } from "../../support/world.ts";

const runner = (world, model, options) =>
  connect({
    mercury: BUILDS[process.env.MERCURY_TEST_BUILD ?? "executable"],
    cwd: world.project,
    env: { ...world.env, ...model.env },
    sovereign: true,
    fileCheckpoints: true,
    ...options,
  });

test("after the user commits and adds a file, only the agent's edits go back, and git is untouched", async () => {
  await using world = tempWorld({ "port.txt": "80\n", "notes.txt": "old\n" });
  await commitAll(world);
  await using model = await scriptedModel([
    read("port.txt"),
    edit("port.txt", "80", "8080"),
    bash("touch made"),
    says("Done."),
  ]);
  await using session = await runner(world, model);
  await session.prompt("Use port 8080", { id: "1" });
  world.write("notes.txt", "new\n");
  world.git("commit", "-qam", "Mine");
  world.write("mine.txt", "mine\n");
  const repository = treeOf(world.path(".git"));

  const files_changed = ["made", "port.txt"].map(world.path);
  assert.deepEqual(await session.rewind("1", { mode: "code" }), {
    outcome: "applied",
    mode: "code",
    code: { files_changed, files_inferred: [world.path("made")], insertions: 1, deletions: 1 },
  });
  assert.deepEqual(["port.txt", "notes.txt", "mine.txt"].map(world.read), ["80\n", "new\n", "mine\n"]);
  assert.deepEqual([existsSync(world.path("made")), treeOf(world.path(".git"))], [false, repository]);
  const { restorable, undo } = (await session.facts()).file_checkpoints;
  assert.deepEqual([restorable, undo], [["1"], { files: files_changed }]);
});

test("what a killed session had changed can be rewound once it is resumed", async () => {
  await using world = tempWorld({ a: "0" });
  await using model = await scriptedModel([bash("rm a"), stalls(says("Now"))]);
  const { child, exited } = world.start(["runner", "--sovereign"], { env: model.env });
  const send = (id, method, params) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  const capabilities = { holds_asks: false, elicitation: false, partial_rows: false };
  send(1, "initialize", { protocol: 1, host: { name: "test", version: "1" }, capabilities, file_checkpoints: true });
  send(2, "queue/add", { type: "prompt", id: "1", content: "Go" });
  await model.received(2);
  child.kill("SIGKILL");
  await exited;
  assert.equal(existsSync(world.path("a")), false);

  await using session = await runner(world, model, { continue: true });
  assert.equal((await session.rewind("1")).outcome, "applied");
  assert.equal(world.read("a"), "0");
});

const UPHEAVAL = `
  echo more >> clean; echo more >> dirty; echo more >> untracked; printf 'same size' > 'odd "name" é'
  rm -r tree; mv from to; chmod 755 tool; chmod 700 empty; mkdir -p made/deep; echo new > made/deep/new
  ln -sf dirty link; rm was-file; mkdir was-file; touch was-file/inner; mv was-folder moved; ln -s moved was-folder
  printf '\\0\\377' > binary; chmod 444 binary; ln -f twin relinked; touch unchanged`;

for (const inGit of [true, false]) {
  test(`every kind of change by a command is reversed and redone ${inGit ? "in" : "outside"} git`, async () => {
    const names = "clean dirty tree/a tree/deep/b from tool was-file was-folder/c twin relinked unchanged".split(" ");
    await using world = tempWorld(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
    world.write("odd \"name\" é", "SAME SIZE");
    world.write("binary", new Uint8Array(200_000).map((_, index) => index * 7));
    world.write("empty/x", "");
    rmSync(world.path("empty/x"));
    symlinkSync("clean", world.path("link"));
    if (inGit) await commitAll(world);
    world.write("dirty", "DIRTY\n");
    world.write("untracked", "mine\n");
    const before = treeOf(world.project);

    await using model = await scriptedModel([opaque(world, UPHEAVAL), says("Done.")]);
    await using session = await runner(world, model);
    const repository = () => inGit && treeOf(world.path(".git"));
    const repositoryBefore = repository();
    await session.prompt("Go", { id: "1" });
    assert.equal(model.lastToolResult(), "[No output]");
    const after = treeOf(world.project);
    const { code } = await session.rewind("1");
    assert.deepEqual(treeOf(world.project), before);
    assert.deepEqual(code.files_inferred, code.files_changed);
    assert.ok(!code.files_changed.includes(world.path("unchanged")));
    await session.request("session/file_restore", { action: "undo", user_message_id: "1" });
    assert.deepEqual([treeOf(world.project), repository()], [after, repositoryBefore]);
  });
}

test("files that git converts come back byte for byte, and no filter of the repository runs", async () => {
  await using world = tempWorld({
    ".gitattributes": "*.txt text\n*.rot filter=rot\n",
    "crlf.txt": "a\r\nb\r\n",
    "mixed.txt": "a\r\nb\n",
    "same-size.rot": "abc\n",
  });
  world.git("init", "-q");
  world.git("config", "filter.rot.clean", "touch ../filtered; tr a-c x-z");
  await commitAll(world);
  rmSync(world.path("../filtered"));
  const before = treeOf(world.project);
  await using model = await scriptedModel([opaque(world, "rm *.txt *.rot"), says("Done.")]);
  await using session = await runner(world, model);
  await session.prompt("Go", { id: "1" });
  assert.deepEqual(Object.keys(treeOf(world.project)), [".gitattributes"]);
  await session.rewind("1");
  assert.deepEqual([treeOf(world.project), existsSync(world.path("../filtered"))], [before, false]);
});
