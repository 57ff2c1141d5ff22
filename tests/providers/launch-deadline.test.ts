import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { runRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";

/** A proxy and model server that lists one model, and answers nothing else. */
async function silentServer() {
  const held = [];
  const server = createServer(({ url, socket }, reply) => {
    if (["/api/tags", "/api/ps"].includes(url)) {
      reply.end(JSON.stringify({ models: [{ model: "slow:latest", size: 1 }] }));
    } else held.push(socket);
  }).on("connect", (_request, socket) => held.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    held,
    env: { HTTPS_PROXY: url, MERCURY_LOCAL_PROBE_TARGETS: `ollama=${url}` },
    [Symbol.dispose]() {
      for (const socket of held) socket.destroy();
      server.close();
    },
  };
}

const within = (world, server, model, env) =>
  runRows(world, server, ["--max-time", "1", "--model", model, "Hello"], { env });

test("--max-time ends the search for the address that takes a key", async () => {
  await using world = tempWorld();
  using server = await silentServer();
  const { outcome } = await within(world, server, "qwen3-max", { DASHSCOPE_API_KEY: "made-up-key-0001" });
  assert.equal(outcome.status, "time_limit");
  assert.ok(server.held.length < 3, "it went on to the other addresses");
});

test("--max-time ends the wait for a key command", async () => {
  await using world = tempWorld();
  using server = await silentServer();
  world.settings({ credentials: { keyCommands: { qwen: "sleep 60" } } });
  assert.equal((await within(world, server, "qwen3-max")).outcome.status, "time_limit");
});

test("--max-time ends the wait for a local server to describe its model", async () => {
  await using world = tempWorld();
  using server = await silentServer();
  assert.equal((await within(world, server, "local/slow")).outcome.status, "time_limit");
});
