// Requests that are sent again in another form, and what strict servers need of a first one.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  calls,
  cut,
  fails,
  replies,
  says,
  scriptedModel,
  stalls,
  thinks,
} from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { caller, events, IMAGE, READ, resultsFor, shown, user, WIRES } from "../../support/wires.ts";
import { tempWorld } from "../../support/world.ts";

const BEGUN = { type: "text", text: "It was a da" };
const WHOLE = { type: "text", text: "It was a dark night" };
const CONTINUATIONS = [
  [says(["rk ", "night"]), [WHOLE]],
  [says(["It was", " a dark", " night"]), [WHOLE]],
  [replies(thinks("Hm"), says("rk night")), [{ type: "reasoning", text: "Hm" }, WHOLE]],
  [calls("Read", { path: "a" }), [BEGUN, { type: "tool_call", name: "Read", input: { path: "a" } }]],
];

for (const wire of WIRES) {
  test(`${wire}: a stream cut inside its text is continued, and nothing is said twice`, async () => {
    for (const [rest, expected] of CONTINUATIONS) {
      await using model = await scriptedModel([cut(says(BEGUN.text)), rest, says("Next")]);
      const { ask } = caller(model.url, wire);

      const reply = await ask();
      await ask([user("Hello"), reply.message, ...resultsFor(reply.message, "Read it"), user("More")]);

      assert.deepEqual(shown(reply), expected);
      assert.equal(model.requests[1].messages[1].text, BEGUN.text);
      assert.doesNotMatch(model.requests[2].text, /connection dropped/);
    }
  });

  test(`${wire}: a choice at the top of a tool's schema moves into its description`, async () => {
    await using model = await scriptedModel([says("Yes")]);
    const tools = [{ ...READ, schema: { ...READ.schema, anyOf: [{ required: ["path"] }] } }];

    await caller(model.url, wire).ask(undefined, { tools });

    assert.doesNotMatch(model.requests[0].text, /"anyOf":/);
    assert.match(model.requests[0].text, /Its input must also fit \{\\"anyOf/);
  });
}

for (const [wire, named, field] of [
  ["responses", "reasoning.summary", "summary"],
  ["chat", "stream_options", "stream_options"],
  ["chat", "reasoning_effort", "reasoning_effort"],
  ["messages", "tools.0.custom.eager_input_streaming", "eager_input_streaming"],
  ["messages", "system.0.cache_control", "cache_control"],
]) {
  test(`${wire}: a server that rejects ${named} is not sent it again`, async () => {
    await using model = await scriptedModel([fails(400, { message: `Unsupported: ${named}` }), says("A"), says("B")]);
    const { ask } = caller(model.url, wire);

    await ask(undefined, { effort: "low" });
    await ask(undefined, { effort: "low" });

    assert.deepEqual(model.requests.map(({ text }) => text.includes(`"${field}":`)), [true, false, false]);
  });
}

test("chat: a call's extra_content goes back with it", async () => {
  const extra_content = { google: { thought_signature: "c2ln" } };
  const call = { id: "c1", type: "function", function: { name: "Read", arguments: "{}" }, extra_content };
  const signed = events({ choices: [{ delta: { tool_calls: [call] }, finish_reason: "tool_calls" }] });
  await using model = await scriptedModel([signed, says("Done")]);
  const { ask } = caller(model.url, "chat");

  const { message } = await ask();
  await ask([user("Hello"), message, ...resultsFor(message, "Read it")]);

  assert.deepEqual(model.requests[1].body.messages[2].tool_calls, [call]);
});

test("other providers' words for a full window are known", async () => {
  for (const message of ["Range of input length should be [1, 9]", "Prompt exceeds max length", "Input is too long"]) {
    await using model = await scriptedModel([fails(400, { message })]);
    await assert.rejects(caller(model.url, "chat").ask(), { kind: "context_overflow" });
  }
});

test("MERCURY_API_TIMEOUT_MS limits the wait for a reply to begin", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(() => stalls());

  const { outcome } = await runRows(world, model, ["Hello"], {
    env: { MERCURY_API_TIMEOUT_MS: "50", MERCURY_RETRY_SECONDS: "0" },
  });

  assert.deepEqual(outcome.error, {
    class: "idle_timeout",
    message: "Anthropic did not answer: nothing came for 0.05 s. Try again, or raise MERCURY_API_TIMEOUT_MS",
  });
});

test("once a reply has begun, the idle limit takes over", async () => {
  await using model = await scriptedModel(() => stalls(says("So")));
  const { ask } = caller(model.url, "messages", { startTimeoutMs: 600_000, idleTimeoutMs: 20 });
  await assert.rejects(ask(), { message: /^Acme fell silent: nothing came for 0.02 s/ });
});

test("responses: reasoning that the server cannot find is left out, and the model is not taken to be gone", async () => {
  const lost = fails(404, { message: "Item with id 'rs_1' not found. Items are not persisted" });
  await using model = await scriptedModel([replies(thinks("Hm"), says("One")), lost, says("Two")], {
    wire: "responses",
  });
  const { ask } = caller(model.url, "responses");

  await ask([user("Hello"), (await ask()).message, user("More")]);

  assert.deepEqual(model.requests.map(({ text }) => text.includes("\"encrypted_content\":")), [false, true, false]);
});

test("a cap that Mercury chose comes down to the server's limit, and the user's own does not", async () => {
  const tooHigh = fails(400, { message: "`max_tokens` of 16384 must be less than or equal to `8192`" });
  await using model = await scriptedModel([tooHigh, says("Hi"), tooHigh]);

  await caller(model.url, "chat", { usualCap: 16_384 }).ask();
  await assert.rejects(caller(model.url, "chat", { usualCap: 16_384, maxOutputTokens: 9000 }).ask(), /8192/);

  assert.deepEqual(model.requests.map(({ body }) => body.max_tokens), [16_384, 8192, 9000]);
});

test("reasoning that a server refuses is left out, but only if that helps", async () => {
  const refused = fails(400, { message: "messages.2: property 'reasoning_content' is unsupported" });
  const thought = replies(thinks("Hm"), says("One"));
  await using model = await scriptedModel([thought, refused, refused, refused, says("Two"), says("Three")]);
  const { ask } = caller(model.url, "chat");
  const history = [user("Hello"), (await ask()).message, user("More")];

  await assert.rejects(ask(history), { kind: "invalid_request" });
  await ask(history);
  await ask(history);

  assert.deepEqual(model.requests.slice(1).map(({ messages }) => messages[1].reasoning), ["Hm", "", "Hm", "", ""]);
});

test("a request of too many bytes loses its pictures first, and is compacted only if it has none", async () => {
  await using model = await scriptedModel(() => fails(400, { message: "Request payload size exceeds the limit" }));
  const { ask } = caller(model.url, "gemini");
  await assert.rejects(ask([user("Look", IMAGE)]), { kind: "image" });
  await assert.rejects(ask(), { kind: "context_overflow" });
});

const geminiEnds = (finishReason) => events({ candidates: [{ content: { parts: [{ text: "Half" }] }, finishReason }] });

test("a stop that is not known to be normal is never an answer", async () => {
  const odd = {
    gemini: () => geminiEnds("OTHER"),
    chat: () => events({ choices: [{ delta: { content: "Half" }, finish_reason: "abort" }] }, "[DONE]"),
    messages: () => events({ type: "message_delta", delta: { stop_reason: "new" } }, { type: "message_stop" }),
    responses: () => events({ type: "response.completed", response: { status: "cancelled" } }),
  };
  for (const [wire, answer] of Object.entries(odd)) {
    await using model = await scriptedModel(answer);
    await assert.rejects(caller(model.url, wire, { env: {} }).ask(), {
      kind: "server",
      message: /the reply ended with/,
    });
    assert.equal(model.requests.length, 5);
  }
});

test("Gemini's CONTINUATION is continued, and a disabled account fails the run", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(
    [geminiEnds("CONTINUATION"), says(" and half"), geminiEnds("PUP_LIMITED_DISABLED")],
    { wire: "gemini" },
  );

  assert.equal((await runRows(world, model, ["Hello"])).outcome.answer, "Half and half");
  const { status, error } = (await runRows(world, model, ["Hello"])).outcome;

  assert.equal(status, "failed");
  assert.match(error.message, /account is limited or disabled/);
});

test("a refusal gives the provider's explanation", async () => {
  await using world = tempWorld();
  const delta = { stop_reason: "refusal", stop_details: { type: "refusal", explanation: "It looks like malware" } };
  await using model = await scriptedModel([events({ type: "message_delta", delta })]);

  const { status, error } = (await runRows(world, model, ["Hello"])).outcome;

  assert.deepEqual([status, error.message], ["refused", "The provider refused to answer: It looks like malware"]);
});
