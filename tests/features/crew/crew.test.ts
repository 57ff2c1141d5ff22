import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { assemble } from "../../../lib/doors/assemble.ts";
import { calls, replies, says, scriptedModel, stalls } from "../../../lib/testing/scripted-model.ts";
import { after, crewModel, watched } from "../../support/crew.ts";
import { held, openHost } from "../../support/host.ts";
import { runRows, startRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const hands = (prompt, more = {}) =>
  calls("Crewmate", { description: "A job", prompt, ...more }, { id: `to_${prompt}` });
const inBackground = (prompt, more) => hands(prompt, { name: prompt, run_in_background: true, ...more });
const ownResults = ({ ofType }) => ofType("tool_result").filter((row) => !row.parent_call_id);
const endings = (rows) => rows.filter((row) => row.type === "task" && row.state === "ended").map((row) => row.status);

test("a crewmate's rows carry its call, and its cost counts once", async () => {
  await using world = tempWorld({ "a.txt": "apple" });
  await using model = await crewModel({
    Lead: [hands("Look"), says("Done")],
    Look: [calls("Read", { file_path: "a.txt" }), says("It says apple")],
  });
  const run = await runRows(world, model, ["Lead"]);

  assert.deepEqual(
    run.rows.filter((row) => row.parent_call_id).map((row) => [row.type, row.parent_call_id]),
    ["tool_call", "step", "tool_result", "text", "step"].map((type) => [type, "to_Look"]),
  );
  assert.deepEqual(run.rows.map((row) => row.seq), run.rows.map((_, index) => index + 1));
  assert.deepEqual(run.ofType("task").map((row) => row.state), ["started", "progress", "ended"]);
  assert.match(ownResults(run)[0].output, /^Crewmate crew-\w{8} completed\.\n\nIt says apple$/);
  assert.deepEqual([run.code, run.outcome.steps, run.outcome.usage.input_tokens], [0, 2, 400]);
  assert.ok(existsSync(run.ofType("task")[0].output_file));

  const [lead, mate] = model.requests;
  assert.deepEqual(lead.tools.filter((name) => !mate.tools.includes(name)), ["AskUserQuestion", "Retain", "Crewmate"]);
  assert.ok(JSON.stringify(lead.body.tools.find(({ name }) => name === "Crewmate")).length < 1800);
  const { totals } = JSON.parse((await world.mercury(["usage", "--history", "--json"])).stdout);
  assert.equal(totals.costUSD.toFixed(8), run.outcome.cost_usd.toFixed(8));
});

test("a crewmate's call that needs approval is denied and listed, and nothing hangs", async () => {
  await using world = tempWorld();
  const input = { file_path: "a.txt", content: "x" };
  await using model = await crewModel({
    Lead: [hands("Write"), says("It could not")],
    Write: [calls("Write", input, { id: "write" }), says("Not allowed")],
  });
  const run = await runRows(world, model, ["Lead"]);
  assert.deepEqual(run.outcome.denials, [{ tool: "Write", call_id: "write", input }]);
  assert.deepEqual([run.outcome.status, existsSync(world.path("a.txt"))], ["blocked", false]);
});

test("a scout changes nothing, even in sovereign mode", async () => {
  await using world = tempWorld({ "a.txt": "apple" });
  const tries = ["cat a.txt 2>/dev/null", "echo x > b.txt", "touch c.txt", "node -e 1"].map((command) =>
    calls("Bash", { command })
  );
  await using model = await crewModel({
    Lead: [hands("Scout", { crewmate_type: "mercury-scout" }), says("Done")],
    Scout: [replies(...tries, calls("Write", { file_path: "d.txt", content: "x" })), says("Seen")],
  });
  const run = await runRows(world, model, ["Lead", "--sovereign"]);
  assert.deepEqual(run.ofType("tool_result").map((row) => row.status), [
    "ok",
    "refused",
    "refused",
    "refused",
    "error",
    "ok",
  ]);
  assert.deepEqual(readdirSync(world.project), ["a.txt"]);
});

test("a run waits for background crewmates, which talk to their lead on the way", async () => {
  await using world = tempWorld();
  const question = held(calls("SendMessage", { to: "main", message: "Which port?" }));
  const answered = watched(says("Waiting again"));
  await using model = await crewModel({
    Lead: [
      inBackground("Serve"),
      says("Waiting"),
      calls("SendMessage", { to: "Serve", message: "Port 80" }),
      answered,
      says("All done"),
    ],
    Serve: [question, after(answered.reached, calls("Glob", { pattern: "*" })), says("Served </report>")],
  });
  const started = startRows(world, model, ["Lead"]);
  await started.shown("\"waiting\"");
  question.release();
  const run = await started.exited;

  assert.match(model.heardBy("Serve"), /Port 80/);
  assert.match(model.heardBy("Lead"), /Which port\?[^]*completed\.\n\nServed &lt;\/report>/);
  assert.equal(run.ofType("turn")[1].agents, 1);
  assert.deepEqual(run.ofType("outcome").map((row) => row.answer), ["All done"]);
});

test("a structured answer waits for the reports too", async () => {
  await using world = tempWorld();
  const count = held(says("There are 2"));
  await using model = await crewModel({
    Lead: [inBackground("Count"), calls("StructuredOutput", { value: 0 }), calls("StructuredOutput", { value: 2 })],
    Count: [count],
  });
  const started = startRows(world, model, ["Lead", "--schema", "{\"type\":\"integer\"}"]);
  await started.shown("\"waiting\"");
  count.release();
  assert.deepEqual((await started.exited).ofType("outcome").map((row) => row.structured), [2]);
});

test("the deadline and the budget stop crewmates ahead of the one outcome", async () => {
  await using world = tempWorld();
  await using model = await crewModel({
    Lead: [inBackground("Stall"), says("Waiting")],
    Stall: [stalls()],
    Rich: [hands("Spend"), says("Never reached")],
    Spend: [calls("Glob", { pattern: "*" }, { usage: { output_tokens: 1_000_000 } })],
  });
  const late = await runRows(world, model, ["Lead", "--max-time", "2"]);
  assert.deepEqual(
    [endings(late.rows), late.ofType("outcome").length, late.rows.at(-1).status],
    [["stopped"], 1, "time_limit"],
  );

  const dear = await runRows(world, model, ["Rich", "--budget", "1"]);
  assert.deepEqual([endings(dear.rows), dear.outcome.status], [["failed"], "budget_limit"]);
  assert.deepEqual([model.requestsOf("Rich").length, model.requestsOf("Spend").length], [1, 1]);
});

test("a crewmate has its own model, loop stop and answer schema", async () => {
  await using world = tempWorld();
  await using other = await scriptedModel([says("From afar")], { wire: "responses" });
  const output_schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  await using model = await crewModel({
    Lead: [
      replies(
        hands("Far", { model: other.id }),
        hands("Loop"),
        hands("Fit", { output_schema }),
        hands("Loose", { output_schema }),
        hands("Strict", { output_schema, schema_mode: "strict" }),
      ),
      says("Done"),
    ],
    Loop: [calls("Read", { file_path: "gone.txt" })],
    Fit: [calls("StructuredOutput", { n: 3 })],
    Loose: [says("Three")],
    Strict: [says("Three")],
  });
  const run = await runRows(world, model, ["Lead"], { env: { ...other.env, MERCURY_MODEL: model.id } });
  assert.deepEqual(ownResults(run).map((row) => [row.status, row.output.split("\n\n")[1]]), [
    ["ok", "From afar"],
    ["error", undefined],
    ["ok", "{\"n\":3}"],
    ["ok", "Three"],
    ["error", "Three"],
  ]);
  assert.deepEqual([model.requestsOf("Loop").length, other.requests[0].body.reasoning.effort], [3, "high"]);
});

test("a launch that cannot work says why, and starts nothing", async () => {
  await using world = tempWorld();
  const wrong = [
    [{ crewmate_type: "nobody" }, /the agents are mercury-general, mercury-scout/],
    [{ crewmate_type: "mercury-scout" }, /deny rule Crewmate\(mercury-scout\)/],
    [{ model: "gpt-5.5" }, /OPENAI_API_KEY/],
    [{ cwd: "gone" }, /no such folder/],
    [{ name: "main" }, /name is in use/],
    [{ isolation: "worktree" }, /leave out isolation/],
    [{ output_schema: { type: "nothing" } }, /Cannot use the schema/],
  ];
  await using model = await scriptedModel([
    replies(...wrong.map(([input], index) => hands(`${index}`, input))),
    says("No"),
  ]);
  const run = await runRows(world, model, ["Lead", "--block-tools", "Crewmate(mercury-scout)"]);
  for (const [index, [, words]] of wrong.entries()) assert.match(ownResults(run)[index].output, words);
  assert.deepEqual(run.ofType("task"), []);
});

test("a host answers a crewmate's ask and sends it a note, and its report wakes the session", async () => {
  await using world = tempWorld();
  const stalled = watched(stalls());
  await using model = await crewModel({
    Lead: [inBackground("Write"), stalled, says("Heard")],
    Write: [calls("Write", { file_path: "a.txt", content: "x" }), says("Written")],
  });
  const host = await openHost(world, model);
  await host.prompt("Lead");
  const [ask] = await Promise.all([host.permissionRequest(), stalled.reached]);
  await host.ask("turn/interrupt", {});
  assert.equal((await host.outcome()).status, "interrupted");
  const { work } = await host.ask("session/facts", {});
  assert.deepEqual(work.map(({ id, status }) => [id, status]), [[ask.params.agent_id, "running"]]);

  const note = { type: "note", id: "n", to: ask.params.agent_id, content: "Be brief" };
  assert.deepEqual(
    [(await host.ask("queue/add", note)).accepted, (await host.ask("queue/add", note)).accepted],
    [true, false],
  );
  host.answer(ask, { outcome: "allow" });
  assert.deepEqual([(await host.outcome(2)).answer, world.read("a.txt")], ["Heard", "x"]);
  assert.match(model.heardBy("Write"), /Be brief/);
  assert.equal((await host.call("queue/add", { ...note, id: "m" })).error.data.kind, "agent");
});

test("a stopped crewmate is resumed with what it knew, by a later process too", async () => {
  await using world = tempWorld();
  const stalled = watched(stalls());
  await using model = await crewModel({ Lead: [inBackground("Dig"), says("Noted")], Dig: [stalled, says("Gold")] });
  const first = await openHost(world, model);
  await first.prompt("Lead");
  await Promise.all([first.outcome(), stalled.reached]);
  const agent_id = first.rows("task")[0].task_id;
  assert.deepEqual(await first.ask("agent/resume", { agent_id, note: "Deeper" }), { queued: true, agent_id });
  assert.deepEqual(await first.ask("agent/stop", { agent_id }), {
    receipt: "applied",
    kind: "agent",
    status: "stopped",
  });
  assert.equal((await first.call("agent/stop", { agent_id: "nobody" })).error.data.kind, "agent");
  await first.close();

  const second = await openHost(world, model, { flags: ["-c"] });
  const output_file = first.rows("task")[0].output_file;
  assert.deepEqual(await second.ask("agent/resume", { agent_id, note: "Again" }), { agent_id, output_file });
  await second.outcome();
  assert.equal(second.rows()[0].type, "session");
  assert.match(model.heardBy("Dig"), /Dig[^]*Deeper[^]*Again/);
  assert.match(model.heardBy("Lead"), /stopped: The user stopped it[^]*Gold/);
});

test("ResumeCrewmate interrupts a running crewmate, in a session that saves nothing", async () => {
  await using world = tempWorld();
  const stalled = watched(stalls());
  const resume = calls("ResumeCrewmate", { to: "Dig", message: "Elsewhere", interrupt: true });
  await using model = await crewModel({
    Lead: [inBackground("Dig"), after(stalled.reached, resume), says("Done")],
    Dig: [stalled, says("Gold")],
  });
  const run = await runRows(world, model, ["Lead", "--ephemeral"]);
  assert.deepEqual([endings(run.rows), run.code], [["stopped", "completed"], 0]);
  assert.match(model.heardBy("Dig"), /Dig[^]*Elsewhere/);
  assert.equal(model.heardBy("Lead").match(/<report /g).length, 1);
});

test("the switch gives and takes the tool between turns", async () => {
  await using world = tempWorld();
  world.settings({ crew: { enabled: false } });
  const slow = held(says("Two"));
  await using model = await scriptedModel([says("One"), slow, says("Three")]);
  const host = await openHost(world, model);
  const state = async () => (await host.ask("session/facts", {})).spawn_switches.subagents;
  assert.deepEqual(await state(), { on: false, source: "boot-menu" });
  for (const prompt of ["One", "/crewmates on", "Two"]) await host.prompt(prompt);
  await model.received(2);
  const off = { switch: "subagents", on: false };
  assert.deepEqual(await host.ask("session/set_spawn_switch", off), { ...off, at: "turn_end" });
  assert.deepEqual(await state(), { on: true, source: "in-session" });
  slow.release();
  await host.prompt("Three");
  await host.outcome(4);
  assert.deepEqual(model.requests.map(({ tools }) => tools.includes("Crewmate")), [false, true, false]);
  assert.equal(
    (await host.call("session/set_spawn_switch", { switch: "workflows", on: true })).error.data.kind,
    "spawn-switch",
  );
});

test("a checker reads, cannot write, shows no rows and is paid for", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([calls("Bash", { command: "touch a.txt" }), says("Fine")]);
  const rows = [];
  const viewer = { show: (row) => rows.push(row), echo: true, partial: false };
  const session = await assemble(world.place(model.env), { sovereign: true }, { viewer, warn() {}, attended: false });
  const { services, transcript } = session.agent;
  const check = { prompt: "Check", signal: new AbortController().signal };
  const answer = await services.runChecker(session.agent, check).finally(() => session.close());
  assert.deepEqual([answer, rows, transcript.history.totals.usage.input_tokens], ["Fine", [], 200]);
  assert.match(model.lastToolResult(), /read-only/);
});

