import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { openHost } from "../../support/host.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const SPEC = ".mercury/apollo/timer.md";
const review = (fields) => calls("ApolloReview", { summary: "A timer", blockers: [], specFiles: [SPEC], ...fields });
const BUILD = calls("Write", { file_path: "timer.js", content: "tick();" });
const openApollo = (world, model) => openHost(world, model, { flags: ["--mode", "apollo"], hello: { attended: true } });
const hasInstructions = ({ system }) => system.includes("# Apollo Mode");
const asked = (host) => host.notified("permission/request").map(({ params }) => params.tool_name);

async function allow(host, number, fields) {
  const request = await host.permissionRequest(number);
  host.answer(request, { outcome: "allow", input: { ...request.params.input, ...fields } });
}

test("the interview, the specification, the review and the build are one turn", async () => {
  await using world = tempWorld();
  world.settings({ apollo: { preflightQuestions: 3 } });
  const options = ["Web", "Terminal", "Phone", "Desktop"].map((label) => ({ label }));
  await using model = await scriptedModel([
    says("Hello."),
    calls("AskUserQuestion", { questions: [{ question: "Where?", options }] }),
    BUILD,
    calls("Write", { file_path: SPEC, content: "# Timer" }),
    review({ blockers: ["Which sound?"] }),
    review(),
    review(),
    BUILD,
    says("Built."),
    says("Welcome."),
  ]);
  const host = await openHost(world, model, { hello: { attended: true } });
  await host.prompt("Hello");
  await host.outcome(1);
  await host.ask("session/set_mode", { mode: "apollo" });
  await host.prompt("A timer");
  await allow(host, 1, { answers: { "Where?": "Terminal" } });
  await allow(host, 2, { decision: "more-questions", refineNote: "Ask about colours" });
  assert.equal(existsSync(world.path("timer.js")), false);
  await allow(host, 3, { decision: "build" });
  assert.equal((await host.outcome(2)).answer, "Built.");
  await host.prompt("Thanks");
  await host.outcome(3);

  assert.deepEqual(asked(host), ["AskUserQuestion", "ApolloReview", "ApolloReview"]);
  assert.deepEqual(host.rows("tool_result").map(({ status }) => status), [
    "ok",
    "refused",
    "ok",
    "ok",
    "ok",
    "ok",
    "ok",
  ]);
  assert.deepEqual(host.rows("mode").map(({ mode }) => mode), ["apollo", "flow"]);
  assert.deepEqual([world.read(SPEC), world.read("timer.js")], ["# Timer", "tick();"]);
  assert.deepEqual(model.requests.map(hasInstructions), [false, ...Array(8).fill(true), false]);
  assert.match(model.requests[1].system, /Plan on 3 questions/);
  assert.match(host.rows("tool_result")[4].output, /Ask about colours/);
});

for (const [decision, mode, guardrails] of [
  ["build", "implement", { disableFlowMode: true }],
  ["build-ask-first", "default", {}],
]) {
  test(`${decision} builds in ${mode}`, async () => {
    await using world = tempWorld();
    world.settings({ guardrails });
    await using model = await scriptedModel([review(), BUILD, says("Built.")]);
    const host = await openApollo(world, model);
    await host.prompt("A timer");
    await allow(host, 1, { decision });
    if (mode === "default") await allow(host, 2);
    await host.outcome();
    assert.deepEqual([host.rows("mode").at(-1).mode, world.read("timer.js")], [mode, "tick();"]);
  });
}

test("a rejected review waits for the user's word, and the model cannot decide for them", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([
    review(),
    review(),
    says("Waiting."),
    review({ decision: "build" }),
    says("Well?"),
  ]);
  const host = await openApollo(world, model);
  await host.prompt("A timer");
  host.answer(await host.permissionRequest(1), { outcome: "deny" });
  await host.outcome(1);
  assert.match(model.lastToolResult(), /wait for their word/);
  await host.prompt("Show me again");
  await allow(host, 2);
  await host.outcome(2);
  assert.match(model.lastToolResult(), /nothing is approved/);
  assert.equal((await host.ask("session/facts", {})).permission_mode, "apollo");
});

test("a run takes a saved apollo as default, and holds no interview", async () => {
  await using world = tempWorld();
  world.settings({ guardrails: { mode: "apollo" } });
  await using model = await scriptedModel([says("Hello.")]);
  const { ofType } = await runRows(world, model, ["Hello"]);
  assert.deepEqual([ofType("session")[0].mode, hasInstructions(model.requests[0])], ["default", false]);
});
