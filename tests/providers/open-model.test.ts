import assert from "node:assert/strict";
import { test } from "node:test";
import { UsageError } from "../../lib/protocol/errors.ts";
import { sleep } from "../../lib/protocol/waiting.ts";
import { accountOf } from "../../lib/providers/accounts/address.ts";
import { keyCredential } from "../../lib/providers/accounts/credential.ts";
import { FAMILIES, isKeyVariable } from "../../lib/providers/families.ts";
import { openModel } from "../../lib/providers/open-model.ts";
import { signInWithKey } from "../../lib/providers/sign-in/sign-in.ts";
import { says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { tempWorld } from "../support/world.ts";
import { ask, chatReply, contextOf, jsonService, listOf, refusing } from "./services.ts";

const KEY = "made-up-key-0001";

function setUp(routes = {}) {
  const world = tempWorld();
  const service = jsonService(routes);
  return {
    world,
    service,
    open: (id, env = {}, settings = {}) => openModel(id, contextOf(world, { ...service.env, ...env }, settings)),
    lastBody: () => service.requests.at(-1).body,
    [Symbol.asyncDispose]: () => Promise.all([world[Symbol.asyncDispose](), service[Symbol.asyncDispose]()]),
  };
}

test("a Claude id or word with a key in the environment opens without a request", async () => {
  await using bench = setUp();
  const env = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: undefined };
  const ids = [];
  for (const id of [undefined, "Sonnet", "haiku", "claude-opus-4-5"]) ids.push((await bench.open(id, env)).id);
  assert.deepEqual(ids, ["claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5", "claude-opus-4-5"]);
  assert.deepEqual(bench.service.requests, []);
});

test("a Claude id that Mercury does not know must be on the provider's list, or in settings", async () => {
  await using world = tempWorld();
  await using service = jsonService({ "/v1/models": listOf("claude-brand-new") });
  const env = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: service.url };
  const open = (id, settings) => openModel(id, contextOf(world, env, settings));
  assert.equal((await open("claude-brand-new")).id, "claude-brand-new");
  await assert.rejects(open("claude-sonet-5-5"), /Anthropic does not list it/);
  assert.equal((await open("claude-private", { models: { "claude-private": {} } })).id, "claude-private");
});

test("the flag beats MERCURY_MODEL, which beats engine.model", async () => {
  await using bench = setUp();
  const [env, settings] = [{ ANTHROPIC_API_KEY: KEY }, { engine: { model: "claude-c" } }];
  assert.equal((await bench.open("claude-a", { ...env, MERCURY_MODEL: "claude-b" }, settings)).id, "claude-a");
  assert.equal((await bench.open(undefined, { ...env, MERCURY_MODEL: "claude-b" }, settings)).id, "claude-b");
  assert.equal((await bench.open(undefined, env, settings)).id, "claude-c");
});

test("what cannot be used is refused in one line that names the remedy", async () => {
  await using bench = setUp();
  const direct = { ANTHROPIC_BASE_URL: undefined };
  const cases = [
    [undefined, {}, /^Cannot start: not signed in to any provider; set a key such as ANTHROPIC_API_KEY, .*$/],
    ["gpt-5.5", {}, /^Cannot use OpenAI: there is no key; set OPENAI_API_KEY or run mercury auth login openai$/],
    ["llama-9", direct, /^Cannot use the model "llama-9": no provider has ids like that; see mercury models$/],
    ["", {}, /^Cannot use the model "": /],
    ["groq/", {}, /name a model after the slash/],
    ["compat/box/m", {}, /there is no such endpoint/],
    ["local/m", {}, /no local server has a model/],
    ["opus", { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: "gateway:80" }, /"gateway:80" from ANTHROPIC_BASE_URL/],
    ["opus", { ANTHROPIC_API_KEY: KEY, MERCURY_MAX_OUTPUT_TOKENS: "lots" }, /MERCURY_MAX_OUTPUT_TOKENS="lots"/],
    [undefined, { MERCURY_LOCAL_PROBE_TARGETS: "olama=x" }, /"olama=x" from MERCURY_LOCAL_PROBE_TARGETS/],
  ];
  for (const [id, env, message] of cases) await assert.rejects(bench.open(id, env), { message });
});

