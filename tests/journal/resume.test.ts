import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { readRecords } from "../../lib/journal/read-records.ts";
import { replay } from "../../lib/journal/rows-of.ts";
import { calls, fails, replies, says, scriptedModel, stalls, thinks } from "../../lib/testing/scripted-model.ts";
import { journalsOf, promptsIn, runRows, startRows } from "../support/run.ts";
import { extendsBytes } from "../support/wires.ts";
import { tempWorld } from "../support/world.ts";

const WORK = [
  replies(thinks("Plan"), says("Reading"), calls("Read", { file_path: "a.txt" }), calls("Bash", { command: "ls" })),
  calls("Edit", { file_path: "a.txt", old_string: "one", new_string: "two" }),
  replies(thinks("Check"), says("Done")),
];

for (const wire of ["messages", "chat"]) {
  test(`on ${wire}, each request extends the last byte for byte, across -c too`, async () => {
    await using world = tempWorld({ "a.txt": "one\n", "AGENTS.md": "Be brief." });
    await using model = await scriptedModel([...WORK, calls("Bash", { command: "pwd" }), says("Again")], { wire });
    await runRows(world, model, ["Change it", "--trust", "--mode", "flow"]);
    await runRows(world, model, ["Where are we?", "--trust", "-c"]);

    assert.equal(model.requests.length, 5);
    for (const [index, later] of model.requests.slice(1).entries()) {
      assert.ok(extendsBytes(later, model.requests[index]));
    }
  });
}

test("a resume with other instructions drops the reasoning that was signed under the old ones", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([replies(thinks("Plan"), says("One")), says("Two"), says("Three")]);
  await runRows(world, model, ["First"]);
  await runRows(world, model, ["Second", "-c"]);
  await runRows(world, model, ["Third", "-c", "--brief-add", "Be brief."]);
  assert.deepEqual(model.requests.map(({ text }) => text.includes("\"signature\"")), [false, true, false]);
});

test("a journal replays as the rows that were shown, and the prompt", async () => {
  await using world = tempWorld({ "a.txt": "one\n" });
  await using model = await scriptedModel(WORK);
  const { rows, outcome } = await runRows(world, model, ["Change it", "--mode", "flow"]);

  const replayed = JSON.parse(JSON.stringify(replay(readRecords(journalsOf(world)[0]), outcome.session_id)));

  const lasting = (all) =>
    all.filter(({ type }) => !["input", "tool_update"].includes(type)).map((row) => ({ ...row, seq: 0 }));
  assert.deepEqual(lasting(replayed), lasting(rows));
  assert.deepEqual(replayed.filter((row) => row.type === "input").map((row) => row.text), ["Change it"]);
  assert.match(replayed.findLast((row) => row.type === "tool_result").details.diff, /^-one\n\+two$/m);
});

test("S1: after SIGKILL in a call, -c answers it as interrupted, runs it no more, and keeps the mode", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    calls("Bash", { command: "echo ran >> count; kill -KILL $(cat pid)" }),
    says("Carrying on"),
  ]);
  const { child, exited } = startRows(world, model, ["Go", "--sovereign"]);
  world.write("pid", String(child.pid));
  assert.equal((await exited).signal, "SIGKILL");

  const { code, rows } = await runRows(world, model, ["Go on", "-c"]);

  assert.deepEqual([code, rows[0].mode, world.read("count")], [0, "sovereign", "ran\n"]);
  assert.match(model.lastToolResult(), /interrupted/);
  assert.deepEqual(promptsIn(model.requests[1]), ["Go", "Go on"]);
});

test("a run that ended in good order does not pass Sovereign on", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("One"), says("Two")]);
  await runRows(world, model, ["Go", "--sovereign"]);
  assert.equal((await runRows(world, model, ["Go on", "-c"])).rows[0].mode, "default");
});

test("S2: torn and foreign lines are skipped with a notice, and later turns are whole", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("One"), says("Two"), says("Three")]);
  await runRows(world, model, ["First"]);
  appendFileSync(journalsOf(world)[0], "null\n{\"type\":\"reply\",\"at\":\"x\"}\n{\"type\":\"input\",\"id\":\"half");

  const second = await runRows(world, model, ["Second", "-c"]);
  await runRows(world, model, ["Third", "-c"]);

  assert.match(second.ofType("notice")[0].text, /Skipped 3 damaged/);
  assert.deepEqual(promptsIn(model.requests[2]), ["First", "Second", "Third"]);
});

