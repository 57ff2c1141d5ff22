import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, renameSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { capCheckpoints, checkpointsOf, expireCheckpoints } from "../../../lib/features/rewind/storage.ts";
import { latestSession } from "../../../lib/journal/store.ts";
import { calls, says, scriptedModel, stalls } from "../../../lib/testing/scripted-model.ts";
import { projectStore } from "../../../lib/workspace/project.ts";
import { openHost } from "../../support/host.ts";
import { fixture, worldWith } from "../../support/mcp.ts";
import { bash, opaque, rewindRun, savedRun, treeOf, write } from "../../support/rewinding.ts";
import { eventually } from "../../support/workbench.ts";
import { ROOT, tempWorld } from "../../support/world.ts";

test("a run's last turn is rewound from the shell, a fork inherits it, and a read-only run saves nothing", async () => {
  await using world = tempWorld({ a: "0\n" });
  const { file } = await savedRun(world, [bash("echo hi; cat a")]);
  assert.equal(existsSync(checkpointsOf(file)), false);
  assert.match((await rewindRun(world)).stderr, /its last turn changed no file/);
  await savedRun(world, [bash("echo 1 > a")], ["-c"]);
  await savedRun(world, [bash("echo 2 > a")], ["-c"]);
  assert.deepEqual(
    [(await rewindRun(world, "--dry-run")).stdout, world.read("a")],
    ["Would restore 1 file (+1 -1)\n  a\n", "2\n"],
  );
  await rewindRun(world);
  assert.deepEqual([world.read("a"), (await rewindRun(world)).stdout], ["1\n", "Nothing to restore\n"]);

  const fork = await savedRun(world, [], ["-c", "--fork"]);
  await rewindRun(world, fork.id, "--undo");
  assert.equal(world.read("a"), "2\n");
});

test("a command that only shows something is neither the latest session nor its last turn", async () => {
  await using world = tempWorld({ a: "0\n" });
  await using model = await scriptedModel([]);
  const run = async (...words) => assert.equal((await world.mercury(["run", ...words], { env: model.env })).code, 0);
  const { id } = await savedRun(world, [bash("echo 1 > a")]);
  await run("/skills");
  await run("-c", "/context");
  await run("/memory");
  await rewindRun(world);
  assert.deepEqual([latestSession(world.place()).id, world.read("a")], [id, "0\n"]);

  for (const command of ["/title Billing", "/add-dir .."]) {
    const before = latestSession(world.place()).id;
    await run(command);
    assert.notEqual(latestSession(world.place()).id, before, command);
  }
});

test("the shell reaches past a turn that only read, and tells a move and a removal from a restored file", async () => {
  await using world = tempWorld({ a: "0\n", "data/b": "" });
  await savedRun(world, [bash("mv data sets"), bash("echo 1 > a"), write("new", "1\n")]);
  await savedRun(world, [bash("ls")], ["-c"]);
  assert.match((await rewindRun(world)).stderr, /its last turn changed no file.*--turns 2 reaches/);
  assert.match((await rewindRun(world, "--turns", "3")).stderr, /has 2 turns to rewind/);
  assert.equal(
    (await rewindRun(world, "--turns", "2")).stdout,
    "Restored 3 files (+1 -2)\n  a\n  new (removed)\n  sets -> data\n",
  );
});

test("what cannot go back is named, and what is set aside outlasts caps, expiry and the session", async () => {
  await using world = tempWorld({ a: "0", "../Downloads/photo": "only copy" });
  const { id, file } = await savedRun(world, [opaque(world, "echo 1 > a; mv ../Downloads/photo .")]);
  world.write("a", "mine");
  const refused = await rewindRun(world);
  assert.match(`${refused.code} ${refused.stderr}`, /^1 .*have changed since; add --partial.*\n +a\n/);
  const { code, files_left } = JSON.parse((await rewindRun(world, "--partial", "--json")).stdout);
  capCheckpoints(world.place(), 0);
  expireCheckpoints(dirname(file), 0);
  await world.mercury(["sessions", "delete", id, "--yes"]);
  assert.deepEqual(
    [files_left, readdirSync(world.project), world.read(code.files_set_aside[0].kept_at)],
    [[world.path("a")], ["a"], "only copy"],
  );
});

test("a rewind that is killed is finished by the next, and both parts are undone together", async () => {
  await using world = tempWorld(Object.fromEntries([..."abcdefgh"].map((name) => [name, name])));
  const before = treeOf(world.project);
  await savedRun(world, [opaque(world, "for each in *; do echo more >> $each; done")]);
  const after = treeOf(world.project);
  const env = { NODE_OPTIONS: `--require ${join(ROOT, "tests", "support", "kill-at-step.cjs")}`, KILL_AT_STEP: "11" };
  assert.equal((await world.mercury(["sessions", "rewind"], { build: "node", env })).signal, "SIGKILL");
  assert.deepEqual([world.read("a"), world.read("h")], ["a", "hmore\n"]);
  await rewindRun(world);
  assert.deepEqual(treeOf(world.project), before);
  await rewindRun(world, "--undo");
  assert.deepEqual(treeOf(world.project), after);
});