test("a variable that other programs use never picks the provider, and serves once it is picked", async () => {
  await using bench = setUp();
  const env = { HF_TOKEN: KEY, GOOGLE_API_KEY: KEY, MODEL_API_KEY: KEY };
  await assert.rejects(bench.open(undefined, env), /name a model of Gemini with --model/);
  assert.equal((await bench.open("gemini-3.5-flash", env)).family, "gemini");
  assert.equal((await bench.open(undefined, { ...env, GEMINI_API_KEY: KEY })).family, "gemini");
});

test("a list is fetched once, again for an id that it lacks, and decides what is refused", async () => {
  await using bench = setUp({ "/groq/models": listOf({ id: "fast", context_window: 9000 }, "whisper-large") });
  const env = { GROQ_API_KEY: KEY };
  await bench.open("groq/fast", env);
  assert.equal((await bench.open("groq/fast", env)).facts.contextWindow, 9000);
  assert.equal(bench.service.requests.length, 1);

  await assert.rejects(bench.open("groq/whisper-large", env), UsageError);
  bench.service.routes["/groq/models"] = listOf("new");
  assert.equal((await bench.open("groq/new", env)).id, "groq/new");
  bench.service.routes["/groq/models"] = refusing("down", 500);
  assert.equal((await bench.open("groq/unchecked", env)).id, "groq/unchecked");
});

test("a bare word is the newest of its line", async () => {
  const models = listOf("glm-5.9", "glm-5.10", "glm-6-flash", "embedding-9");
  await using bench = setUp({ "/zai/models": models });
  assert.equal((await bench.open("glm", { ZAI_API_KEY: KEY })).id, "glm-5.10");
  assert.equal((await bench.open("kimi", { MOONSHOT_API_KEY: KEY })).id, "kimi-k3.1-pro");
});

test("prefixes, short forms, routing hints and case become the id on the wire", async () => {
  await using bench = setUp({
    "/fireworks/models": listOf("accounts/fireworks/models/k2"),
    "/huggingface/models": listOf("org/m"),
    "/minimax/models": listOf("MiniMax-M9"),
    "/openrouter/models": listOf("deepseek/deepseek-x"),
    "*": () => chatReply(),
  });
  const env = { FIREWORKS_API_KEY: KEY, HF_TOKEN: KEY, MINIMAX_API_KEY: KEY, OPENROUTER_API_KEY: KEY };
  const seen = [];
  for (const id of ["fireworks/k2", "huggingface/org/m:groq", "minimax-m9", "openrouter/deepseek/deepseek-x"]) {
    const model = await bench.open(id, env);
    await ask(model);
    seen.push([model.id, bench.lastBody().model]);
  }
  assert.deepEqual(seen, [
    ["fireworks/k2", "accounts/fireworks/models/k2"],
    ["huggingface/org/m:groq", "org/m:groq"],
    ["MiniMax-M9", "MiniMax-M9"],
    ["openrouter/deepseek/deepseek-x", "deepseek/deepseek-x"],
  ]);
});

test("each family's quirks reach the request", async () => {
  await using bench = setUp({ "*": ({ path }) => (path.endsWith("/models") ? listOf() : chatReply()) });
  const env = Object.fromEntries(FAMILIES.map(({ keyVariables }) => [keyVariables[0], KEY]));
  async function extras(id, settings) {
    await ask(await bench.open(id, { ...env, MERCURY_MAX_OUTPUT_TOKENS: "99" }, settings), "Hi", { effort: "max" });
    const { model: _model, messages: _messages, stream: _stream, stream_options: _options, ...rest } = bench.lastBody();
    return rest;
  }
  const [cap, cacheKey] = [{ max_tokens: 99 }, { prompt_cache_key: "session-1" }];
  assert.deepEqual(await extras("deepseek-v4-pro"), { ...cap, reasoning_effort: "max", thinking: { type: "enabled" } });
  assert.deepEqual(await extras("deepseek-v4-pro", { engine: { reasoning: false } }), {
    ...cap,
    thinking: { type: "disabled" },
  });
  assert.deepEqual(await extras("kimi-k3"), { max_completion_tokens: 99, reasoning_effort: "max" });
  assert.deepEqual(await extras("MiniMax-M3"), { max_completion_tokens: 99, reasoning_split: true });
  assert.deepEqual(await extras("mistral-medium-latest"), { ...cap, ...cacheKey, reasoning_effort: "high" });
  assert.deepEqual(await extras("codestral-latest"), { ...cap, ...cacheKey });
  assert.deepEqual(await extras("qwen3-max"), { ...cap, enable_thinking: true });
  assert.deepEqual(await extras("nous/a/b"), { ...cap, reasoning: { effort: "high" } });
  assert.deepEqual(await extras("together/a/b"), {
    ...cap,
    reasoning: { enabled: true },
    prompt_cache_key: "session-1",
  });
  assert.deepEqual(await extras("openrouter/anthropic/claude-x"), {
    ...cap,
    reasoning: { effort: "high" },
  });
  assert.deepEqual(await extras("groq/a", { models: { "groq/a": { efforts: ["low"] } } }), {
    max_completion_tokens: 99,
    reasoning_effort: "low",
  });
  await extras("zen/glm-5");
  assert.equal(bench.service.requests.at(-1).headers["x-opencode-session"], "session-1");
});

