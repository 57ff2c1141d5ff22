// `models check` against real servers. The small model was trained without tools, so it can prove only some checks.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { scriptedModel } from "../../lib/testing/scripted-model.ts";
import { passesChecks } from "../providers/services.ts";
import { tempWorld } from "../support/world.ts";
import { cached, condaPrograms, run } from "./support/cache.ts";
import { llamaServer, smallChatModel } from "./support/llama.ts";
import { freePort, startServer } from "./support/server.ts";

async function check(world, env, ...words) {
  const { stdout, stderr } = await world.mercury(["models", "check", "--json", ...words], {
    env: { MERCURY_MAX_OUTPUT_TOKENS: "120", ...env },
  });
  assert.equal(stderr, "");
  const { checks } = JSON.parse(stdout);
  return Object.fromEntries(checks.map(({ check, status, detail }) => [check, `${status}: ${detail}`]));
}

/** The server took every request, and whatever failed was the model's own doing. */
function assertServed(found) {
  assert.match(found.answer, /^ok: /);
  assert.match(found["tool call"], /^ok: |^failed: it made no usable call/);
  assert.match(found["tool result"], /^ok: |^skipped: there was no call|^failed: it was given/);
  assert.match(found.picture, /^skipped: it is not known to see/);
}

test("llama.cpp answers, takes the tool conversation and reports its cache", async () => {
  await using server = await llamaServer("--ctx-size", "8192");
  await using world = tempWorld();
  const found = await check(world, { MERCURY_LOCAL_BASE_URL: server.url });
  assertServed(found);
  assert.match(found["cache hit"], /^ok: /);
});

test("Ollama answers and takes the tool conversation", async () => {
  const ollama = join(await condaPrograms("ollama", "ollama=*=cpu*"), "ollama");
  await using world = tempWorld({ Modelfile: `FROM ${await smallChatModel()}\nPARAMETER temperature 0\n` });
  const port = await freePort();
  const env = { HOME: world.home, OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1" };
  await using server = await startServer([ollama, "serve"], { port, readyPath: "/api/tags", env });
  await run(ollama, ["create", "small"], { cwd: world.project, env });
  assertServed(await check(world, { MERCURY_LOCAL_BASE_URL: server.url }));
});

test("through a LiteLLM proxy, every check passes on each dialect, with a strict scripted model behind it", async (t) => {
  const folder = await cached("litellm", async (folder) => {
    await run("python3", ["-m", "venv", folder]);
    await run(join(folder, "bin/pip"), ["install", "--quiet", "--no-compile", "litellm[proxy]"]);
  });
  await using model = await scriptedModel(passesChecks);
  const upstream = (model_name, more) => ({ model_name, litellm_params: { api_key: "made-up", ...more } });
  const model_list = [
    upstream("claude-sonnet-5-5", { model: "anthropic/claude-sonnet-5-5", api_base: model.url }),
    upstream("gpt-5.5", { model: "openai/gpt-5.5", api_base: `${model.url}/v1` }),
    upstream("gemini-3.5-flash", { model: "gemini/gemini-3.5-flash", api_base: `${model.url}/v1beta` }),
  ];
  await using world = tempWorld({
    "proxy.yaml": { model_list, general_settings: { master_key: "sk-made-up-master-key" } },
  });
  const port = await freePort();
  await using proxy = await startServer(
    [join(folder, "bin/litellm"), "--config", world.path("proxy.yaml"), "--host", "127.0.0.1", "--port", port],
    {
      port,
      readyPath: "/health/liveliness",
      // Otherwise it would fetch these from the internet.
      env: { HOME: world.home, LITELLM_LOCAL_MODEL_COST_MAP: "True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True" },
    },
  );

  const cases = [
    ["chat-completions", "/v1", "claude-sonnet-5-5"],
    ["messages", "", "claude-sonnet-5-5"],
    ["responses", "/v1", "gpt-5.5"],
    ["gemini", "/v1beta", "gemini-3.5-flash"],
  ];
  for (const [dialect, path, name] of cases) {
    await t.test(dialect, async () => {
      const id = `compat/proxy/${name}`;
      world.settings({
        compatProvider: { proxy: { baseUrl: proxy.url + path, dialect, models: [name] } },
        models: { [id]: { images: true, reasoning: true } },
      });
      const found = await check(world, { MERCURY_COMPAT_PROXY_API_KEY: "sk-made-up-master-key" }, id);
      assert.deepEqual(Object.entries(found).filter(([, finding]) => !finding.startsWith("ok")), []);
    });
  }
});