test("a call that was killed is recorded once, though the rewind that records it is killed too", async () => {
  await using world = tempWorld({ a: "0\n" });
  await using model = await scriptedModel([bash("mv a b; echo 1 >> b; touch ../reached; sleep 60")]);
  const { child, exited } = world.start(["run", "Go", "--sovereign"], { env: model.env });
  await eventually(() => existsSync(world.path("../reached")));
  child.kill("SIGKILL");
  await exited;
  // A kill between recording the last look and removing it leaves both.
  const lastLook = join(checkpointsOf(latestSession(world.place()).file), "last-look");
  cpSync(lastLook, world.path("../last-look"), { recursive: true });
  await rewindRun(world, "--dry-run");
  renameSync(world.path("../last-look"), lastLook);
  assert.deepEqual([(await rewindRun(world)).stderr, readdirSync(world.project), world.read("a")], ["", ["a"], "0\n"]);
});

test("what an MCP tool writes goes back, in the project and at a path that it is given", async () => {
  await using world = worldWith({});
  world.write(join(world.configHome, "mcp.json"), { mcpServers: { notes: fixture({ SAVES: world.path("inside") }) } });
  for (const file of ["inside", "../given"]) world.write(file, "0");
  await savedRun(world, [calls("mcp__notes__save", { text: world.path("../given") })]);
  const texts = () => ["inside", "../given"].map(world.read);
  assert.deepEqual(texts(), ["0saved", "0saved"]);
  await rewindRun(world);
  assert.deepEqual(texts(), ["0", "0"]);
});

test("names that are not UTF-8 are restored", async () => {
  await using world = tempWorld();
  const shell = (script) => execFileSync("bash", ["-c", script], { cwd: world.project, encoding: "latin1" });
  shell("mkdir $'d\\xff'; echo 1 > $'d\\xff/a\\xfe'; echo 2 > $'b\\xe9'; echo 3 > $'c\\xe9'");
  const listing = () => shell("LC_ALL=C grep -r . | LC_ALL=C sort");
  const before = listing();
  await savedRun(world, [opaque(world, "rm -r d*; mv b* moved; echo more | tee -a c*")]);
  assert.notEqual(listing(), before);
  assert.deepEqual([(await rewindRun(world)).stderr, listing()], ["", before]);
});

test("a background crewmate is stopped first, its writes go back, and its end starts no turn", async () => {
  await using world = tempWorld();
  const lead = [calls("Crewmate", { description: "Write", prompt: "CREW", run_in_background: true })];
  const crew = [write("made", "x"), stalls(says("Still at it"))];
  await using model = await scriptedModel(({ messages }) =>
    (messages.some(({ role, text }) => role === "user" && text.includes("CREW")) ? crew : lead).shift() ?? says("Done.")
  );
  const host = await openHost(world, model, { flags: ["--sovereign"], hello: { file_checkpoints: true } });
  await host.prompt("Go", { id: "1" });
  await host.outcome();
  await eventually(() => crew.length === 0);
  const { outcome } = await host.ask("session/rewind", { user_message_id: "1", mode: "code" });
  assert.deepEqual([outcome, readdirSync(world.project), host.rows("task").at(-1).status], ["applied", [], "stopped"]);
  await host.close();
  assert.equal(host.rows("outcome").length, 1);
});

test("checkpoints count in a session's size, and the least used go when all are over the cap", async () => {
  await using world = tempWorld({ a: "a".repeat(2e6), b: "b".repeat(2e6) });
  const sessions = [await savedRun(world, [bash("rm a")]), await savedRun(world, [bash("rm b")])];
  for (const words of [["list"], ["search", "Go"]]) {
    assert.match((await world.mercury(["sessions", ...words])).stdout, /2\.0 MB[^]*2\.0 MB/);
  }
  assert.match((await world.mercury(["health"])).stdout, /4\.0 MB with checkpoints/);
  utimesSync(join(checkpointsOf(sessions[0].file), "ledger.jsonl"), 1, 1);
  capCheckpoints(world.place(), 3e6);
  assert.deepEqual(sessions.map(({ file }) => [existsSync(file), existsSync(checkpointsOf(file))]), [
    [true, false],
    [true, true],
  ]);
});

test("an ephemeral run leaves no output or scratch folder, and a deleted session no prompt", async () => {
  await using world = tempWorld();
  await savedRun(world, [bash("seq 100000")], ["--ephemeral"]);
  assert.deepEqual(readdirSync(world.env.TMPDIR, { recursive: true }).filter((name) => /project/.test(name)), []);
  const { id } = await savedRun(world, []);
  const history = join(projectStore(world.place()), "editor", "history.jsonl");
  world.write(history, "\"Other\"\n\"Go \"\n");
  await world.mercury(["sessions", "delete", id, "--yes"]);
  assert.equal(world.read(history), "\"Other\"\n");
});

test("a renamed project adopts its sessions, checkpoints and pinned rules", async () => {
  await using world = tempWorld({ a: "0" });
  await savedRun(world, [bash("rm a")]);
  const cwd = world.path("../renamed");
  const rules = (folder) => join(projectStore({ ...world.place(), cwd: folder }), "memory", "library", "pinned.md");
  world.write(rules(world.project), "- Old rule\n");
  world.write(rules(cwd), "- New rule\n");
  renameSync(world.project, cwd);
  const sessions = async (...words) => (await world.mercury(["sessions", ...words], { cwd })).stdout;
  assert.equal(await sessions("adopt"), `${world.project}\n`);
  assert.match(await sessions("adopt", world.project), /^Adopted 1 session/);
  await sessions("rewind");
  assert.deepEqual([world.read(join(cwd, "a")), world.read(rules(cwd))], ["0", "- New rule\n- Old rule\n"]);
});
