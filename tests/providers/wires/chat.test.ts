import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { caller, events, resultsFor, shown, user } from "../../support/wires.ts";

const delta = (delta) => ({ choices: [{ delta }] });
const call = (fields, name, json) => delta({ tool_calls: [{ ...fields, function: { name, arguments: json } }] });
const END = { choices: [{ delta: {}, finish_reason: "stop" }] };
const read = (path) => ({ type: "tool_call", name: "Read", input: { path } });
const [A, B] = ["{\"path\":\"a\"}", "{\"path\":\"b\"}"];

async function replyTo(answer, overrides) {
  await using model = await scriptedModel([answer]);
  return await caller(model.url, "chat", overrides).ask();
}

const TWO_CALLS = {
  "no index": [call({ id: "x" }, "Read", "{\"path\""), call({}, undefined, ":\"a\"}"), call({ id: "y" }, "Read", B)],
  "one index for two ids": [call({ index: 0, id: "x" }, "Read", A), call({ index: 0, id: "y" }, "Read", B)],
  "numeric ids": [call({ index: 0, id: 0 }, "Read", A), call({ index: 1, id: 1 }, "Read", B)],
  "no ids": [call({ index: 0 }, "Read", A), call({ index: 1, id: null }, "Read", B)],
  "no ids and one index": [call({ index: 0 }, "Read", A), call({ index: 0 }, "Read", B)],
  "neither ids nor indexes": [call({}, "Read", A), call({}, "Read", B)],
  "one id for two indexes": [call({ index: 0, id: "x" }, "Read", A), call({ index: 1, id: "x" }, "Read", B)],
  "the id and name on every piece": [
    call({ index: 0, id: "x" }, "Read", "{\"path\""),
    call({ index: 0, id: "x" }, "Read", ":\"a\"}"),
    call({ index: 1, id: "y" }, "Read", B),
  ],
  "a new id on every piece": [
    call({ index: 0, id: "x" }, "Read", "{\"path\""),
    call({ index: 0, id: "z" }, "", ":\"a\"}"),
    call({ index: 1, id: "y" }, "Read", B),
  ],
  "pieces side by side": [
    call({ index: 0, id: "x" }, "Read", ""),
    call({ index: 1, id: "y" }, "Read", "{\"path\""),
    call({ index: 0 }, undefined, A),
    call({ index: 1 }, undefined, ":\"b\"}"),
  ],
  "arguments as objects": [call({ id: "x" }, "Read", { path: "a" }), call({ id: "y" }, "Read", { path: "b" })],
  "blank text between": [
    delta({ content: "\n" }),
    call({ id: "x" }, "Read", A),
    delta({ content: "\n" }),
    call({ id: "y" }, "Read", B),
  ],
};

for (const [name, chunks] of Object.entries(TWO_CALLS)) {
  test(`two calls are read from a stream with ${name}`, async () => {
    const reply = await replyTo(events(...chunks, END));

    assert.deepEqual([shown(reply), reply.stop], [[read("a"), read("b")], "tool_use"]);
    assert.equal(new Set(reply.message.content.map(({ id }) => id)).size, 2);
  });
}

test("empty arguments are an empty input, and any other non-object is malformed", async () => {
  const deep = `{"a":${"[".repeat(300)}${"]".repeat(300)}}`;
  const reply = await replyTo(
    events(...["", "null", "[1]", "{\"a\":", deep].map((json, index) => call({ index }, "Read", json)), "[DONE]"),
  );

  assert.deepEqual(shown(reply).map(({ input, malformed }) => malformed ?? input), [{}, {}, "[1]", "{\"a\":", deep]);
});

test("reasoning is read under each of its names", async () => {
  const typed = {
    content: [{ type: "thinking", thinking: [{ type: "text", text: "c" }] }, { type: "text", text: "Hi" }],
  };
  const reply = await replyTo(
    events(delta({ reasoning: "a" }), delta({ reasoning_content: "b", content: "" }), delta(typed), END),
  );

  assert.deepEqual(shown(reply), [{ type: "reasoning", text: "abc" }, { type: "text", text: "Hi" }]);
});

test("usage is found in each of its places", async () => {
  const counts = { prompt_tokens: 10, completion_tokens: 2 };
  const inChoice = await replyTo(
    events({ choices: [{ finish_reason: "stop", usage: { ...counts, cached_tokens: 4 } }] }),
  );
  const after = await replyTo(events(END, { usage: { ...counts, prompt_cache_hit_tokens: 4, cost: 0.5 } }));
  const beside = await replyTo(
    events(END, { usage: { ...counts, total_tokens: 17, completion_tokens_details: { reasoning_tokens: 5 } } }),
  );

  const usage = { input_tokens: 10, cached_input_tokens: 4, cache_write_input_tokens: 0, output_tokens: 2 };
  assert.deepEqual([inChoice.usage, after.usage, after.costUsd, beside.usage.output_tokens], [usage, usage, 0.5, 7]);
});

