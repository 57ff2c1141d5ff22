// The benchmark's figures mean something only if a run that skips its work fails.
import assert from "node:assert/strict";
import { test } from "node:test";
import { callId, replay } from "./replay.ts";

const CALL = { id: callId(0), input: { command: "echo hello" } };
const resultOf = (content) => ({ tool_use_id: callId(0), content });

async function failureAfter(...bodies) {
  const steps = [{ name: "Bash", input: CALL.input, returns: ["hello"] }];
  const turn = await replay({ wire: "messages", opening: ["Greet", "Bash"], steps, answer: ["Done"] });
  for (const body of bodies) turn.script({ bytes: new TextEncoder().encode(JSON.stringify(body)).buffer });
  return turn.failure();
}

test("a turn passes when its result comes back, whatever else is asked on the side", async () => {
  assert.equal(await failureAfter("A title for Greet", "Greet, Bash", "A title", [CALL, resultOf("hello")]), undefined);
});

test("a turn fails when a result is missing", async () => {
  assert.equal(await failureAfter("Greet, Bash", [CALL]), "only 1 of 2 model calls were made");
});

test("a turn fails when a result is wrong, though its call holds the right words", async () => {
  assert.match(await failureAfter("Greet, Bash", [CALL, resultOf("denied")]), /^result 1 lacks "hello"/);
});

test("a result is found when its keys are sorted", async () => {
  const sorted = (content) => [CALL, { content, tool_use_id: callId(0) }];
  assert.equal(await failureAfter("Greet, Bash", sorted("hello")), undefined);
  assert.match(await failureAfter("Greet, Bash", sorted("denied")), /^result 1 lacks "hello"/);
});
