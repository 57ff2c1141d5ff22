import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { chatWorld } from "../support/chatting.ts";
import { jsonLines, tempWorld } from "../support/world.ts";

const STEERING = /[\x80-\x9f\u202e]/;

test("JSON output escapes C1 controls and reordering marks, and text output drops them", async () => {
  const answer = "a\x9b2Jb\u202ec";
  await using world = tempWorld();
  await using model = await scriptedModel([says(answer), says(answer)]);
  const run = async (format) => (await world.mercury(["run", "Go", "--format", format], { env: model.env })).stdout;
  const rows = await run("rows");
  assert.doesNotMatch(rows, STEERING);
  assert.equal(jsonLines(rows).at(-1).answer, answer);
  assert.equal(await run("text"), "abc\n");
});

test("no reordering mark reaches the screen in a reply or a card", async () => {
  const script = [calls("Write", { file_path: "a\u202etxt.sh", content: "x" }), says("one\u202e two &#x202e; three")];
  await using world = await chatWorld(script);
  const { terminal } = world;
  await terminal.submit("Go");
  assert.match(await terminal.waitFor("Allow it?"), /writes to .\/a\ufffdtxt.sh/);
  terminal.press("enter");
  await terminal.waitFor("three");
  assert.doesNotMatch(terminal.raw(), STEERING);
});
