// The MCP project's own servers, over each transport, and other popular ones from npm and PyPI.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { resultsOf, worldWith } from "../support/mcp.ts";
import { runRows } from "../support/run.ts";
import { cached, run } from "./support/cache.ts";

const FOLDER = join(tmpdir(), "mercury-live-mcp");
const packageOf = (name) => `@modelcontextprotocol/server-${name}`;
const script = (name) => join(FOLDER, "node_modules", packageOf(name), "dist", "index.js");

if (!existsSync(script("filesystem"))) {
  const packages = ["everything", "filesystem"].map((name) => `${packageOf(name)}@2026.8.31`);
  execFileSync("npm", ["install", "--prefix", FOLDER, "--ignore-scripts", ...packages], { cwd: tmpdir() });
}

/** The server listens on every interface unless it is told otherwise. */
const ON_LOOPBACK = `data:text/javascript,import { Server } from "node:net"; const { listen } = Server.prototype;
  Server.prototype.listen = function (port, ready) { return listen.call(this, Number(port), "127.0.0.1", ready); };`;

async function everythingOver(type, env) {
  if (type === "stdio") return { entry: { command: "node", args: [script("everything")] }, [Symbol.dispose]() {} };
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = probe.addr;
  probe.close();
  const [mode, path] = type === "sse" ? ["sse", "sse"] : ["streamableHttp", "mcp"];
  const child = spawn("node", ["--import", ON_LOOPBACK, script("everything"), mode], {
    env: { ...env, PORT: `${port}` },
  });
  child.stdout.resume();
  let said = "";
  child.stderr.on("data", (text) => (said += text));
  while (!said.includes(`${port}`)) await once(child.stderr, "data");
  return { entry: { type, url: `http://127.0.0.1:${port}/${path}` }, [Symbol.dispose]: () => child.kill("SIGKILL") };
}

for (const [type, build] of [
  ["stdio", "executable"],
  ["http", "executable"],
  ["sse", "executable"],
  ["sse", "node"],
  ["stdio", "deno"],
]) {
  test(`server-everything over ${type}, from the ${build} build`, async () => {
    await using world = worldWith({});
    using server = await everythingOver(type, world.env);
    await using model = await scriptedModel([
      calls("mcp__all__get-sum", { a: 2, b: 3 }),
      calls("mcp__all__get-tiny-image"),
      calls("mcp__all__get-structured-content", { location: "Chicago" }),
      calls("mcp__all__trigger-long-running-operation", { duration: 0.6, steps: 3 }),
      calls("ListMcpResources"),
      calls("mcp__all__trigger-elicitation-request"),
      says("Done"),
    ]);
    const flags = ["--mcp", JSON.stringify({ mcpServers: { all: server.entry } }), "--allowed-tools", "mcp__all"];
    const run = await runRows(world, model, ["/mcp__all__args-prompt Paris", ...flags], { build });
    const results = resultsOf(run);
    assert.deepEqual(results.map(([status]) => status), Array(6).fill("ok"), JSON.stringify(results) + run.stderr);
    assert.equal(results[0][1], "The sum of 2 and 3 is 5.");
    assert.match(results[4][1], /demo:\/\/resource/);
    assert.match(results[5][1], /cancel/);
    assert.match(model.requests[0].text, /weather in Paris/);
    assert.match(model.requests[2].text, /"media_type":"image\/png"/);
    assert.deepEqual([run.ofType("tool_update")[0].total, run.stderr], [3, ""]);
  });
}

test("server-filesystem takes the project as its root", async () => {
  await using world = worldWith({ fs: { command: "node", args: [script("filesystem")] } });
  const work = [
    calls("mcp__fs__write_file", { path: world.path("a.txt"), content: "alpha" }),
    calls("mcp__fs__read_text_file", { path: world.path("a.txt") }),
    calls("mcp__fs__list_directory", { path: world.home }),
    says("Done"),
  ];
  // The server answers calls while it is still taking its roots in.
  let hasRoot = false;
  await using model = await scriptedModel(({ messages }) => {
    hasRoot ||= messages.at(-1).text.includes(`Allowed directories:\n${world.project}`);
    return hasRoot ? work.shift() : calls("mcp__fs__list_allowed_directories");
  });
  const [read, outside] = resultsOf(await runRows(world, model, ["Go", "--allowed-tools", "mcp__fs"])).slice(-2);
  assert.deepEqual([read, outside[0], world.read("a.txt")], [["ok", "alpha"], "error", "alpha"]);
});

const popular = await cached("mcp-popular", async (folder) => {
  const fromNpm = [`${packageOf("memory")}@2026.8.31`, "@playwright/mcp@0.0.88", "@notionhq/notion-mcp-server@2.5.2"];
  await run("npm", ["install", "--prefix", folder, "--ignore-scripts", ...fromNpm]);
  await run("python3", ["-m", "venv", join(folder, "python")]);
  await run(join(folder, "python/bin/pip"), [
    "install",
    "-q",
    "mcp-server-git==2026.10.19",
    "mcp-server-time==2026.10.19",
  ]);
});

test("five popular servers lose no tool, and say each thing once", async () => {
  const program = (path, env) => ({ command: join(popular, path), env });
  await using world = worldWith({
    memory: program("node_modules/.bin/mcp-server-memory", { MEMORY_FILE_PATH: "~/memory.jsonl" }),
    // These two are only listed: a call would need a browser or an account.
    playwright: program("node_modules/.bin/playwright-mcp"),
    notion: program("node_modules/.bin/notion-mcp-server"),
    git: program("python/bin/mcp-server-git"),
    time: program("python/bin/mcp-server-time"),
  });
  world.git("init");
  world.write("new.txt", "");
  await using model = await scriptedModel([
    calls("mcp__memory__create_entities", { entities: [{ name: "kettle", entityType: "thing", observations: [] }] }),
    calls("mcp__git__git_status", { repo_path: world.project }),
    calls("mcp__time__convert_time", { source_timezone: "UTC", time: "12:00", target_timezone: "Asia/Tokyo" }),
    calls("mcp__time__get_current_time", { timezone: "Nowhere" }),
    calls("ToolSearch", { query: "select:mcp__notion__API-post-page,mcp__playwright__browser_click" }),
    says("Done"),
  ]);
  const ended = await runRows(world, model, ["Go", "--allowed-tools", "mcp__memory,mcp__git,mcp__time"]);
  const [entities, status, time, wrong, schemas] = resultsOf(ended).map((result) => result.join());

  assert.deepEqual(ended.rows[0].mcp_servers.map(({ status }) => status), Array(5).fill("connected"));
  assert.deepEqual(ended.ofType("notice"), []);
  assert.equal(entities.split("kettle").length, 2);
  assert.match(world.read(join(world.home, "memory.jsonl")), /kettle/);
  assert.match(status, /^ok,[^]*new\.txt/);
  assert.match(time, /^ok,[^]*T21:00/);
  assert.match(wrong, /^error,[^]*Nowhere/);
  assert.deepEqual(schemas.split("\n").slice(1).map((line) => JSON.parse(line).schema.type), ["object", "object"]);
  assert.doesNotMatch(schemas + JSON.stringify(model.requests[0].body.tools), /"\$(ref|defs)":/);
});
