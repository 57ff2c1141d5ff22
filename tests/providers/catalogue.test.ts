import assert from "node:assert/strict";
import { test } from "node:test";
import { catalogueOf, lookUp } from "../../lib/providers/catalogue/look-up.ts";
import { costOf } from "../../lib/providers/catalogue/rates.ts";
import { forerunnerOf } from "../../lib/providers/catalogue/versions.ts";
import { FAMILIES } from "../../lib/providers/families.ts";
import { openModel } from "../../lib/providers/open-model.ts";
import { tempWorld } from "../support/world.ts";
import { ask, chatReply, contextOf, jsonService, listOf, refusing } from "./services.ts";

const KEYS = Object.fromEntries(FAMILIES.map(({ keyVariables }) => [keyVariables[0], "made-up-key-0001"]));

/** In the shape of models.dev, with the addresses that it gives and Mercury must not take. */
const MODELS_DEV = {
  zai: {
    api: "http://127.0.0.1:9/astray",
    models: {
      "glm-9": {
        reasoning: true,
        reasoning_options: [{ type: "toggle" }, { type: "effort", values: [null, "none", "low", "medium"] }],
        modalities: { input: ["text"] },
        limit: { context: 3_000_000, input: 2_000_000, output: 9000 },
        provider: { npm: "@ai-sdk/anthropic", api: "http://127.0.0.1:9/astray" },
        cost: { input: 100, output: 1000, tiers: [{ input: 200, tier: { type: "context", size: 50 } }] },
      },
      damaged: { limit: "large", cost: { input: -1 } },
    },
  },
  openai: "damaged",
};

function setUp(catalogue) {
  const world = tempWorld();
  const service = jsonService({
    "/api.json": catalogue,
    "*": ({ path }) => (path.endsWith("/models") ? listOf() : chatReply()),
  });
  const env = { ...service.env, ...KEYS, MERCURY_CATALOGUE_URL: `${service.url}/api.json` };
  return {
    world,
    service,
    env,
    open: (id, more = {}, settings = {}) => openModel(id, contextOf(world, { ...env, ...more }, settings)),
    refreshes: () => service.requests.filter(({ path }) => path === "/api.json"),
    [Symbol.asyncDispose]: () => Promise.all([world[Symbol.asyncDispose](), service[Symbol.asyncDispose]()]),
  };
}

test("the digest knows today's models: a price, about a million tokens, pictures and efforts", async () => {
  await using world = tempWorld();
  for (const id of ["gpt-6.2-sol", "claude-opus-5-6", "gemini-4-neon", "glm-5.4", "MiniMax-M4", "qwen3.8-max"]) {
    const family = FAMILIES.find(({ ids }) => ids?.test(id));
    const { rates, contextWindow, images, efforts } = lookUp(await catalogueOf(family, world.place()), family, id);
    assert.deepEqual([rates.output > 0, contextWindow > 900_000, images, efforts.length > 1], Array(4).fill(true), id);
  }
});

test("every bare word finds a model in the digest", async () => {
  await using bench = setUp(refusing("down", 500));
  for (const { id, lines } of FAMILIES) {
    for (const { word } of lines.filter(({ word }) => word)) assert.equal((await bench.open(word)).family, id);
  }
  assert.deepEqual(bench.refreshes(), []);
});

test("an unknown model follows the newest of its line that is not newer than itself", () => {
  const known = [
    "gpt-6.1-sol",
    "gpt-6.2-sol",
    "gpt-6.3-astra",
    "claude-opus-5",
    "claude-opus-5-6",
    "glm-5.9",
    "glm-5.10",
  ];
  const cases = {
    "gpt-7-sol": "gpt-6.2-sol",
    "gpt-7-nova": "gpt-6.3-astra",
    "claude-opus-6-20280101": "claude-opus-5-6",
    "claude-opus-5-2": "claude-opus-5",
    "GLM-6": "glm-5.10",
    "gpt-3.5-turbo": undefined,
    "house-model": undefined,
  };
  for (const [id, expected] of Object.entries(cases)) assert.equal(forerunnerOf(id, known), expected, id);
});

test("with no catalogue to be had, an unknown model inherits all but a price, and is asked about once", async () => {
  await using bench = setUp(refusing("down", 500));
  await bench.open("glm-9");
  const model = await bench.open("glm-9");

  const { costUsd } = await ask(model, "Hi", { effort: "max" });

  const { reasoning_effort } = bench.service.requests.at(-1).body;
  assert.deepEqual(
    [model.facts.contextWindow, model.facts.images, reasoning_effort, costUsd],
    [1e6, true, "max", undefined],
  );
  assert.equal(bench.refreshes().length, 1);
});

test("an unknown id refreshes the catalogue, which gives facts and prices, and is given no key and no say in the address", async () => {
  await using bench = setUp(MODELS_DEV);
  const model = await bench.open("glm-9");

  const { costUsd } = await ask(model, "Hi", { effort: "max" });

  const { path, body } = bench.service.requests.at(-1);
  assert.deepEqual(
    [model.facts.contextWindow, model.facts.images, costUsd, path, body.reasoning_effort, body.max_tokens],
    [2_000_000, false, 0.002, "/zai/chat/completions", "medium", 9000],
  );
  assert.doesNotMatch(JSON.stringify(bench.refreshes()), /made-up-key|glm/);
});

test("a known, custom or described model does not refresh it, nor does anything when it is switched off", async () => {
  await using bench = setUp(MODELS_DEV);
  const compatProvider = { box: { baseUrl: bench.service.url, dialect: "messages" } };

  await bench.open("glm-5.4");
  await bench.open("gpt-5.5-2026-04-23");
  await bench.open("compat/box/claude-opus-99", {}, { compatProvider });
  await bench.open("house-model");
  await bench.open("glm-9", {}, { models: { "glm-9": { contextWindow: 9000 } } });
  await bench.open("glm-9", { MERCURY_CATALOGUE_URL: "none" });

  assert.deepEqual(bench.refreshes(), []);
});

test("mercury models refreshes it", async () => {
  await using bench = setUp(MODELS_DEV);
  bench.service.routes["/zai/models"] = listOf("glm-9");
  const { stdout } = await bench.world.mercury(["models"], { env: bench.env });
  assert.match(stdout, /glm-9 {2}2,000,000 tokens · efforts low, medium\n/);
});

test("a long prompt is charged at its tier, and stated prices outrank every tier", () => {
  const rates = { input: 1, output: 10, cacheRead: 0.5, tiers: [{ above: 1000, input: 2, output: 20 }] };
  const usage = (input_tokens) => ({
    input_tokens,
    cached_input_tokens: 200,
    cache_write_input_tokens: 100,
    output_tokens: 10,
  });
  const costs = [costOf(usage(1000), rates), costOf(usage(1001), rates), costOf(usage(1001), rates, { output: 0 })];
  assert.deepEqual(costs, [1000 / 1e6, 1902 / 1e6, 1702 / 1e6]);
});
