import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, fails, says, scriptedModel, stalls } from "../../../lib/testing/scripted-model.ts";
import { openHost } from "../../support/host.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const ADVISOR = { enabled: true, model: "claude-opus-5-5", intervalMinutes: 0 };
const isReview = (request) => request.system.startsWith("You advise");

/** The main model keeps working until `isDone` says so of its request and the reviews that were asked for. */
function working(review, isDone) {
  const reviews = [];
  let step = 0;
  const model = scriptedModel((request) => {
    if (isReview(request)) return (reviews.push(request), review);
    return isDone(request, reviews) ? says("Done") : calls("Glob", { pattern: `*.${step++}` });
  });
  return model.then((started) => Object.assign(started, { reviews }));
}

async function advised(review, isDone, advisor = ADVISOR) {
  await using world = tempWorld();
  world.settings({ advisor });
  await using model = await working(review, isDone);
  const run = await runRows(world, model, ["Fix the parser", "--advise", "--max-turns", "200"]);
  return { ...run, reviews: model.reviews, last: model.requests.findLast((request) => !isReview(request)) };
}

test("the advisor's note reaches the model, cut to eight lines and without authority", async () => {
  const run = await advised(says("1\n2\n3\n4\n5\n6\n7\n8\n9"), ({ text }) => text.includes("A second model"));
  assert.match(run.last.messages.at(-1).text, /approves nothing[^\n]*\n {2}1\n[^9]* {2}8\n<\/mercury>$/);
  assert.equal(run.ofType("command_output")[0].text, "Advisor: 1\n2\n3\n4\n5\n6\n7\n8");
  assert.deepEqual([run.reviews[0].body.model, run.reviews[0].tools], [ADVISOR.model, []]);
  assert.match(run.reviews[0].text, /Fix the parser[^]*Glob call/);
});

test("carry on adds nothing, and the next review reads only what is new", async () => {
  const run = await advised(says("Carry on."), (_, reviews) => reviews.length >= 2);
  assert.doesNotMatch(run.last.text, /A second model/);
  assert.deepEqual(run.reviews.slice(0, 2).map(({ text }) => text.includes("*.0\\\"")), [true, false]);
});

test("an advisor that fails or hangs costs the turn nothing", async () => {
  const failed = await advised(fails(400), (_, reviews) => reviews.length >= 2);
  assert.match(failed.ofType("notice")[0].text, /^The advisor gave no review/);
  const hung = await advised(stalls(), (_, reviews) => reviews.length >= 1);
  assert.deepEqual([failed, hung].map(({ code, outcome }) => [code, outcome.answer]), [[0, "Done"], [0, "Done"]]);
});

test("no review comes before the interval, and --advise says why it cannot take effect", async () => {
  const isDone = ({ text }) => text.includes("*.2");
  const runs = await Promise.all(
    [{ intervalMinutes: 10 }, { enabled: false }, { model: undefined }, { model: "gpt-5.5" }]
      .map((change) => advised(says("Stop"), isDone, { ...ADVISOR, ...change })),
  );
  assert.deepEqual(runs.map(({ code, reviews }) => [code, reviews.length]), Array(4).fill([0, 0]));
  const reasons = [/^$/, /no effect: the advisor is off/, /no effect: it has no model/, /no effect: .*OPENAI_API_KEY/];
  for (const [index, reason] of reasons.entries()) assert.match(runs[index].stderr, reason);
});

test("/advise needs the master switch, and takes the model from the environment first", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  const host = await openHost(world, model, { env: { MERCURY_ADVISOR_MODEL: model.id } });
  await host.prompt("/advise on");
  assert.match((await host.outcome()).error.message, /^Cannot advise this chat: the advisor is off/);
  world.settings({ advisor: { enabled: true, model: ADVISOR.model } });
  await host.prompt("/advise on");
  await host.prompt("/advise off");
  await host.outcome(3);
  assert.deepEqual(host.rows("command_output").map(({ text }) => text), [
    `${model.id} advises this chat, at most every 10 min.`,
    "The advisor is off in this chat. Turn it on with /advise on.",
  ]);
});