test("a 200 that is not a stream is read as a reply, or as an error", async () => {
  const whole = Response.json({
    choices: [{ message: { content: "Hi" }, finish_reason: "stop" }],
    base_resp: { status_code: 0 },
  });
  const unpaid = Response.json({ base_resp: { status_code: 1008, status_msg: "No funds" } });

  assert.deepEqual(shown(await replyTo(whole)), [{ type: "text", text: "Hi" }]);
  await assert.rejects(replyTo(unpaid), { kind: "billing", message: /No funds/ });
});

test("reasoning details go back whole", async () => {
  const piece = (fields) => delta({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const sealed = { type: "reasoning.encrypted", data: "abc" };
  const chunks = [
    piece({ text: "Let me " }),
    piece({ text: "see" }),
    piece({ signature: "sig" }),
    call({ id: "x" }, "Read", A),
  ];
  await using model = await scriptedModel([events(...chunks, delta({ reasoning_details: [sealed] }), END), says("Hi")]);
  const { ask } = caller(model.url, "chat");

  const { message } = await ask();
  await ask([user("Hello"), message, ...resultsFor(message, "ok")]);

  const whole = { type: "reasoning.text", index: 0, text: "Let me see", signature: "sig" };
  assert.deepEqual(model.requests[1].body.messages[2].reasoning_details, [whole, sealed]);
});

test("Mistral is sent nine-character ids, and no user message straight after a result", async () => {
  await using model = await scriptedModel([calls("Read"), says("Hi")]);
  const { ask } = caller(model.url, "chat", { wireId: "mistral-large", quirks: { shortCallIds: true } });

  const { message } = await ask();
  await ask([user("Hello"), message, ...resultsFor(message, "ok"), user("More")]);

  assert.deepEqual(model.requests[1].messages.map(({ role }) => role), [
    "user",
    "assistant",
    "tool",
    "assistant",
    "user",
  ]);
});

test("a model without tool support is prompted for calls, wherever its deltas break", async () => {
  const written =
    `1 < 2. <tool_call>{"name":"Read","arguments":{"path":"</tool_call>"}}</tool_call>\n<tool_call>{"name":"Read","arguments":${B}}`;
  await using model = await scriptedModel([
    says([...written]),
    says("<tool_call>{\"name\": \"Read\", oops}</tool_call>"),
  ]);
  const { ask } = caller(model.url, "chat", { quirks: { promptedTools: true } });

  const first = await ask();
  const second = await ask([user("Hello"), first.message, ...resultsFor(first.message, "ok")]);

  assert.deepEqual(
    [shown(first), first.stop],
    [[{ type: "text", text: "1 < 2." }, read("</tool_call>"), read("b")], "tool_use"],
  );
  assert.deepEqual(shown(second), [{ ...read(), input: {}, malformed: "{\"name\": \"Read\", oops}</tool_call>" }]);
  const { tools, system, messages } = model.requests[1];
  assert.deepEqual([tools, messages.map(({ role }) => role)], [[], ["user", "assistant", "user"]]);
  assert.match(system, /^Be brief\.[^]*"name":"Read"[^]*<tool_call>/);
  assert.match(messages[2].text, /<tool_response name="Read">\nok\n/);
});

test("reasoning goes back in the field that it came in, and in no other", async () => {
  const thinking = [{ type: "thinking", thinking: [{ type: "text", text: "Hm" }] }];
  const signed = (fields) => ({ thinking_blocks: [{ type: "thinking", ...fields }] });
  const cases = [
    [[{ reasoning: "Hm" }], { reasoning: "Hm" }],
    [[{ reasoning_content: "Hm" }], { reasoning_content: "Hm" }],
    [[{ reasoning_text: "Hm" }], { reasoning_text: "Hm" }],
    [[{ content: thinking }], { content: thinking }],
    [
      [{ reasoning_content: "Hm", ...signed({ thinking: "Hm" }) }, signed({ thinking: "", signature: "s" })],
      signed({ thinking: "Hm", signature: "s" }),
    ],
    [[], {}],
  ];
  for (const [deltas, expected] of cases) {
    await using model = await scriptedModel([
      events(...deltas.map(delta), call({ id: "x" }, "Read", A), END),
      says("Hi"),
    ]);
    const { ask } = caller(model.url, "chat", { quirks: {} });

    const { message } = await ask();
    await ask([user("Hello"), message, ...resultsFor(message, "ok")]);

    const { role: _role, tool_calls: _calls, ...sent } = model.requests[1].body.messages[2];
    assert.deepEqual(sent, { content: null, ...expected });
  }
});
