import assert from "node:assert/strict";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CLOCK_LAG_MS } from "../../../lib/features/rewind/checkpoints/state.ts";
import { mayWrite } from "../../../lib/features/rewind/may-write.ts";
import { calls } from "../../../lib/testing/scripted-model.ts";
import { bash, commitAll, edit, opaque, read, rewinding, treeOf } from "../../support/rewinding.ts";
import { eventually } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";

const brief = ({ outcome, refusal, files_refused }) => [outcome, refusal, files_refused].filter(Boolean);

test("an ignored folder, a nested repository and a large file are moved back, and not copied", async () => {
  await using world = tempWorld({ ".gitignore": "data\n", "data/a": "a", "data/.git/HEAD": "ref", "big": "" });
  await commitAll(world);
  truncateSync(world.path("big"), 300 * 1024 * 1024);
  const inodes = () => ["data", "data/a", "data/.git/HEAD", "big"].map((file) => statSync(world.path(file)).ino);
  const before = inodes();
  await using session = await rewinding(world);
  await session.turn("1", opaque(world, "mv data datasets; mv big datasets/huge"));
  const { code } = await session.rewind("1");
  assert.deepEqual([inodes(), existsSync(world.path("datasets")), code.files_set_aside], [before, false, undefined]);
});

test("a repository that is deleted, replaced, pruned or moved costs neither its commits nor its files", async () => {
  await using world = tempWorld({ a: "0", "vendor/lib/b": "0" });
  world.git("-C", "vendor/lib", "init", "-q");
  world.git("-C", "vendor/lib", "add", "b");
  world.git("-C", "vendor/lib", "commit", "-qm", "Unpushed");
  await commitAll(world);
  const subjects = () => [".", "vendor/lib"].map((folder) => world.git("-C", folder, "log", "--format=%s").trim());
  const before = treeOf(world.project);
  const amend = "git rm -qf a; git -c user.name=a -c user.email=a@b commit -q --amend -m Start";
  for (
    const command of [
      "rm -rf vendor",
      opaque(world, "rm -rf vendor"),
      "rm -rf .git && git init -q && echo 1 | sh -c 'cat > $(echo a)'",
      "mkdir app; mv .git a app",
      `${amend}; git reflog expire --expire=now --all; git gc -q --prune=now`,
    ]
  ) {
    await using session = await rewinding(world);
    await session.turn("1", typeof command === "string" ? bash(command) : command);
    const after = treeOf(world.project);
    await session.rewind("1");
    await session.undo();
    assert.deepEqual(treeOf(world.project), after);
    await session.rewind("1");
    assert.deepEqual([treeOf(world.project), subjects()], [before, ["Start", "Unpushed"]]);
  }
});

test("a repository that the agent started in the project stays", async () => {
  await using world = tempWorld();
  await using session = await rewinding(world);
  await session.turn("1", bash("git init -q; echo 1 > a"));
  await session.rewind("1");
  assert.deepEqual(readdirSync(world.project), [".git"]);
});

test("a folder from outside goes back when its source is known, and is set aside whole when it is not", async () => {
  await using world = tempWorld({ "../Downloads/photos/a.jpg": "a", "../Downloads/scans/b.jpg": "b" });
  await using session = await rewinding(world);
  await session.turn(
    "1",
    bash("mv ../Downloads/photos ."),
    opaque(world, "mv ../Downloads/scans ."),
    bash("rm scans/b.jpg"),
  );
  const [{ path, kept_at }, ...others] = (await session.rewind("1")).code.files_set_aside;
  assert.deepEqual([path, others, treeOf(world.project)], [world.path("scans"), [], {}]);
  assert.deepEqual([world.read("../Downloads/photos/a.jpg"), world.read(`${kept_at}/b.jpg`)], ["a", "b"]);
  await session.undo();
  assert.deepEqual([world.read("photos/a.jpg"), readdirSync(world.path("scans"))], ["a", []]);
});

test("what an ephemeral session sets aside outlasts it, and so does a large move that is left out", async () => {
  await using world = tempWorld({ "../Downloads/photo": "only copy", big: "big", a: "0" });
  truncateSync(world.path("big"), 40 * 1024 * 1024);
  const session = await rewinding(world, { ephemeral: true });
  await session.turn("1", opaque(world, "mv ../Downloads/photo .; mv big moved; echo 1 > a"));
  const { code } = await session.rewind("1", { keep_files: [world.path("big")] });
  await session[Symbol.asyncDispose]();
  assert.deepEqual(
    [readdirSync(world.project).sort(), world.read("a"), world.read(code.files_set_aside[0].kept_at)],
    [["a", "moved"], "0", "only copy"],
  );
});

