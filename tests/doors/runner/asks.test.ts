import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { askClock } from "../../../lib/agent/asks.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { HELLO, openHost } from "../../support/host.ts";
import { tempWorld } from "../../support/world.ts";

const touch = (name) => calls("Bash", { command: `touch ${name}` });
const QUESTION = calls("AskUserQuestion", {
  questions: [{ question: "Which port?", options: [{ label: "80" }, { label: "443" }] }],
});
const AT_ONCE = { MERCURY_PERMISSION_ASK_EXPIRY_MINUTES: "0.0001" };
const cancels = (host) => host.notified("$/cancel_request").map(({ params }) => params);

/** Opens a session and sends it one prompt. */
async function working(world, model, options) {
  const host = await openHost(world, model, options);
  await host.prompt("Go");
  return host;
}

test("the host allows, changes, denies and stops calls", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(["a", "b", "c", "d"].map(touch));
  const host = await working(world, model);
  const { id, params } = await host.permissionRequest();
  assert.deepEqual(
    [id, params.kind, params.tool_name, params.input, params.cwd],
    [1, "tool", "Bash", { command: "touch a" }, world.project],
  );
  const answers = [
    { outcome: "allow" },
    { outcome: "allow", input: { command: "touch other" } },
    { outcome: "deny", message: "not that one" },
    { outcome: "deny", stop: true },
  ];
  for (const [index, answer] of answers.entries()) host.answer(await host.permissionRequest(index + 1), answer);
  const { status, denials } = await host.outcome();
  assert.deepEqual([status, denials.length], ["interrupted", 2]);
  assert.deepEqual(["a", "b", "other", "c", "d"].filter((name) => existsSync(world.path(name))), ["a", "other"]);
  assert.match(model.lastToolResult(), /not that one/);
});

test("an answer carries a question's answers, or a change of mode", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([QUESTION, touch("a"), touch("b"), says("Done")]);
  const host = await working(world, model);
  const question = await host.permissionRequest();
  host.answer(question, { outcome: "allow", input: { ...question.params.input, answers: { "Which port?": "443" } } });
  const rules = [{ type: "setMode", mode: "flow", destination: "session" }];
  host.answer(await host.permissionRequest(2), { outcome: "allow", rules });
  assert.equal((await host.outcome()).status, "completed");
  assert.equal(model.toolResults()[0], "Q: Which port?\nA: 443");
  assert.deepEqual(host.rows("mode").map(({ mode }) => mode), ["flow"]);
});

test("an answer that is wrong approves nothing", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([touch("a"), touch("b"), says("Stuck")]);
  const host = await working(world, model);
  host.answer(await host.permissionRequest(), { outcome: "yes" });
  host.write({ id: (await host.permissionRequest(2)).id, error: { code: -32601, message: "No" } });
  assert.equal((await host.outcome()).status, "blocked");
  assert.deepEqual(host.rows("tool_result").map(({ status }) => status), ["refused", "refused"]);
  assert.deepEqual(host.rows("notice").map(({ code }) => code), ["bad_answer", "bad_answer"]);
});

test("a change of mode releases only the asks that it allows", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([calls("Bash", { command: "node -e 1" }), says("Done")]);
  const host = await working(world, model);
  await host.permissionRequest();
  assert.deepEqual(await host.ask("session/set_mode", { mode: "implement" }), { mode: "implement" });
  assert.deepEqual(cancels(host), []);
  await host.ask("session/set_mode", { mode: "flow" });
  assert.equal((await host.outcome()).status, "completed");
  assert.deepEqual(cancels(host), [{ request_id: 1, reason: "settled" }]);
  assert.deepEqual(host.rows("mode").map(({ mode }) => mode), ["implement", "flow"]);
  assert.equal(host.rows("tool_result")[0].status, "ok");
});

test("an ask expires on its clock, and a turn that ends on it is blocked", async () => {
  const silent = { capabilities: { ...HELLO.capabilities, holds_asks: false } };
  for (const options of [
    { flags: ["--mode", "flow"], env: AT_ONCE },
    { hello: silent, env: { MERCURY_STREAM_IDLE_TIMEOUT_MS: "700" } },
  ]) {
    await using world = tempWorld();
    await using model = await scriptedModel([QUESTION, says("I need to know")]);
    const host = await working(world, model, options);
    const { status, error } = await host.outcome();
    assert.deepEqual([status, cancels(host)], ["blocked", [{ request_id: 1, reason: "expired" }]]);
    assert.match(error.message, /Which port\?/);
  }
});

test("the clocks", () => {
  const minutes = (env, session = {}, isCrewmate = false) => {
    const clock = askClock(env, { attended: false, holdsAsks: true, ...session });
    return ["default", "flow", "sovereign"].map((mode) => clock(mode, isCrewmate) / 60_000 || "never");
  };
  const set = (value) => ({ MERCURY_PERMISSION_ASK_EXPIRY_MINUTES: value });
  assert.deepEqual(minutes({}), ["never", 10, 3]);
  assert.deepEqual(minutes({}, {}, true), [10, 10, 3]);
  assert.deepEqual(minutes(set("2")), ["never", 2, 2]);
  assert.deepEqual(minutes(set("0"), {}, true), ["never", "never", "never"]);
  assert.deepEqual(minutes({}, { holdsAsks: false }), [6, 6, 3]);
  assert.deepEqual(minutes(set("2"), { attended: true, holdsAsks: false }, true), ["never", "never", "never"]);
  assert.throws(() => minutes(set("soon")), /give a number of minutes/);
});

test("closing stdin leaves a waiting ask unanswered, and an interrupt withdraws one", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([touch("a"), touch("b"), says("Stuck")]);
  const host = await working(world, model);
  await host.permissionRequest();
  await host.ask("turn/interrupt");
  await host.prompt("Again");
  await host.permissionRequest(2);
  await host.close();
  assert.deepEqual(host.rows("outcome").map(({ status }) => status), ["interrupted", "blocked"]);
  assert.deepEqual(cancels(host).map(({ reason }) => reason), ["interrupted", "closed"]);
});

test("in an attended session an ask outlasts the clock, and is put again to a host that attaches", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([QUESTION, says("Which port, then?")]);
  const host = await working(world, model, { flags: ["--mode", "flow"], env: AT_ONCE, hello: { attended: true } });
  assert.deepEqual(host.opened.file_checkpoints, { capture: true, source: "seat" });
  const first = await host.permissionRequest();
  await new Promise((resolve) => setTimeout(resolve, 50));
  await host.ask("session/attach", { after_seq: 0 });
  const again = await host.permissionRequest(2);
  assert.deepEqual([again.params, cancels(host)], [first.params, [{ request_id: 1, reason: "replaced" }]]);
  host.answer(first, { outcome: "deny", stop: true });
  await host.close();
  assert.equal((await host.outcome()).status, "completed");
  assert.match(model.requests[0].messages[0].text, /The user is at the screen/);
});
