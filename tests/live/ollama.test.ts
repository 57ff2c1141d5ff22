import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { runRows, startRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";
import { condaPrograms, run } from "./support/cache.ts";
import { smallChatModel } from "./support/llama.ts";
import { freePort, startServer } from "./support/server.ts";

test("a run on Ollama sets the window, and a prompt that would not fit is set aside openly instead of cut", async () => {
  const ollama = join(await condaPrograms("ollama", "ollama=*=cpu*"), "ollama");
  await using world = tempWorld({ Modelfile: `FROM ${await smallChatModel()}\nPARAMETER temperature 0\n` });
  const port = await freePort();
  const ollamaEnv = { HOME: world.home, OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1" };
  await using server = await startServer([ollama, "serve"], { port, readyPath: "/api/tags", env: ollamaEnv });
  await run(ollama, ["create", "small"], { cwd: world.project, env: ollamaEnv });

  const env = { MERCURY_LOCAL_BASE_URL: server.url, MERCURY_MAX_OUTPUT_TOKENS: "200" };
  const { status, answer, models } = (await runRows(world, { env }, ["What is the capital of France?"])).outcome;
  assert.deepEqual([status, Object.keys(models)], ["completed", ["local/small:latest"]]);
  assert.match(answer, /Paris/);
  const loaded = await (await fetch(`${server.url}/api/ps`)).json();
  assert.equal(loaded.models[0].context_length, 8192);

  // Each digit is a token, so this is far longer than its size suggests, and only the server can tell.
  const tooLong = startRows(world, { env }, ["1234567890".repeat(1000)]);
  await Promise.race([tooLong.shown("input_set_aside"), tooLong.exited]);
  tooLong.child.kill();
  assert.deepEqual((await tooLong.exited).ofType("notice").map(({ code }) => code), ["input_set_aside"]);
});