test("moving back overwrites nothing, and leaves what the user changed or replaced", async () => {
  await using world = tempWorld({ taken: "1", edited: "2", "replaced/x": "3", plain: "4" });
  await using session = await rewinding(world);
  await session.turn("1", opaque(world, "for each in *; do mv $each $each.new; done"));
  // A folder that is made within a tick of the call's end is dated inside the call.
  await sleep(2 * CLOCK_LAG_MS);
  world.write("taken", "mine");
  appendFileSync(world.path("edited.new"), "mine");
  rmSync(world.path("replaced.new"), { recursive: true });
  mkdirSync(world.path("replaced.new"));
  const refused = ["edited.new", "replaced.new", "taken.new"].map(world.path);
  assert.deepEqual(brief(await session.rewind("1")), ["refused", "drift", refused]);
  await session.rewind("1", { keep_files: refused });
  assert.deepEqual(readdirSync(world.project).sort(), ["edited.new", "plain", "replaced.new", "taken", "taken.new"]);
});

test("a folder of packages is watched as a whole: a new one is set aside, and a lost one is named", async () => {
  await using world = tempWorld();
  await using session = await rewinding(world);
  await session.turn("1", opaque(world, "mkdir -p node_modules/a; cd node_modules/a; seq 2100 | xargs touch"));
  await session.turn("2", opaque(world, "rm -r node_modules/a"));
  assert.deepEqual(brief(await session.rewind("2")), ["refused", "backup-missing", [world.path("node_modules")]]);
  const { code } = await session.rewind("1");
  assert.deepEqual(
    [code.files_set_aside.map(({ path }) => path), treeOf(world.project)],
    [[world.path("node_modules")], {}],
  );
});

test("what a cell and a background job write goes back", async () => {
  await using world = tempWorld({ cell: "0", job: "0" });
  const before = treeOf(world.project);
  await using session = await rewinding(world);
  const code = "(await import('node:fs')).writeFileSync('cell', '1')";
  await session.turn(
    "1",
    calls("ToolCall", { name: "Eval", input: { language: "js", code } }),
    bash("(until [ -e ../go ]; do sleep 0.01; done; echo 1 > job) > /dev/null 2>&1 &"),
  );
  world.write("../go", "");
  await eventually(() => world.read("job") === "1\n");
  assert.equal(world.read("cell"), "1");
  await session.rewind("1");
  assert.deepEqual(treeOf(world.project), before);
});

test("a tool that is not plainly read-only is captured, whatever it is", () => {
  const writes = (tool, ...effects) => mayWrite({ tool, effects });
  const harmless = { kind: "use", harmless: true };
  assert.deepEqual(
    [writes({}, { kind: "use" }), writes({ kind: "execute" }), writes({ kind: "execute" }, harmless)],
    [true, true, true],
  );
  assert.deepEqual(
    [writes({}, harmless), writes({}, { kind: "read" }), writes({ kind: "think" }, { kind: "use" })],
    [false, false, false],
  );
});

test("an edit that the user saves while a program runs is set aside, and one that a command plainly made is not", async () => {
  await using world = tempWorld({ started: "", plain: "0", thesis: "0" });
  await using session = await rewinding(world);
  const program = opaque(world, "rm started; until [ -e ../go ]; do sleep 0.01; done");
  const turn = session.turn("1", bash("echo 1 > plain"), program);
  await eventually(() => !existsSync(world.path("started")));
  world.write("thesis", "mine");
  world.write("../go", "");
  await turn;
  const { files_set_aside } = (await session.rewind("1")).code;
  assert.deepEqual(
    [world.read("thesis"), files_set_aside.map(({ path, kept_at }) => [path, world.read(kept_at)])],
    ["0", [[world.path("thesis"), "mine"]]],
  );
});

test("what another session edits while a command runs is left", async () => {
  await using world = tempWorld({ ours: "0", theirs: "0" });
  await using session = await rewinding(world);
  await using other = await rewinding(world);
  const turn = session.turn("1", opaque(world, "echo 1 > ours; until [ -e ../go ]; do sleep 0.01; done"));
  await eventually(() => world.read("ours") === "1\n");
  await other.turn("other", read("theirs"), edit("theirs", "0", "1"));
  world.write("../go", "");
  await turn;
  await session.rewind("1");
  assert.deepEqual([world.read("ours"), world.read("theirs")], ["0", "1"]);
});

test("large files of one size and time each get their own place and content back", async () => {
  const names = ["shard-a", "shard-b"];
  await using world = tempWorld(Object.fromEntries(names.map((name) => [name, name])));
  for (const path of names.map(world.path)) {
    truncateSync(path, 33 * 1024 * 1024);
    utimesSync(path, 1, 1);
  }
  await using session = await rewinding(world);
  for (const command of ["mv shard-a held; mv shard-b shard-a; mv held shard-b", "rm shard-a shard-b"]) {
    await session.turn(command, bash(command));
    for (const outcome of ["applied", "noop"]) {
      assert.equal((await session.rewind(command)).outcome, outcome);
      assert.deepEqual(names.map((name) => world.read(name).slice(0, name.length)), names);
    }
  }
});
