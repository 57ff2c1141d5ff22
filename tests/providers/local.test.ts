import assert from "node:assert/strict";
import { test } from "node:test";
import { probeTargets } from "../../lib/providers/local/discover.ts";
import { windowThatFits } from "../../lib/providers/local/ollama.ts";
import { openModel } from "../../lib/providers/open-model.ts";
import { tempWorld } from "../support/world.ts";
import { ask, chatReply, contextOf, jsonService, listOf } from "./services.ts";

const GIB = 2 ** 30;
const TOOLS = [{ name: "Read", description: "Reads.", schema: { type: "object" } }];

const ollamaRoutes = () => ({
  "/api/tags": { models: ["nomic-embed-text:latest", "big:70b", "small:latest"].map((model) => ({ model })) },
  "/api/ps": { models: [{ model: "small:latest", context_length: 4096 }] },
  "/api/show": { capabilities: ["completion", "tools"], model_info: { "llama.context_length": 16_000 } },
  "/api/chat": () => new Response(`${JSON.stringify({ message: { content: "Hi" }, done: true })}\n`),
});

test("the usual ports are probed unless the environment says otherwise", () => {
  const roots = (env) => probeTargets(env).map(({ root }) => root);
  assert.deepEqual(roots({}), [8080, 11434, 1234, 8000].map((port) => `http://127.0.0.1:${port}`));
  assert.deepEqual(roots({ MERCURY_LOCAL_PROBE_TARGETS: "none", MERCURY_LOCAL_BASE_URL: "http://box:1/v1/" }), [
    "http://box:1",
  ]);
});

test("Ollama's loaded model is the default, with a window that we set and that is never overrun", async () => {
  await using world = tempWorld();
  await using server = jsonService(ollamaRoutes());
  const model = await openModel(undefined, contextOf(world, { MERCURY_LOCAL_BASE_URL: server.url }));
  assert.deepEqual(
    [model.id, model.facts],
    ["local/small:latest", { contextWindow: 16_000, images: false, editsByPatch: false, isSmall: true }],
  );
  assert.equal((await ask(model)).costUsd, 0);
  const { options, truncate } = server.requests.at(-1).body;
  assert.deepEqual({ options, truncate }, { options: { num_ctx: 16_000, repeat_penalty: 1 }, truncate: false });

  await assert.rejects(ask(model, "word ".repeat(20_000)), { kind: "context_overflow" });
  assert.equal(server.paths().filter((path) => path === "/api/chat").length, 1);
});

test("a local id may leave out :latest, and a wrong one is told what there is", async () => {
  await using world = tempWorld();
  await using server = jsonService(ollamaRoutes());
  const context = contextOf(world, { MERCURY_LOCAL_PROBE_TARGETS: `ollama=${server.url}` });
  assert.equal((await openModel("local/small", context)).id, "local/small:latest");
  await assert.rejects(openModel("local/other", context), /try local\/small:latest, local\/big:70b, or see/);
});

test("Ollama's window is the largest whose cache fits", () => {
  const info = {
    "llama.block_count": 32,
    "llama.attention.head_count_kv": 8,
    "llama.attention.head_count": 32,
    "llama.embedding_length": 4096,
  };
  assert.deepEqual([1, 8, 20, 64].map((free) => windowThatFits(info, free * GIB)), [32_768, 65_536, 131_072, 262_144]);
  assert.equal(windowThatFits({}, 64 * GIB), 32_768);
});

test("LM Studio is told the window to load a model with, and keeps the window of a loaded one", async () => {
  await using world = tempWorld();
  const models = [
    { key: "cold", type: "llm", max_context_length: 131_072, loaded_instances: [] },
    { key: "warm", type: "llm", max_context_length: 131_072, loaded_instances: [{ config: { context_length: 4096 } }] },
  ];
  await using server = jsonService({ "/api/v1/models": { models }, "*": { error: "Unexpected endpoint" } });
  const context = contextOf(
    world,
    { MERCURY_LOCAL_BASE_URL: server.url },
    { models: { "local/warm": { contextWindow: 99_999 } } },
  );
  const windowOf = async (id) => (await openModel(id, context)).facts.contextWindow;
  assert.deepEqual([await windowOf(undefined), await windowOf("local/cold")], [4096, 32_768]);
  const loads = server.requests.filter(({ path }) => path === "/api/v1/models/load");
  assert.deepEqual(loads.map(({ body }) => body), [{ model: "cold", context_length: 32_768 }]);
});

test("llama.cpp gets its slot, and prompted tools when its template has none", async () => {
  await using world = tempWorld();
  await using server = jsonService({
    "/v1/models": listOf("m.gguf"),
    "/props": {
      default_generation_settings: { n_ctx: 20_480 },
      total_slots: 1,
      chat_template_caps: { supports_tool_calls: false },
    },
    "/v1/chat/completions": () => chatReply(),
  });
  const model = await openModel(
    undefined,
    contextOf(world, { MERCURY_LOCAL_BASE_URL: server.url, MERCURY_LOCAL_API_KEY: "k" }),
  );
  await ask(model, "Hi", { tools: TOOLS, effort: "low" });
  const { body, headers } = server.requests.at(-1);
  assert.deepEqual(
    [model.facts.contextWindow, headers.authorization, body.id_slot, body.chat_template_kwargs, body.tools],
    [20_480, "Bearer k", 0, { reasoning_effort: "low" }, undefined],
  );
  assert.match(body.messages[0].content, /<tool_call>/);
});

test("a web app on a probed port is not taken for a model server", async () => {
  await using world = tempWorld();
  await using app = jsonService({ "*": () => new Response("<html>") });
  await using vllm = jsonService({ "/v1/models": listOf({ id: "org/m", max_model_len: 5000 }) });
  const targets = `llamacpp=${app.url},ollama=${app.url},vllm=${vllm.url}`;
  const model = await openModel(undefined, contextOf(world, { MERCURY_LOCAL_PROBE_TARGETS: targets }));
  assert.deepEqual([model.id, model.facts.contextWindow], ["local/org/m", 5000]);
});

test("a custom endpoint with a server's dialect is measured like a local one", async () => {
  await using world = tempWorld();
  await using server = jsonService({ ...ollamaRoutes(), "/v1/models": listOf("big:70b") });
  const context = contextOf(world, {}, { compatProvider: { box: { baseUrl: server.url, dialect: "ollama" } } });
  const model = await openModel(undefined, context);
  await ask(model);
  assert.deepEqual(
    [model.id, server.requests.at(-1).body.options],
    ["compat/box/big:70b", { num_ctx: 16_000, repeat_penalty: 1 }],
  );
});
