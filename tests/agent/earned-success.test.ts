import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, replies, says, scriptedModel, thinks } from "../../lib/testing/scripted-model.ts";
import { openHost } from "../support/host.ts";
import { runRows } from "../support/run.ts";
import { jsonLines, tempWorld } from "../support/world.ts";

const FLOW = ["Go", "--mode", "flow"];
const lastNews = (model, number = -1) => model.requests.at(number).messages.at(-1).text;
const write = (content) => calls("Bash", { command: `echo ${content} > state` });

test("an empty reply is asked for again, and then fails the run", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    replies(),
    says("Here"),
    thinks("Hm"),
    says("<think>Hm</think>"),
    says(" "),
  ]);
  assert.equal((await runRows(world, model, FLOW)).outcome.answer, "Here");
  const { code, outcome } = await runRows(world, model, FLOW);
  assert.deepEqual([code, outcome.status], [1, "failed"]);
  assert.match(outcome.error.message, /3 empty replies/);
});

test("an unattended turn hears once what is unfinished", async () => {
  await using world = tempWorld({ "a.txt": "one" });
  await using model = await scriptedModel([
    calls("TodoWrite", {
      todos: [{ content: "Test it", status: "pending" }, { content: "Read", status: "completed" }],
    }),
    calls("Edit", { file_path: "a.txt", old_string: "two", new_string: "three" }),
    calls("Bash", { command: "sleep 600", run_in_background: true }),
    says("I'll wait for the build's report"),
    says("Not all done"),
  ]);
  const { outcome } = await runRows(world, model, FLOW);
  assert.equal(outcome.answer, "Not all done");
  assert.match(
    lastNews(model),
    /\n- Open todo: Test it\n- Your last edit of a.txt failed.*\n- shell-\w+ \(sleep 600\) is still running.*\nFinish it/,
  );
});

test("a turn with nothing open costs no extra call, whatever an earlier one left", async () => {
  await using world = tempWorld({ "a.txt": "one" });
  const edit = (old_string) => calls("Edit", { file_path: "a.txt", old_string, new_string: "three" });
  const todo = calls("TodoWrite", { todos: [{ content: "Later", status: "pending" }] });
  await using model = await scriptedModel([todo, says("A"), says("B"), edit("two"), edit("one"), says("C")]);
  await runRows(world, model, FLOW);
  assert.equal((await runRows(world, model, [...FLOW, "-c"])).outcome.steps, 3);
});

test("--until sends a failure back until the command succeeds", async () => {
  await using world = tempWorld({ "sub/keep": "" });
  await using model = await scriptedModel([
    write("bad"),
    says("Done"),
    write("good"),
    calls("Bash", { command: "cd sub" }),
    says("Now done"),
  ]);
  const { code, outcome, ofType } = await runRows(world, model, [...FLOW, "--until", "cat state; grep -q good state"]);
  assert.deepEqual(
    [code, outcome.answer, ofType("command_output").map((row) => row.exit_code)],
    [0, "Now done", [1, 0]],
  );
  assert.match(lastNews(model, 2), /try 1 of 5[^]*<shell-output>\nbad\n\[Exit code 1\]/);
});

test("--until fails the run with the last output, with a schema and without Bash too", async () => {
  await using world = tempWorld();
  const answer = calls("StructuredOutput", { value: 1 });
  await using model = await scriptedModel([answer, answer]);
  const flags = [
    "--toolset",
    "Read",
    "--schema",
    "{\"type\":\"integer\"}",
    "--until",
    "echo 3 failed; exit 7",
    "--until-tries",
    "2",
  ];
  const { code, outcome } = await runRows(world, model, ["Go", ...flags]);
  assert.deepEqual([code, outcome.status], [1, "failed"]);
  assert.match(outcome.error.message, /still fails after 2 tries[^]*3 failed\n\[Exit code 7\]/);
  assert.equal((await world.mercury(["run", "Go", "--until-tries", "2"])).code, 2);
});

test("/until holds until it is turned off", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    says("One"),
    calls("Bash", { command: "touch ok" }),
    says("Two"),
    says("Three"),
  ]);
  const host = await openHost(world, model, { flags: ["--mode", "flow"] });
  for (const prompt of ["/until rm ok", "Go", "/until off", "Again"]) await host.prompt(prompt);
  await host.close();
  assert.deepEqual([1, 3].map((index) => host.rows("outcome")[index].answer), ["Two", "Three"]);
});

test("a turn.answer hook that always blocks fails the turn, by name", async () => {
  await using world = tempWorld();
  world.settings({
    events: { hooks: { "turn.answer": [{ name: "strict", run: "echo No >&2; exit 2" }, { run: "true" }] } },
  });
  await using model = await scriptedModel(Array(6).fill(says("Done")));
  const { outcome } = await runRows(world, model, FLOW);
  assert.deepEqual([outcome.status, outcome.error.class], ["failed", "hook"]);
  assert.match(outcome.error.message, /^The turn.answer hook "strict" still blocks after 5 rounds: No/);
});

test("repeats draw a nudge that names the way out", async () => {
  await using world = tempWorld({ a: "a" });
  const [same, failing, read] = [
    calls("Bash", { command: "echo same" }),
    calls("Bash", { command: "test -e up" }),
    calls("Read", { file_path: "a" }),
  ];
  await using model = await scriptedModel([same, same, failing, failing, read, same, read, same, says("Done")]);
  await runRows(world, model, FLOW);
  assert.match(lastNews(model, 2), /same Bash call 2 times in a row, with the same result/);
  assert.match(lastNews(model, 4), /failed 2 times[^]*waiting for a server/);
  assert.match(lastNews(model), /going round in circles/);
});

test("a refusal names the next move where there is one", async () => {
  await using world = tempWorld();
  const questions = [{ question: "Which?", options: [{ label: "A" }, { label: "B" }] }];
  await using model = await scriptedModel([
    calls("Bash", { command: "echo a > \"$(cat name)\"" }),
    calls("AskUserQuestion", { questions }),
    calls("Bash", { command: "git push" }),
    says("Done"),
  ]);
  const { outcome } = await runRows(world, model, FLOW);
  const advice = model.toolResults().map((text) =>
    /Spell out the path|Choose what seems best|Do not work around it/.exec(text)?.[0]
  );
  assert.deepEqual(
    [advice, outcome.status],
    [["Spell out the path", "Choose what seems best", "Do not work around it"], "blocked"],
  );
});

test("piped input that stays open is reported to the user and the model", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Done")]);
  const { child, exited } = world.start(["run", "Sum this up", "--format", "rows"], { env: model.env });
  child.stdin.write("the start\n");
  const { stdout, stderr } = await exited;
  assert.equal(jsonLines(stdout)[0].type, "session");
  assert.match(stderr, /Standard input was still open/);
  assert.match(JSON.stringify(model.requests[0].messages), /may be missing or incomplete[^]*the start/);
});
