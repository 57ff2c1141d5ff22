import assert from "node:assert/strict";
import { test } from "node:test";
import { isSmall } from "../../../lib/providers/is-small.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { forward, jsonService, listOf } from "../../providers/services.ts";
import { runRows } from "../../support/run.ts";
import { openTerminal } from "../../support/terminal.ts";
import { caller, resultsFor, shown, user } from "../../support/wires.ts";
import { tempWorld } from "../../support/world.ts";

const sent = (request) => request.messages.map(({ text }) => text).join("\n");
const asSmall = (world, { env }, more) => world.settings({ models: { [env.MERCURY_MODEL]: { small: true } }, ...more });

test("size and window make a model small", () => {
  const ids = [
    "qwen3:4b",
    "SmolLM2-135M-Instruct",
    "llama-3.1-8b-instant",
    "qwen3-30b-a3b",
    "gpt-oss:20b",
    "MiniMax-M4",
  ];
  assert.deepEqual(ids.map((id) => isSmall(id, {})), [true, true, true, false, false, false]);
  assert.deepEqual([{ parameters: 3e9 }, { contextWindow: 8192 }].map((traits) => isSmall("mine", traits)), [
    true,
    true,
  ]);
});

test("a small model gets few flat tools, and the files that the prompt names, under the Read rules", async () => {
  await using world = tempWorld({
    "a.js": "require('./b');",
    "b.js": "the body of b",
    "key.txt": "hidden",
    "c.js": "unnamed",
  });
  await using model = await scriptedModel([says("Done")]);
  asSmall(world, model, { guardrails: { deny: ["Read(key.txt)"] } });
  await runRows(world, model, ["Look at `node a.js` and key.txt."]);
  const [request] = model.requests;
  const tools = request.body.tools.map(({ name, input_schema }) => `${name} ${input_schema.required}`);
  assert.deepEqual(tools, [
    "Read path",
    "Grep query",
    "Bash command",
    "Edit path,old,new",
    "Write path,content",
    "Append path,content",
  ]);
  assert.deepEqual(sent(request).match(/^require.*|the body of b|hidden|unnamed|ToolSearch/gm), [
    "require('./b');",
    "the body of b",
  ]);
});

test("its calls are met halfway, and rules for Edit hold for Append", async () => {
  await using world = tempWorld({ "src/a.py": "x\r\nx", "locked.txt": "a\n" });
  await using model = await scriptedModel([
    calls("Append", { path: "locked.txt", content: "b" }),
    calls("Append", { path: "/mercury-has-no-such/../src/a.py", content: "def f(a):" }),
    calls("Grep", { query: "/f(a)/" }),
    says("Done"),
  ]);
  asSmall(world, model, { guardrails: { deny: ["Edit(locked.txt)"] } });
  const { ofType } = await runRows(world, model, ["Add f", "--mode", "flow"]);
  assert.deepEqual([ofType("tool_result")[0].status, world.read("src/a.py")], ["refused", "x\r\nx\r\ndef f(a):\r\n"]);
  assert.match(model.toolResults()[1], /The file now holds:\nx\r?\nx\r?\ndef f/);
  assert.match(model.toolResults()[2], /src\/a\.py[^]*def f\(a\)/);
  assert.match(model.requests[1].messages.at(-1).text, /The task: Add f/);
});

test("where the server can, each reply is held to a schema and read as a call or the answer", async () => {
  const call = "{\"thought\": \"Look\", \"tool\": \"Read\", \"path\": \"a\"}";
  const answer = "{\"thought\":\"Seen\",\"tool\":\"Answer\",\"text\":\"It is \\\"1\\\"\"}";
  await using model = await scriptedModel([
    says([...call]),
    says(answer),
    says(call.slice(0, -3), { stop: "max_tokens" }),
  ]);
  const { ask } = caller(model.url, "ollama", { isSmall: true, quirks: { constrain: (format) => ({ format }) } });
  const first = await ask();
  assert.deepEqual(shown(first), [
    { type: "reasoning", text: "Look" },
    { type: "tool_call", name: "Read", input: { path: "a" } },
  ]);
  const second = await ask([user("Hello"), first.message, ...resultsFor(first.message, "1")]);
  assert.deepEqual(shown(second).at(-1), { type: "text", text: "It is \"1\"" });
  const { format, tools, messages } = model.requests[1].body;
  assert.deepEqual(
    [format.anyOf.map(({ properties }) => properties.tool.const), tools, messages[2].content],
    [["Read", "Answer"], undefined, call],
  );
  assert.equal(shown(await ask()).at(-1).cut, true);
});

