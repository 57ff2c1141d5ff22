import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import * as v from "valibot";
import { FactsSchema } from "../../../lib/protocol/facts.ts";
import { calls, says, scriptedModel, stalls } from "../../../lib/testing/scripted-model.ts";
import { held, HELLO, openHost } from "../../support/host.ts";
import { promptsIn } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const typesOf = (rows) => rows.map(({ type }) => type);

test("a turn arrives as row notifications, with deltas for a host that wants them", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says(["Hel", "lo"])]);
  const host = await openHost(world, model, { hello: { capabilities: { ...HELLO.capabilities, partial_rows: true } } });
  assert.deepEqual(await host.prompt("Hi", { id: "a" }), { accepted: true });
  await host.outcome();
  const types = ["session", "turn", "input", "block_start", "text_delta", "text_delta", "text", "step", "outcome"];
  assert.deepEqual(typesOf(host.rows()).filter((type) => type !== "wait"), types);
  assert.deepEqual(await host.prompt("Hi", { id: "a" }), { accepted: false, reason: "duplicate" });
});

test("now joins the running turn, next goes ahead of later, and a waiting input can be withdrawn", async () => {
  const first = held(calls("Glob", { pattern: "*" }));
  await using world = tempWorld();
  await using model = await scriptedModel([first, says("1"), says("2"), says("3")]);
  const host = await openHost(world, model);
  await host.prompt("Start", { id: "start" });
  await model.received(1);
  await host.prompt("Later", { id: "later", priority: "later" });
  await host.prompt("Next", { id: "next" });
  await host.prompt("Oops", { id: "oops" });
  await host.ask("queue/add", { type: "shell", id: "shell", command: "true", priority: "now" });
  await host.prompt("Now", { id: "now", priority: "now" });
  const withdraw = (id) => host.ask("queue/withdraw", { id });
  assert.deepEqual(await withdraw("oops"), { withdrawn: true, text: "Oops" });
  assert.deepEqual(await withdraw("oops"), { withdrawn: false, reason: "unknown" });
  assert.deepEqual(await withdraw("start"), { withdrawn: false, reason: "taken" });
  assert.deepEqual((await host.ask("session/facts")).queue, [
    { uuid: "shell", value: "true", mode: "bash", priority: "now" },
    { uuid: "now", value: "Now", mode: "prompt", priority: "now" },
    { uuid: "next", value: "Next", mode: "prompt", priority: "next" },
    { uuid: "later", value: "Later", mode: "prompt", priority: "later" },
  ]);
  first.release();
  await host.outcome(4);
  assert.deepEqual(host.rows("input").map(({ turn, id }) => `${turn} ${id}`), [
    "1 start",
    "1 now",
    "2 shell",
    "3 next",
    "4 later",
  ]);
  assert.deepEqual(promptsIn(model.requests[1]), ["Start", "Now"]);
});

test("a prompt's schema overrides the session's for its turn", async () => {
  const answers = ["a", 1, "b"];
  await using world = tempWorld();
  await using model = await scriptedModel(answers.map((value) => calls("StructuredOutput", { value })));
  const host = await openHost(world, model, { hello: { schema: { type: "string" } } });
  await Promise.all([host.prompt("A"), host.prompt("B", { schema: { type: "integer" } }), host.prompt("C")]);
  await host.outcome(3);
  assert.deepEqual(host.rows("outcome").map(({ structured }) => structured), answers);
});

test("an interrupt ends the turn that it names, and the queue goes on", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([stalls(), says("Next")]);
  const host = await openHost(world, model);
  assert.deepEqual(await host.ask("turn/interrupt"), { interrupted: false });
  await Promise.all([host.prompt("A"), host.prompt("B"), model.received(1)]);
  assert.deepEqual(await host.ask("turn/interrupt", { turn_id: "another" }), { interrupted: false });
  assert.deepEqual(await host.ask("turn/interrupt"), { interrupted: true });
  await host.outcome(2);
  assert.deepEqual(host.rows("outcome").map(({ status }) => status), ["interrupted", "completed"]);
});

