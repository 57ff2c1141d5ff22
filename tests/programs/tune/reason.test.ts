import assert from "node:assert/strict";
import { test } from "node:test";
import { tunePath } from "../../../lib/programs/tune/workshop.ts";
import { fails, replies, says, scriptedModel, thinks } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { jsonLines, tempWorld } from "../../support/world.ts";

const MODEL = "claude-sonnet-4-5";

async function worldWithBook() {
  const world = tempWorld();
  world.settings({ models: { [MODEL]: { prices: { input: 0, output: 1000 } } } });
  await using model = await scriptedModel([says("Red"), says("Green"), replies(thinks("My own."), says("Blue"))]);
  for (const words of [["One"], ["-c", "Two"], ["-c", "Three"]]) await runRows(world, model, words);
  await world.mercury(["tune", "book"]);
  return world;
}

async function reason(world, script, ...flags) {
  await using model = await scriptedModel(script);
  return await world.mercury(["tune", "reason", "--model", MODEL, ...flags], { env: model.env });
}

function reasonsIn(world) {
  const [{ messages }] = jsonLines(world.read(tunePath(world.place(), "book.jsonl")));
  return messages.filter(({ role }) => role === "assistant").map((reply) => reply.reasoning_content);
}

test("the cost is shown, and no call is made without a yes", async () => {
  await using world = await worldWithBook();
  const { code, stderr } = await reason(world, []);
  assert.equal(code, 2);
  assert.match(stderr, /without reasoning: 2\..*about [\d,]+ tokens, \$0\.50\.\nCannot ask .* pass --yes/);
});

test("after a failure only the rest is asked for, and a new book keeps what was paid for", async () => {
  await using world = await worldWithBook();
  const isGreen = (request) => request.messages[0].text.includes("<reply>\n[assistant] Green");
  const failed = await reason(world, (request) => (isGreen(request) ? fails(400) : says("Why red.")), "--yes");
  assert.equal(failed.code, 1);
  assert.deepEqual(reasonsIn(world), ["Why red.", undefined, "My own."]);

  assert.match((await reason(world, [says("Why green.")], "--yes")).stdout, /^Added reasoning to 1 of 1, for \$/);
  await world.mercury(["tune", "book"]);
  assert.deepEqual(reasonsIn(world), ["Why red.", "Why green.", "My own."]);
  assert.equal((await reason(world, [])).stdout, "Every reply has reasoning.\n");
});