const SERVERS = {
  llamacpp: { "/v1/models": listOf("tiny-3b"), "/props": { default_generation_settings: { n_ctx: 32_768 } } },
  lmstudio: { "/api/v1/models": { models: [{ key: "tiny-3b", loaded_instances: [{}] }] } },
  vllm: { "/v1/models": listOf("tiny-3b") },
};

for (const [kind, routes] of Object.entries(SERVERS)) {
  test(`a run on ${kind} holds a small model's replies to a schema`, async () => {
    await using world = tempWorld({ "a.txt": "42" });
    await using model = await scriptedModel([
      says(JSON.stringify({ thought: "Look", tool: "Bash", command: "cat a.txt" })),
      says(JSON.stringify({ thought: "Seen", tool: "Answer", text: "It is 42" })),
    ], { wire: "chat" });
    await using server = jsonService({
      ...routes,
      "/v1/chat/completions": (request) => forward(request, model.url + request.path),
    });
    const env = { MERCURY_LOCAL_PROBE_TARGETS: `${kind}=${server.url}` };
    const { outcome, ofType } = await runRows(world, { env }, ["Go", "--model", "local/tiny-3b"]);
    assert.deepEqual([ofType("tool_result").map(({ output }) => output), outcome.answer], [["42"], "It is 42"]);
    const { response_format, tools } = model.requests[0].body;
    assert.deepEqual(
      [response_format.json_schema.schema.anyOf.map(({ properties }) => properties.tool.const), tools],
      [["Read", "Grep", "Bash", "Edit", "Write", "Append", "Answer"], undefined],
    );
  });
}

test("a tiny model is not held to a schema, under which it would never answer", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hello")], { wire: "chat" });
  await using server = jsonService({
    "/v1/models": listOf("tiny-135m"),
    "/v1/chat/completions": (request) => forward(request, model.url + request.path),
  });
  const env = { MERCURY_LOCAL_PROBE_TARGETS: `vllm=${server.url}` };
  const { outcome } = await runRows(world, { env }, ["Hi", "--model", "local/tiny-135m"]);
  assert.deepEqual([outcome.answer, model.requests[0].body.response_format], ["Hello", undefined]);
});

test("a tool whose call gave the same twice is left out of the next reply's schema", async () => {
  const call = says("{\"thought\": \"Look\", \"tool\": \"Read\", \"path\": \"a\"}");
  await using model = await scriptedModel([call, call, call, call]);
  const { ask } = caller(model.url, "ollama", { isSmall: true, quirks: { constrain: (format) => ({ format }) } });
  const messages = [user("Hello")];
  for (const result of ["same", "same", "new", "new"]) {
    const { message } = await ask([...messages]);
    messages.push(message, ...resultsFor(message, result));
  }
  assert.deepEqual(model.requests.map(({ body }) => body.format.anyOf.length), [2, 2, 1, 2]);
});

test("a session opens with the project's files, and in a trusted chat with its changes", async () => {
  await using world = tempWorld({ "a.txt": "a", "src/b.txt": "b", "odd\nname": "", "key.pem": "" });
  world.git("init", "-q");
  world.git("add", "a.txt", "src", "odd\nname");
  world.git("commit", "-qm", "Start");
  world.write("a.txt", "changed");
  world.settings({ guardrails: { deny: ["Read(*.pem)"] } });
  await using model = await scriptedModel([says("One"), says("Two"), says("Three")]);
  await runRows(world, model, ["Go", "--trust"]);
  await runRows(world, model, ["Go", "--trust", "-c"]);
  await using terminal = openTerminal(world, ["--trust", "Go"], { env: model.env });
  await terminal.waitFor("Three");
  const files = "Files at the start: a.txt, \"odd\\nname\", src/";
  const pictures = model.requests.map((request) => sent(request).match(/^(Files at the start|Uncommitted).*/gm));
  assert.deepEqual(pictures, [[files], [files], [files, "Uncommitted changes: M a.txt, 1 more"]]);
});