test("a hard interrupt ends background jobs too", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  const host = await openHost(world, model);
  const shell = (command) => host.ask("queue/add", { type: "shell", command });
  const probe = "ps -o stat= -p $(cat pid) | grep -q '^[RS]' && echo alive || echo gone";
  await Promise.all([shell("sleep 600 & echo $! > pid"), shell(probe)]);
  assert.equal((await host.outcome(2)).answer, "alive");
  await host.ask("turn/interrupt", { hard: true });
  await shell(probe);
  assert.equal((await host.outcome(3)).answer, "gone");
});

test("model and effort change now when idle, at the end of a running turn otherwise, and survive a resume", async () => {
  const first = held(calls("Glob", { pattern: "*" }));
  await using world = tempWorld();
  await using model = await scriptedModel([first, says("One")]);
  await using other = await scriptedModel([says("Two")], { wire: "responses" });
  const host = await openHost(world, model, { env: { ...other.env, ...model.env } });
  assert.deepEqual(await host.ask("session/set_effort", { effort: "low" }), { effort: "low", at: "now" });
  await Promise.all([host.prompt("A"), host.prompt("B"), model.received(1)]);
  assert.deepEqual(await host.ask("session/set_model", { model: other.id }), { model: other.id, at: "turn_end" });
  assert.deepEqual(await host.ask("session/set_effort", { effort: "high" }), { effort: "high", at: "turn_end" });
  assert.deepEqual(host.notified("session/applied"), []);
  first.release();
  await host.outcome(2);
  assert.deepEqual(host.notified("session/applied").map(({ params }) => params), [
    { request_id: 5, verb: "set_model", model: other.id },
    { request_id: 6, verb: "set_effort", effort: "high" },
  ]);
  assert.deepEqual([model, other].map(({ requests }) => requests.at(-1).tools.includes("ApplyPatch")), [false, true]);
  assert.equal(other.requests[0].body.reasoning.effort, "high");
  await host.ask("session/set_mode", { mode: "implement" });
  await host.close();

  const resumed = await openHost(world, model, { flags: ["-c"], env: { ...other.env, ...model.env } });
  const facts = await resumed.ask("session/facts");
  assert.deepEqual([facts.model.effective, facts.effort_sent, facts.permission_mode], [other.id, "high", "implement"]);
  assert.deepEqual(await resumed.ask("session/set_model"), { model: model.id, at: "now" });
});

test("facts hold what a status line needs", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hi")]);
  const host = await openHost(world, model, { flags: ["--title", "Ports", "--mode", "flow", "--block-tools", "Grep"] });
  await host.prompt("Hi");
  const { cost_usd } = await host.outcome();
  const facts = await host.ask("session/facts");
  v.parse(FactsSchema, facts);
  const { title, available_modes, posture, rules, workspace, usage, commands } = facts;
  assert.deepEqual(
    { title, available_modes, posture, rules, workspace },
    {
      title: "Ports",
      available_modes: ["default", "implement", "apollo", "flow", "dontAsk"],
      posture: { mode: "flow", source: "flag" },
      rules: [{ behavior: "deny", rule: "Grep", source: "--block-tools" }],
      workspace: { cwd: world.project, original_cwd: world.project, project_root: world.project },
    },
  );
  assert.deepEqual(
    [usage.total_cost_usd, usage.total_input_tokens, usage.context],
    [cost_usd, 100, {
      used: 110,
      window: host.rows("session")[0].context_window,
    }],
  );
  assert.ok(commands.some(({ name, summary }) => name === "compact" && summary));
});

test("after credentials/changed, calls carry the new key", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("One"), says("Two")]);
  const store = (key) => world.write(`${world.configHome}/.credentials.json`, { anthropic: { kind: "key", key } });
  store("first-made-up");
  const host = await openHost(world, model, { env: { ANTHROPIC_API_KEY: "" } });
  await Promise.all([host.prompt("A"), host.outcome()]);
  store("second-made-up");
  host.write({ method: "credentials/changed" });
  await Promise.all([host.prompt("B"), host.outcome(2)]);
  assert.deepEqual(model.requests.map(({ headers }) => headers["x-api-key"]), ["first-made-up", "second-made-up"]);
});