test("a gateway takes ids that no family claims, and pins rename a model on the wire", async () => {
  await using world = tempWorld();
  await using server = await scriptedModel([says("a"), says("b")]);
  const context = contextOf(world, server.env, { engine: { pins: { "claude-sonnet-5-5": "served-as" } } });
  await ask(await openModel("house-model", context));
  const pinned = await ask(await openModel("sonnet", context));
  assert.deepEqual(server.requests.map(({ body }) => body.model), ["house-model", "served-as"]);
  assert.deepEqual([pinned.message.model, pinned.costUsd], ["claude-sonnet-5-5", 0.0003]);
});

test("the roster and disabled providers limit both a named model and the default", async () => {
  await using bench = setUp();
  const env = { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY };
  const roster = { engine: { roster: ["kimi-k3", "sonnet", "gpt-5*"] } };
  assert.equal((await bench.open(undefined, env, roster)).id, "claude-sonnet-5-6");
  assert.equal((await bench.open("gpt-5.5", env, roster)).id, "gpt-5.5");
  await assert.rejects(bench.open("opus", env, roster), /engine.roster allows only kimi-k3, sonnet, gpt-5\*/);
  const disabled = { engine: { disabledProviders: ["claude"] } };
  assert.equal((await bench.open(undefined, env, disabled)).family, "openai");
  await assert.rejects(bench.open("opus", env, disabled), /disabledProviders turns off anthropic/);
});

test("custom endpoints carry their own key and headers, and need no key", async () => {
  await using bench = setUp({ "*": () => chatReply() });
  const { url, requests } = bench.service;
  const box = {
    baseUrl: `${url}/box/`,
    models: ["org/m"],
    headers: { "x-team": "a" },
    sessionAffinityHeader: "x-session",
  };
  const env = {
    MERCURY_COMPAT_MY_BOX_API_KEY: KEY,
    MERCURY_COMPAT_BASE_URL: `${url}/plain`,
    MERCURY_COMPAT_MODELS: "org/n, o",
  };
  const settings = { compatProvider: { "my-box": box } };
  const reply = await ask(await bench.open("compat/my-box/org/m", env, settings));
  await ask(await bench.open("compat/org/n", env, settings));
  assert.equal(reply.costUsd, undefined);
  assert.deepEqual(
    requests.map((
      { path, body, headers },
    ) => [path, body.model, headers.authorization, headers["x-team"], headers["x-session"]]),
    [
      ["/box/chat/completions", "org/m", `Bearer ${KEY}`, "a", "session-1"],
      ["/plain/chat/completions", "org/n", undefined, undefined, undefined],
    ],
  );
  assert.equal((await bench.open(undefined, env)).id, "compat/org/n");
});

test("a price comes from settings, then from the provider, then from the catalogue, and is never made up", async () => {
  let usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 400 } };
  await using bench = setUp({ "*": ({ path }) => (path.endsWith("/models") ? listOf() : chatReply(usage)) });
  const env = { OPENROUTER_API_KEY: KEY, GROQ_API_KEY: KEY };
  const cost = async (id, prices) => (await ask(await bench.open(id, env, { models: { [id]: { prices } } }))).costUsd;
  assert.equal(await cost("groq/unheard-of"), undefined);
  assert.equal(await cost("groq/unheard-of", { input: 1 }), undefined);
  assert.equal(await cost("groq/unheard-of", { input: 1, output: 10 }), 0.002);
  assert.equal(await cost("groq/unheard-of", { input: 1, output: 10, cacheRead: 0 }), 0.0016);
  assert.equal((await cost("groq/qwen/qwen3.8-27b")).toFixed(6), "0.001200");
  usage = { ...usage, cost: 0.5 };
  assert.equal(await cost("openrouter/a/b"), 0.5);
  assert.equal(await cost("openrouter/a/b", { input: 0, output: 0 }), 0);
});

