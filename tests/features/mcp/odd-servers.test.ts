import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, replies, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { openHost } from "../../support/host.ts";
import { resultsOf, worldWith } from "../../support/mcp.ts";
import { runRows } from "../../support/run.ts";
import { ROOT } from "../../support/world.ts";

const ODD = join(ROOT, "tests", "support", "odd-mcp-server.mjs");
const ALLOWED = ["--allowed-tools", "mcp__odd"];
const raw = (line) => calls("mcp__odd__raw", { line });
const text = (text) => ({ type: "text", text });

async function oddServer(style, port = 0) {
  if (style === "stdio") return { entry: { command: "node", args: [ODD] }, [Symbol.dispose]() {} };
  const child = spawn("node", [ODD, style, `${port}`]);
  port = Number(await once(child.stdout, "data"));
  const entry = { type: style === "sse" ? "sse" : "http", url: `http://127.0.0.1:${port}/mcp` };
  return { entry, port, [Symbol.dispose]: () => child.kill("SIGKILL") };
}

for (const style of ["stdio", "json", "stream", "sse"]) {
  test(`over ${style}, an answer is read as it was meant, or its call fails with the reason`, async () => {
    using server = await oddServer(style);
    await using world = worldWith({ odd: server.entry });
    await using model = await scriptedModel([
      raw(`{"jsonrpc":"2.0","id":ID,"result":{"structuredContent":{"mean":NaN,"least":-Infinity,"s":"\\" NaN"}}}`),
      raw(`working...{"id":"ID","result":{"content":"bare"},"error":null,"took":3}`),
      raw(`{"jsonrpc":"2.0","id":ID,"error":"no such row"}`),
      raw(`{"jsonrpc":"2.0","id":ID,"result":{"content":[{"type":"te`),
      raw(`{"result":{"content":[{"type":"te`),
      raw(`{"jsonrpc":"2.0","id":ID,"result":null}`),
      calls("mcp__odd__die"),
      says("Done"),
    ]);
    const results = resultsOf(await runRows(world, model, ["Go", ...ALLOWED]));
    assert.deepEqual(results.slice(0, 3), [
      ["ok", `{"mean":"NaN","least":"-Infinity","s":"\\" NaN"}`],
      ["ok", "bare"],
      ["error", "The MCP server \"odd\" failed: no such row"],
    ]);
    assert.deepEqual(results.slice(3).map(([status]) => status), Array(4).fill("error"));
    for (const [, output] of results.slice(3, 6)) assert.match(output, /answer.*: \{.*"result":/);
    assert.match(results[6][1], /exited|ended|closed/);
  });
}

for (const style of ["stream", "sse"]) {
  test(`over ${style}, a server that died in a call is used again once it is back`, async () => {
    using server = await oddServer(style);
    await using world = worldWith({ odd: server.entry });
    await using model = await scriptedModel([
      calls("mcp__odd__die"),
      says("Gone"),
      calls("mcp__odd__echo"),
      says("Back"),
    ]);
    const host = await openHost(world, model, { flags: ALLOWED });
    await host.prompt("First");
    await host.outcome();
    using _again = await oddServer(style, server.port);
    await host.prompt("Second");
    await host.outcome(2);
    assert.match(host.rows("tool_result")[0].output, /ended.*The call may have run/);
    assert.equal(host.rows("tool_result")[1].output, "{}");
    await host.close();
  });
}

test("a log is not taken for an answer, and an answer to no request fails the call that waits", async () => {
  await using world = worldWith({ odd: { command: "node", args: [ODD] } });
  await using model = await scriptedModel([
    raw(`{"id":ID,"result":{"rows":1}}\n{"jsonrpc":"2.0","id":ID,"result":{"content":"real"}}`),
    raw(`{"jsonrpc":"2.0","id":"other","result":{}}`),
    says("Done"),
  ]);
  const [real, stray] = resultsOf(await runRows(world, model, ["Go", ...ALLOWED]));
  assert.deepEqual(real, ["ok", "real"]);
  assert.match(stray.join(), /^error,.*the id "other", which no request had/);
});

test("a request that is accepted, with no stream to answer it on, fails", async () => {
  using server = await oddServer("json");
  await using world = worldWith({ odd: server.entry });
  await using model = await scriptedModel([raw(""), says("Done")]);
  assert.match(resultsOf(await runRows(world, model, ["Go", ...ALLOWED]))[0].join(), /^error,.*sent no answer/);
});

test("odd schemas are mended, a hopeless one costs only its tool, and results are given whole and once", async () => {
  await using world = worldWith({ odd: { command: "node", args: ["~/odd.mjs"], cwd: "~" } });
  cpSync(ODD, join(world.home, "odd.mjs"));
  const result = (result) => calls("mcp__odd__result", { result });
  await using model = await scriptedModel([
    calls("mcp__odd__echo", { ids__2: ["a"], ids__: 1, page: { _top: 2 } }),
    replies(
      result({ content: [text("Two rows")], structuredContent: { rows: [1, 2] } }),
      result({ content: [text("{ \"a\": 1, \"b\": 2 }")], structuredContent: { a: 1, b: 2 } }),
      result({ content: [text("wrapped")], structuredContent: { result: "wrapped" } }),
      result({ content: [{ ...text("Sent"), annotations: null }, { type: "json", json: 1 }], isError: null }),
    ),
    says("Done"),
  ]);
  const run = await runRows(world, model, ["Go", ...ALLOWED]);

  assert.deepEqual(resultsOf(run), [
    ["ok", `{"ids[]":["a"],"ids__":1,"page":{"$top":2}}`],
    ["ok", "Two rows\n{\"rows\":[1,2]}"],
    ["ok", "{ \"a\": 1, \"b\": 2 }"],
    ["ok", "wrapped"],
    ["ok", "Sent\n{\"type\":\"json\",\"json\":1}"],
  ]);
  const listed = model.requests[0].body.tools.filter(({ name }) => name.startsWith("mcp__"));
  assert.deepEqual(Object.fromEntries(listed.map(({ name, input_schema }) => [name, input_schema])), {
    mcp__odd__raw: { type: "object", properties: { line: { type: "string" } } },
    mcp__odd__result: { type: "object", properties: { result: {} } },
    mcp__odd__die: { type: "object", properties: {} },
    mcp__odd__echo: {
      type: "object",
      properties: {
        ids__2: { type: "array", items: {} },
        ids__: { type: "integer" },
        page: { type: "object", properties: { _top: { type: "integer" } } },
      },
      required: ["ids__2"],
    },
  });
  assert.deepEqual(run.ofType("notice").map(({ text }) => text), [
    "Leaving out a tool of the MCP server \"odd\": \"hopeless\", since its inputSchema does not describe an object",
  ]);
});

test("a server that says too little of itself still serves", async () => {
  for (const greeting of [{}, { serverInfo: { version: 2 }, capabilities: { tools: true, prompts: false } }]) {
    await using world = worldWith({
      odd: { command: "node", args: [ODD], env: { GREETING: JSON.stringify(greeting) } },
    });
    await using model = await scriptedModel([raw(`{"id":ID,"result":{"content":"here"}}`), says("Done")]);
    assert.deepEqual(resultsOf(await runRows(world, model, ["Go", ...ALLOWED])), [["ok", "here"]]);
  }
});

test("a server that says nothing is shown as silent, given up on with the remedy, and used again", async () => {
  using server = await oddServer("stdio");
  await using world = worldWith({ odd: server.entry }, { silenceMs: 1000 });
  await using model = await scriptedModel([raw(""), calls("mcp__odd__echo"), says("Done")]);
  const run = await runRows(world, model, ["Go", ...ALLOWED]);
  const [[status, output], next] = resultsOf(run);
  assert.deepEqual([status, next], ["error", ["ok", "{}"]]);
  assert.match(output, /^The MCP server "odd" failed: it sent nothing for 1 s.*may have run.*kit\.silenceMs/);
  assert.match(run.stdout, /"type":"tool_update".*No word from the server for 1 s; the limit is 1 s/);
});