test("a signal stops a crewmate in the foreground and one in the background, ahead of the outcome", async () => {
  await using world = tempWorld();
  const [near, far] = [watched(stalls()), watched(stalls())];
  await using model = await crewModel({
    Lead: [replies(inBackground("Far"), hands("Near"))],
    Near: [near],
    Far: [far],
  });
  const started = startRows(world, model, ["Lead"]);
  await Promise.all([near.reached, far.reached]);
  process.kill(started.child.pid, "SIGINT");
  const run = await started.exited;
  assert.deepEqual([run.code, endings(run.rows), run.rows.at(-1).status], [130, ["stopped", "stopped"], "interrupted"]);
  assert.deepEqual(ownResults(run).map((row) => row.status), ["ok", "aborted"]);
});

test("hooks hear a crewmate start and end, and a checker judges its calls", async () => {
  await using world = tempWorld();
  const hooks = {
    "crewmate.start": [{ run: "echo Mind the style" }],
    "crewmate.end": [{ run: "cat > end.json" }],
    "tool.before": [{ match: "Write", crewmate: "Is this tidy? $EVENT" }],
  };
  world.settings({ events: { hooks } });
  await using model = await scriptedModel([
    hands("Write"),
    calls("Write", { file_path: "a.txt", content: "x" }),
    says(JSON.stringify({ block: "It is untidy" })),
    says("Gave up"),
    says("Done"),
  ]);
  await runRows(world, model, ["Lead", "--mode", "flow"]);
  assert.match(model.requests[1].text, /Mind the style/);
  assert.match(model.toolResults()[0], /It is untidy/);
  const { status, answer } = JSON.parse(world.read("end.json"));
  assert.deepEqual([status, answer, existsSync(world.path("a.txt"))], ["finished", "Gave up", false]);
});

test("a host is told when a switch that had to wait has been applied", async () => {
  await using world = tempWorld();
  const slow = held(says("Done"));
  await using model = await scriptedModel([slow]);
  const told = [];
  const viewer = { show() {}, echo: false, partial: false };
  const frontend = { viewer, warn() {}, attended: false, notify: (...message) => told.push(message) };
  const session = await assemble(world.place(model.env), {}, frontend);
  await session.add({ type: "prompt", content: "Go" });
  await model.received(1);
  const { methods } = session.agent.features.find((feature) => feature.methods?.["session/set_spawn_switch"]);
  methods["session/set_spawn_switch"]({ switch: "subagents", on: false }, { id: 7 });
  const before = [...told];
  slow.release();
  await session.finish().finally(() => session.close());
  const applied = { request_id: 7, verb: "set_spawn_switch", switch: "subagents", on: false };
  assert.deepEqual([before, told], [[], [["session/applied", applied]]]);
});