test("a key command runs once, again after a 401, and its failure is explained", async () => {
  const answers = [chatReply, refusing("expired"), chatReply];
  await using bench = setUp({ "/deepseek/chat/completions": () => answers.shift()() });
  const withCommand = (command) =>
    bench.open("deepseek-v4-pro", {}, { credentials: { keyCommands: { deepseek: command } } });
  const model = await withCommand("echo run >> runs; echo key-$(grep -c run runs); echo notes");
  await ask(model);
  await ask(model);
  assert.deepEqual(bench.service.requests.map(({ headers }) => headers.authorization), [
    "Bearer key-1",
    "Bearer key-1",
    "Bearer key-2",
  ]);
  await assert.rejects(ask(await withCommand("echo locked >&2; exit 3")), /its key command exited with 3 \(locked\)/);
  await assert.rejects(ask(await withCommand("true")), /its key command printed nothing/);
});

test("a key that cannot travel in a header is refused without being shown", async () => {
  await using bench = setUp();
  const model = await bench.open("claude-opus-5-6", { ANTHROPIC_API_KEY: "top-secret\nmore" });
  await assert.rejects(
    ask(model),
    ({ message }) => /from ANTHROPIC_API_KEY/.test(message) && !/top-secret/.test(message),
  );
});

test("the address at which a key works is found once and remembered", async () => {
  await using bench = setUp({ "/east/models": refusing("wrong region"), "/west/models": listOf("qwen3-max") });
  const { url } = bench.service;
  const family = {
    ...FAMILIES.find(({ id }) => id === "qwen"),
    baseUrl: url,
    addressesFor: () => [`${url}/east`, `${url}/west`],
  };
  for (const _ of [1, 2]) {
    assert.equal((await accountOf(family, keyCredential(KEY), contextOf(bench.world))).baseUrl, `${url}/west`);
  }
  assert.deepEqual(bench.service.paths(), ["/east/models", "/west/models"]);
});

test("key variables are known by name, custom endpoints' included", () => {
  const names = [
    "CO_API_KEY",
    "hf_token",
    "MERCURY_COMPAT_MY_BOX_API_KEY",
    "MERCURY_COMPAT_API_KEY",
    "PATH",
    "MERCURY_COMPAT_LABEL",
  ];
  assert.deepEqual(names.map(isKeyVariable), [true, true, true, true, false, false]);
});

test("<family>/<id> names any model of any family", async () => {
  await using bench = setUp({
    "/openai/models": listOf("o9", "gpt-5.5"),
    "/qwen/models": listOf("glm-5.3", "qwen4-max"),
  });
  const env = { OPENAI_API_KEY: KEY, DASHSCOPE_API_KEY: KEY, MISTRAL_API_KEY: KEY, ANTHROPIC_API_KEY: KEY };
  const cases = {
    "openai/o9": ["openai", "openai/o9"],
    "openai/gpt-5.5": ["openai", "gpt-5.5"],
    "qwen/glm-5.3": ["qwen", "qwen/glm-5.3"],
    "qwen4-max": ["qwen", "qwen4-max"],
    "magistral-medium-latest": ["mistral", "magistral-medium-latest"],
    "anthropic/claude-opus-5-6": ["anthropic", "claude-opus-5-6"],
    "anthropic/openai/gpt-5.5": ["anthropic", "anthropic/openai/gpt-5.5"],
    // There is no key for Gemini, and ANTHROPIC_BASE_URL names a gateway.
    "gemini/gemini-4-neon": ["anthropic", "gemini/gemini-4-neon"],
  };
  for (const [given, expected] of Object.entries(cases)) {
    const { family, id } = await bench.open(given, env);
    assert.deepEqual([family, id], expected);
  }
});

test("a default is a model for coding, and the same from a variable as from a sign-in", async () => {
  const cases = {
    anthropic: ["claude-opus-9", listOf("claude-sonnet-10", "claude-opus-9")],
    gemini: [
      "gemini-3.10-flash",
      listOf("gemini-4-neon", "gemini-3.10-flash", "gemini-3.8-flash", "gemini-5-flash-lite"),
    ],
    groq: ["groq/openai/gpt-oss-120b", listOf("zeta-1b", "openai/gpt-oss-120b", "allam-2-7b")],
  };
  for (const [name, [expected, list]] of Object.entries(cases)) {
    const family = FAMILIES.find(({ id }) => id === name);
    await using withVariable = setUp({ "*": list });
    await using signedIn = setUp({ "*": list });
    await signInWithKey(family, KEY, contextOf(signedIn.world, signedIn.service.env));
    const variable = family.keyVariables.findLast((variable) => variable.endsWith("_KEY"));

    const ids = [(await withVariable.open(undefined, { [variable]: KEY })).id, (await signedIn.open()).id];

    assert.deepEqual(ids, [expected, expected]);
  }
});