test("whichever line of a journal is lost, the next request is valid", async () => {
  let script = [...WORK];
  await using world = tempWorld({ "a.txt": "one\n" });
  await using model = await scriptedModel(() => script.shift() ?? says("Fine"));
  await runRows(world, model, ["Change it", "--mode", "flow"]);
  const [file] = journalsOf(world);
  const lines = readFileSync(file, "utf8").trimEnd().split("\n");
  script = [];

  for (const lost of lines.keys()) {
    writeFileSync(file, `${lines.with(lost, lines[lost].slice(0, 20)).join("\n")}\n`);
    assert.equal((await runRows(world, model, ["Go on", "-c"])).code, 0, lines[lost]);
  }
});

test("S5: folders whose names collapse alike keep their own sessions", async () => {
  const folders = ["a-b", "a/b", "東京", "大阪"];
  await using world = tempWorld();
  await using model = await scriptedModel(() => says("Noted"));
  for (const folder of folders) mkdirSync(world.path(folder), { recursive: true });
  for (const folder of folders) await runRows(world, model, [folder], { cwd: world.path(folder) });
  for (const folder of folders) await runRows(world, model, ["Again", "-c"], { cwd: world.path(folder) });
  assert.deepEqual(model.requests.slice(4).map(promptsIn), folders.map((folder) => [folder, "Again"]));
});

test("-r finds a session by id or title, and it keeps its own model", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(() => says("Noted"));
  const first = await runRows(world, model, ["First", "--title", "Ports", "--model", "claude-opus-5-5"]);
  await runRows(world, model, ["Other"]);
  const id = first.outcome.session_id;

  const byTitle = await runRows(world, model, ["Second", "-r", "Ports"]);
  const byId = await runRows(world, model, ["Third", "-r", id]);
  const unknown = await runRows(world, model, ["Fourth", "-r", "../Ports"]);

  assert.deepEqual([byTitle.rows[0].resume_of, byId.rows[0].model, byId.outcome.turn], [id, "claude-opus-5-5", 3]);
  assert.deepEqual(promptsIn(model.requests.at(-1)), ["First", "Second", "Third"]);
  assert.deepEqual([unknown.code, unknown.stdout], [1, ""]);
  assert.match(unknown.stderr, /no such session/);
});

test("a model that a gateway rejects saves no session, and -c then starts on the default model", async () => {
  await using world = tempWorld();
  const rejections = [fails(404, { message: "model: nope" }), fails(400, { message: "Invalid model name passed in" })];
  await using model = await scriptedModel([...rejections, says("Hello"), rejections[0], says("Hello again")]);
  for (const _ of rejections) {
    const { code } = await runRows(world, model, ["Hi", "--model", "nope"]);
    assert.deepEqual([code, journalsOf(world)], [1, []]);
  }
  const { code, rows, stderr } = await runRows(world, model, ["Hi", "-c"]);
  assert.deepEqual([code, rows[0].model], [0, model.id]);
  assert.match(stderr, /^Starting a new session, since none is saved/);

  // A session that holds work is kept, and does not inherit the id.
  assert.equal((await runRows(world, model, ["Hi", "-c", "--model", "nope"])).code, 1);
  const [resumed] = (await runRows(world, model, ["Hi", "-c"])).rows;
  assert.deepEqual([resumed.session_id, resumed.model], [rows[0].session_id, model.id]);
});

test("a second process cannot open a live session", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([stalls()]);
  const { child } = startRows(world, model, ["Hold"]);
  await model.received(1);
  const { code, stderr } = await runRows(world, model, ["Me too", "-c"]);
  assert.equal(code, 1);
  assert.match(stderr, new RegExp(`process ${child.pid} is using it`));
});

test("--ephemeral saves nothing, even when it continues a saved session", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(() => says("Noted"));
  await runRows(world, model, ["Gone", "--ephemeral"]);
  assert.equal(existsSync(world.configHome), false);

  await runRows(world, model, ["Kept"]);
  const saved = readFileSync(journalsOf(world)[0], "utf8");
  await runRows(world, model, ["Aside", "-c", "--ephemeral"]);
  assert.deepEqual(promptsIn(model.requests[2]), ["Kept", "Aside"]);
  assert.equal(readFileSync(journalsOf(world)[0], "utf8"), saved);
});