test("file_checkpoints lets a host restore a file, undo that, and rewind the code", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([calls("Write", { file_path: "a.txt", content: "new" }), says("Done")]);
  const host = await openHost(world, model, { flags: ["--mode", "implement"], hello: { file_checkpoints: true } });
  await Promise.all([host.prompt("Write", { id: "a" }), host.outcome()]);
  const { capture, source, restorable } = (await host.ask("session/facts")).file_checkpoints;
  assert.deepEqual({ capture, source, restorable }, { capture: true, source: "initialize", restorable: ["a"] });
  const exists = async (method, params) => {
    assert.equal((await host.ask(method, { user_message_id: "a", ...params })).outcome, "applied");
    return existsSync(world.path("a.txt"));
  };
  assert.equal(await exists("session/file_restore", { action: "restore", file_path: "a.txt" }), false);
  assert.equal(await exists("session/file_restore", { action: "undo" }), true);
  assert.equal(await exists("session/rewind", { mode: "code" }), false);
});

test("a long replay comes whole and ahead of all that follows it, even as the runner ends", async () => {
  await using world = tempWorld();
  const answers = [..."abc"].map((letter) => letter.repeat(200_000));
  await using model = await scriptedModel([...answers, "Live"].map((answer) => says(answer)));
  const host = await openHost(world, model);
  for (const turn of [1, 2, 3]) await Promise.all([host.prompt("Go"), host.outcome(turn)]);
  const earlier = [...host.rows()];

  await Promise.all([host.ask("session/attach", { after_seq: 0 }), host.prompt("More"), host.close()]);
  const later = host.rows().slice(earlier.length);
  assert.deepEqual(later.slice(0, earlier.length), earlier);
  assert.deepEqual(later.map(({ seq }) => seq), later.map((_, index) => index + 1));
  assert.equal(host.rows("outcome").at(-1).answer, "Live");
});

test("attach replays what was missed, or the whole session: earlier processes included, rewound turns not", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("One"), says("Two"), says("Three")]);
  const first = await openHost(world, model);
  await Promise.all([first.prompt("A"), first.outcome(), first.close()]);
  const host = await openHost(world, model, { flags: ["-c"] });
  async function attach(after_seq) {
    const before = host.rows().length;
    const result = await host.ask("session/attach", { after_seq });
    return { ...result, rows: host.rows().slice(before) };
  }
  const texts = ({ rows }) => rows.flatMap((row) => row.text ?? []);

  assert.deepEqual(await attach(0), { seq: 6, whole: true, rows: first.rows() });
  await Promise.all([host.prompt("B", { id: "b" }), host.outcome(2)]);
  assert.deepEqual(host.rows().map(({ seq }) => seq), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
  const missed = host.rows().slice(10);
  assert.deepEqual(await attach(10), { seq: 12, whole: false, rows: missed });
  assert.deepEqual(texts(await attach(0)), ["A", "One", "B", "Two"]);

  assert.equal((await host.ask("session/rewind", { user_message_id: "b", mode: "code" })).refusal, "capture-off");
  await host.ask("session/rewind", { user_message_id: "b", mode: "conversation" });
  const afterRewind = await attach(12);
  assert.deepEqual([afterRewind.whole, texts(afterRewind)], [true, ["A", "One"]]);
  await host.ask("queue/add", { type: "outside-report", sender: "ci", content: "Green" });
  await host.prompt("C", { id: "c" });
  assert.deepEqual(promptsIn(await model.received(3)).join().match(/\b(A|B|C|Green)\b/g), ["A", "Green", "C"]);
  await host.until(() => host.rows("outcome").at(-1).answer === "Three");
  await host.ask("session/rewind", { user_message_id: "c", mode: "conversation" });
  const last = (await attach(0)).rows.slice(-3);
  assert.deepEqual(last.map(({ seq, type }) => `${seq} ${type}`), ["6 outcome", "7 session", "8 input"]);
});
