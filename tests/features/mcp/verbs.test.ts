import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { FIXTURE, fixture, resultsOf, survivors, worldWith } from "../../support/mcp.ts";
import { runRows } from "../../support/run.ts";
import { BUILDS, jsonLines, tempWorld } from "../../support/world.ts";

const mcp = (world, ...words) => world.mercury(["mcp", ...words], { env: { TOKEN: "real-value-123" } });

test("add keeps other servers, comments and references, and get hides secrets", async () => {
  const before =
    "\uFEFF{\r\n  // mine\r\n  \"mcpServers\": {\r\n    \"a\": { \"command\": \"${TOKEN}\" }\r\n  }\r\n}\r\n";
  await using world = tempWorld({ ".mercury/mcp.json": before });
  await mcp(world, "add", "b", "-s", "project", "-e", "A=${TOKEN}", "-e", "B=plain", "--", "node", "-x");
  const after = world.read(".mercury/mcp.json");
  assert.ok(after.startsWith(before.slice(0, before.indexOf("\" }") + 3)));
  assert.deepEqual(JSON.parse(after.slice(1).replace("// mine", "")).mcpServers, {
    a: { command: "${TOKEN}" },
    b: { type: "stdio", command: "node", args: ["-x"], env: { A: "${TOKEN}", B: "plain" } },
  });
  assert.match((await mcp(world, "get", "b")).stdout, /Variable: A=\$\{TOKEN\}\n {2}Variable: B=\*\*\*\n$/);
});

test("a project server needs trust, then an approval that a change or a reset ends", async () => {
  const define = (env) => world.write(".mercury/mcp.json", { mcpServers: { p: fixture({ PIDS: "pids", ...env }) } });
  const state = async () => (await mcp(world, "list")).stdout.split(" — ")[1].trim();
  await using world = tempWorld({ ".mercury/settings.json": { kit: { trustProjectServers: true } } });
  define({ STUBBORN: "1" });
  assert.match(await state(), /^disabled \(this folder is not trusted/);
  assert.equal((await mcp(world, "approve", "p")).code, 1);
  world.trust();
  assert.match(await state(), /is not approved/);
  assert.equal(existsSync(world.path("pids")), false);
  await mcp(world, "approve", "p");
  assert.equal(await state(), "connected");
  assert.deepEqual(survivors(world, "pids"), []);
  define({ KEY: "${OPENAI_API_KEY}" });
  assert.match(await state(), /has changed since it was approved/);
  await mcp(world, "approve", "p");
  const { stdout } = await world.mercury(["mcp", "list"], { env: { OPENAI_API_KEY: "made-up" } });
  assert.match(stdout, /it needs the variable OPENAI_API_KEY/);
  await mcp(world, "trust-reset");
  assert.match(await state(), /is not approved/);
});

test("wrong input is refused, and a name in two scopes needs -s", async () => {
  await using world = tempWorld();
  await mcp(world, "add", "a", "node", FIXTURE);
  await mcp(world, "import", "a", "{\"command\":\"x\"}", "-s", "user");
  const wrong = [
    ["add", "a", "x"],
    ["remove", "a"],
    ["get", "none"],
    ["add", "bad name", "x"],
    ["add", "b", "x", "-e", "oops"],
    ["add", "b", "x", "-t", "http"],
    ["import", "b", "{"],
    ["import", "b", "{\"type\":\"ws\",\"url\":\"ws://127.0.0.1\"}"],
  ];
  const ended = await Promise.all(wrong.map((words) => mcp(world, ...words)));
  assert.deepEqual(ended.map(({ code }) => code), [1, 1, 1, 2, 2, 2, 2, 2]);
  await mcp(world, "remove", "a", "-s", "user");
  assert.equal((await mcp(world, "list")).stdout, `a: node ${FIXTURE} — connected\n`);
});

test("import reads four programs, and keeps a project's servers the project's", async () => {
  await using world = tempWorld({
    ".mcp.json": {
      mcpServers: { shared: { command: "s" }, private: { command: "s", env: { API_TOKEN: "literal-123456" } } },
    },
    "../home/.claude.json": { mcpServers: { claude: { command: "c" }, broken: 5 } },
    "../home/.cursor/mcp.json": {
      mcpServers: { "my cursor": { url: "http://127.0.0.1/sse", headers: { K: "${env:K}" } } },
    },
    ".vscode/mcp.json":
      "// note\n{\"servers\":{\"code\":{\"command\":\"v\",\"args\":[\"${workspaceFolder}\",\"${input:api-key}\"]}}}",
    "../home/.codex/config.toml":
      "[mcp_servers.codex]\nurl = \"http://127.0.0.1\"\nbearer_token_env_var = \"T\"\nenabled = false\n",
  });
  const { stdout, stderr } = await mcp(world, "import");
  assert.match(stderr, /^Skipped "broken" in ".*\.claude\.json"/);
  assert.match(stdout, /Skipped "private" .* it holds a secret/);
  assert.deepEqual(JSON.parse(world.read(join(world.configHome, "mcp.json"))).mcpServers, {
    claude: { type: "stdio", command: "c" },
    "my-cursor": { type: "sse", url: "http://127.0.0.1/sse", headers: { K: "${K}" } },
    codex: { type: "http", url: "http://127.0.0.1", headers: { Authorization: "Bearer ${T}" }, disabled: true },
  });
  assert.deepEqual(JSON.parse(world.read(".mercury/mcp.json")).mcpServers, {
    shared: { type: "stdio", command: "s" },
    code: { type: "stdio", command: "v", args: [".", "${API_KEY}"] },
  });
});

test("serve runs what the rules allow, and a call that would ask is an error", async () => {
  await using world = worldWith({ self: { command: BUILDS.executable[0], args: ["mcp", "serve"] } });
  world.trust();
  world.write("a.txt", "alpha");
  await using model = await scriptedModel([
    calls("mcp__self__Read", { file_path: "a.txt" }),
    calls("mcp__self__Write", { file_path: "b.txt", content: "x" }),
    says("Done"),
  ]);
  const [read, written] = resultsOf(await runRows(world, model, ["Go", "--allowed-tools", "mcp__self"]));
  assert.match(read.join(), /^ok,.*alpha/s);
  assert.match(written.join(), /^error,.*approval/s);
  assert.equal(existsSync(world.path("b.txt")), false);
});

test("serve answers the calls that came before its input closed", async () => {
  await using world = tempWorld({ "a.txt": "alpha" });
  const stdin = [
    {
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "a", version: "1" } },
    },
    { id: 2, method: "tools/call", params: { name: "Bash", arguments: { command: "cat a.txt" } } },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
  const { stdout } = await world.mercury(["mcp", "serve"], { stdin });
  assert.deepEqual(jsonLines(stdout)[1].result, { isError: false, content: [{ type: "text", text: "alpha" }] });
});

test("a program that only floods its output is stopped, and named", async () => {
  await using world = worldWith({ lines: { command: "yes" }, bytes: { command: "cat", args: ["/dev/zero"] } });
  assert.deepEqual((await mcp(world, "list")).stdout.match(/\(.*\)/g), [
    "(it printed 50000 lines in a row that are not MCP messages)",
    "(it sent a message of more than 32 MiB)",
  ]);
});