test("a Coding Plan key that finds no credit at Z.AI's general address goes to the plan's", async () => {
  const unpaid = refusing("Insufficient balance or no resource package. Please recharge.", 429);
  const [general, plan] = ["/api/paas/v4/chat/completions", "/api/coding/paas/v4/chat/completions"];
  await using bench = setUp({ [general]: unpaid, [plan]: () => chatReply() });
  const env = { ZAI_API_KEY: KEY, MERCURY_ZAI_API_BASE: `${bench.service.url}/api/paas/v4` };
  const model = await bench.open("glm-5.4", env);

  await ask(model);
  await ask(model);
  assert.deepEqual(bench.service.paths(), [general, plan, plan]);

  bench.service.routes[plan] = refusing("No plan", 403);
  await assert.rejects(ask(await bench.open("glm-5.4", env)), { kind: "billing", message: /Please recharge/ });
});

test("an OAuth token for Anthropic goes with its beta header, wherever it was put", async () => {
  await using world = tempWorld();
  await using server = await scriptedModel(() => says("Hi"));
  const tokens = { MERCURY_OAUTH_TOKEN: KEY, ANTHROPIC_API_KEY: "sk-ant-oat01-made-up", ANTHROPIC_AUTH_TOKEN: KEY };
  for (const [variable, token] of Object.entries(tokens)) {
    await ask(await openModel(server.id, contextOf(world, { ANTHROPIC_BASE_URL: server.url, [variable]: token })));
  }
  assert.deepEqual(server.requests.map(({ headers }) => [headers.authorization, headers["anthropic-beta"]]), [
    [`Bearer ${KEY}`, "oauth-2025-04-20"],
    ["Bearer sk-ant-oat01-made-up", "oauth-2025-04-20"],
    [`Bearer ${KEY}`, undefined],
  ]);
});

test("a custom endpoint can speak Messages or Gemini, and takes that maker's facts but not its prices", async () => {
  await using world = tempWorld();
  await using server = await scriptedModel(() => says("Hi"));
  const compatProvider = {
    a: { baseUrl: `${server.url}/v1`, dialect: "messages", models: ["claude-opus-5-6"] },
    g: { baseUrl: `${server.url}/v1beta`, dialect: "gemini", models: ["gemini-4-neon"] },
  };
  const context = contextOf(
    world,
    { MERCURY_COMPAT_A_API_KEY: KEY, MERCURY_COMPAT_G_API_KEY: KEY },
    { compatProvider },
  );
  for (const id of ["compat/a/claude-opus-5-6", "compat/g/gemini-4-neon"]) {
    const model = await openModel(id, context);
    assert.deepEqual([model.facts.contextWindow >= 1e6, (await ask(model)).costUsd], [true, undefined]);
  }
  assert.deepEqual(
    server.requests.map(({ path, headers }) => [path, headers["x-api-key"], headers["x-goog-api-key"]]),
    [
      ["/v1/messages", KEY, undefined],
      ["/v1beta/models/gemini-4-neon:streamGenerateContent", undefined, KEY],
    ],
  );
});

test("an effort that a model does not take is not dropped in silence", async () => {
  await using world = tempWorld();
  await using server = await scriptedModel([says("Hi")], { wire: "responses" });
  const { stderr } = await world.mercury(["run", "--model", "gpt-4.1", "--effort", "high", "Hello"], {
    env: server.env,
  });
  assert.match(stderr, /The effort "high" was not sent: gpt-4.1 is not known to take one/);
});

test("a launch that is out of time, or interrupted, waits for neither a list nor the catalogue", async () => {
  await using world = tempWorld();
  const hurry = new AbortController();
  const { promise: opened, resolve } = Promise.withResolvers();
  // The list would refuse this id, had it been waited for.
  await using service = jsonService({
    "*": () => (hurry.abort(), Promise.race([opened, sleep(3000)]).then(() => listOf("other"))),
  });
  const env = { ...service.env, GROQ_API_KEY: "made-up-key", MERCURY_CATALOGUE_URL: service.url };

  const model = await openModel("groq/new", { ...contextOf(world, env), hurry: hurry.signal }).finally(resolve);

  assert.equal(model.id, "groq/new");
});
