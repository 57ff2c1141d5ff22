import assert from "node:assert/strict";
import { test } from "node:test";
import { says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { caller, user } from "../../support/wires.ts";

const CHAT = { model: "chat-model", stream: true, stream_options: { include_usage: true } };

/** A wire, the endpoint's departures from the usual, the effort asked for, and the settings in the body. */
const SETTINGS = [
  ["messages", {}, "max", {
    model: "messages-model",
    max_tokens: 32_000,
    stream: true,
    thinking: { type: "adaptive", display: "summarized" },
    output_config: { effort: "high" },
  }],
  ["messages", { reasoning: "budget", efforts: [], maxOutputTokens: 8000, promptCaching: false }, "high", {
    model: "messages-model",
    max_tokens: 8000,
    stream: true,
    thinking: { type: "enabled", budget_tokens: 6000 },
  }],
  ["responses", { maxOutputTokens: 900 }, "low", {
    model: "responses-model",
    stream: true,
    store: false,
    max_output_tokens: 900,
    reasoning: { effort: "low", summary: "auto" },
    include: ["reasoning.encrypted_content"],
    prompt_cache_key: "s1",
  }],
  ["gemini", {}, "xhigh", { generationConfig: { thinkingConfig: { includeThoughts: true, thinkingLevel: "HIGH" } } }],
  ["gemini", { wireId: "gemini-2.5-pro" }, "low", {
    generationConfig: { thinkingConfig: { includeThoughts: true, thinkingBudget: 2048 } },
  }],
  ["chat", { reasoning: "off" }, "high", CHAT],
  ["chat", { efforts: ["low", "high", "max"], maxOutputTokens: 9 }, "medium", {
    ...CHAT,
    max_tokens: 9,
    reasoning_effort: "high",
  }],
  [
    "chat",
    {
      maxOutputTokens: 9,
      quirks: {
        capField: "max_completion_tokens",
        effort: (effort) => ({ reasoning: { effort } }),
        body: (id) => ({ id }),
      },
    },
    "low",
    { ...CHAT, max_completion_tokens: 9, reasoning: { effort: "low" }, id: "s1" },
  ],
  ["ollama", { efforts: [], maxOutputTokens: 9, quirks: { body: () => ({ options: { num_ctx: 32_768 } }) } }, "low", {
    model: "ollama-model",
    stream: true,
    truncate: false,
    shift: false,
    think: true,
    options: { num_predict: 9, num_ctx: 32_768 },
  }],
];

test("each wire asks for effort, caching and an output cap in its own words", async () => {
  await using model = await scriptedModel(() => says("Hi"));
  for (const [wire, overrides, effort, expected] of SETTINGS) {
    await caller(model.url, wire, overrides).ask(undefined, { effort, system: "", tools: [] });
    assert.deepEqual(Object.fromEntries(Object.entries(model.requests.at(-1).body).slice(0, -1)), expected);
  }
});

test("a message is encoded once", async () => {
  await using model = await scriptedModel(() => says("Hi"));
  const { ask } = caller(model.url, "messages");
  let reads = 0;
  const watched = new Proxy(user("First"), {
    get(message, key) {
      if (key === "content") reads++;
      return message[key];
    },
  });

  await ask([watched]);
  await ask([watched, user("Second")]);

  assert.equal(reads, 1);
});

test("calls side by side on one connection each send their own body", async () => {
  await using model = await scriptedModel((request) => says(request.messages[0].text));
  const { ask } = caller(model.url, "messages");

  const answers = await Promise.all(["One", "Two", "Three"].map((text) => ask([user(text)])));

  assert.deepEqual(answers.map(({ message }) => message.content[0].text), ["One", "Two", "Three"]);
});

test("Claude's cache is marked on the system prompt and the last block alone, on either wire", async () => {
  await using model = await scriptedModel(() => says("Hi"));
  for (const wire of ["messages", "chat"]) {
    const { ask } = caller(model.url, wire, { wireId: "~anthropic/claude-opus-latest" });
    const first = user("One");
    await ask([first]);
    await ask([first, user("Two")]);

    const marks = model.requests.at(-1).text.matchAll(/"([^"]*)","cache_control"|,"cache_control"/g);
    assert.deepEqual([...marks].map(([, text]) => text), ["Be brief.", "Two"]);
  }
});
