import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { HELLO, openHost } from "../../support/host.ts";
import { FIXTURE, fixture, resultsOf, survivors, worldWith } from "../../support/mcp.ts";
import { promptsIn, runRows } from "../../support/run.ts";

const ALLOWED = ["--allowed-tools", "mcp__fix,ReadMcpResource"];
const mcpTools = (request) => request.tools.filter((name) => name.startsWith("mcp__"));
const stateOf = async (host, name) => (await host.ask("mcp/tools", { name })).state;

test("a noisy server's tools, progress, resources and instructions reach the turn, beside dead and broken ones", async () => {
  await using world = worldWith({
    fix: fixture({ NOISY: "1", GIVEN: "${GREETING}-${ABSENT:-there}", MY_TOKEN: "literal-0123456789" }),
    dead: { command: "sh", args: ["-c", "echo no database >&2; exit 3"] },
    broken: { args: [] },
  });
  await using model = await scriptedModel([
    calls("mcp__fix__echo", { text: "hi" }),
    calls("mcp__fix__env_read", { names: ["GIVEN", "ANTHROPIC_API_KEY", "MY_TOKEN"] }),
    calls("ToolCall", { name: "ReadMcpResource", input: { server: "fix", uri: "note://a" } }),
    calls("mcp__fix__grow"),
    calls("mcp__fix__grown"),
    calls("mcp__fix__crash"),
    calls("mcp__fix__echo", { text: "again" }),
    calls("mcp__fix__ask"),
    calls("mcp__fix__broken_image"),
    says("Done"),
  ]);
  const run = await runRows(world, model, ["Go", ...ALLOWED], { env: { GREETING: "hello" } });

  assert.deepEqual(run.rows[0].mcp_servers, [{ name: "fix", status: "connected" }, { name: "dead", status: "failed" }]);
  assert.match(run.stderr, /Skipping the MCP server "broken" in ".*mcp\.json": command/);
  assert.equal(run.ofType("notice")[0].text, "The MCP server \"dead\" failed: it exited with code 3: no database");
  const results = resultsOf(run);
  assert.deepEqual(results.slice(0, 5).map(([, output]) => output), [
    "hi",
    "hello-there unset [masked:MY_TOKEN]\n[mcp__fix__env_read has no \"names\", so that may have had no effect.]",
    "the note",
    "grew",
    "new",
  ]);
  assert.match(results[5].join(), /^error,.*exited with code 7/);
  assert.deepEqual(results.slice(6, 8), [["ok", "again"], ["ok", "{\"action\":\"cancel\"}"]]);
  assert.match(results[8][1], /^\[3 bytes of image\/png, saved as /);
  const { source, progress, total, line } = run.ofType("tool_update")[0];
  assert.deepEqual({ source, progress, total, line }, { source: "mcp", progress: 1, total: 2, line: "half" });
  assert.match(model.requests[0].text, /Be brief\./);
  assert.equal(mcpTools(model.requests[0]).length, 6);
  assert.deepEqual(model.requests.at(-1).tools, model.requests[0].tools);
});

test("a read-only tool still asks", async () => {
  await using world = worldWith({ fix: fixture() });
  await using model = await scriptedModel([calls("mcp__fix__echo", { text: "hi" }), says("No")]);
  assert.equal(resultsOf(await runRows(world, model, ["Go"]))[0][0], "refused");
});

test("three hundred tools are deferred, and found by search", async () => {
  await using world = worldWith({ fix: fixture({ MANY: "300" }) });
  await using model = await scriptedModel([
    calls("ToolSearch", { query: "tool_299" }),
    calls("ToolCall", { name: "mcp__fix__tool_299", input: {} }),
    says("Done"),
  ]);
  const [[, found], ran] = resultsOf(await runRows(world, model, ["Go", ...ALLOWED]));
  assert.deepEqual([mcpTools(model.requests[0]), ran], [[], ["ok", "ran 299"]]);
  assert.match(found, /mcp__fix__tool_299/);
  assert.doesNotMatch(model.requests[0].text, /tool_299/);
});

test("a late server stalls nothing, and joins as deferred tools with news", async () => {
  await using world = worldWith({ fix: fixture({ GATE: "${HOME}/gate" }) }, { graceMs: 0 });
  await using model = await scriptedModel([says("One"), calls("mcp__fix__echo", { text: "late" }), says("Two")]);
  const host = await openHost(world, model, { flags: ALLOWED });
  await host.prompt("First");
  await host.outcome();
  assert.deepEqual((await host.ask("session/facts", {})).mcp, [{ name: "fix", type: "pending" }]);
  world.write(join(world.home, "gate"), "");
  while (await stateOf(host, "fix") === "pending");
  await host.prompt("Second");
  await host.outcome(2);
  assert.equal(host.rows("tool_result")[0].output, "late");
  assert.deepEqual(model.requests[2].tools, model.requests[0].tools);
  assert.match(model.requests[1].text, /is connected\. ToolSearch finds its tools/);
  await host.close();
});

test("a resumed session lists the same tools though its server is still starting", async () => {
  await using world = worldWith({ fix: fixture({ GATE: "${GATE}" }) });
  const gate = join(world.home, "gate");
  await using model = await scriptedModel([
    says("One"),
    () => (world.write(gate, ""), calls("mcp__fix__echo", { text: "waited" })),
    says("Two"),
  ]);
  await runRows(world, model, ["First"], { env: { GATE: "" } });
  world.settings({ kit: { graceMs: 0 } });
  const resumed = await runRows(world, model, ["Second", "-c", ...ALLOWED], { env: { GATE: gate } });
  assert.deepEqual(resultsOf(resumed), [["ok", "waited"]]);
  assert.equal(mcpTools(model.requests[0]).length, 6);
  assert.deepEqual(model.requests[1].body.tools, model.requests[0].body.tools);
});

test("a host approves a project server, runs its prompt and answers its question", async () => {
  await using world = worldWith({});
  world.write(".mercury/mcp.json", { mcpServers: { fix: fixture({ PIDS: "pids" }) } });
  world.trust();
  await using model = await scriptedModel([calls("mcp__fix__ask"), says("Done")]);
  const hello = { capabilities: { ...HELLO.capabilities, elicitation: true } };
  const host = await openHost(world, model, { flags: ALLOWED, hello });
  assert.deepEqual([await stateOf(host, "fix"), await stateOf(host, "other")], ["disabled", "absent"]);
  assert.equal((await host.ask("mcp/action", { name: "fix", action: "reconnect" })).outcome, "refused");
  assert.equal(existsSync(world.path("pids")), false);

  await host.prompt("/mcp approve fix");
  await host.outcome();
  await host.prompt("/mcp__fix__greet the whole team");
  const question = await host.until(() => host.notified("elicitation/request")[0]);
  const schema = { type: "object", properties: { colour: { type: "string" } } };
  assert.deepEqual(question.params, { server: "fix", message: "Which?", mode: "form", schema });
  host.answer(question, { action: "accept", content: { colour: "red" } });
  await host.outcome(2);
  assert.deepEqual(promptsIn(model.requests[0]), ["Greet the whole team"]);
  assert.deepEqual(JSON.parse(host.rows("tool_result")[0].output), { action: "accept", content: { colour: "red" } });
  await host.close();
});

test("--only-mcp starts the flag's servers alone, and a missing file is refused", async () => {
  await using world = worldWith({ fix: fixture() });
  await using model = await scriptedModel([says("Done")]);
  const run = await runRows(world, model, [
    "Go",
    "--only-mcp",
    "--mcp",
    JSON.stringify({ mcpServers: { b: fixture() } }),
  ]);
  assert.deepEqual(run.rows[0].mcp_servers, [{ name: "b", status: "connected" }]);
  assert.equal((await world.mercury(["run", "Go", "--mcp", "none.json"], { env: model.env })).code, 2);
});

for (const signal of ["SIGHUP", "SIGKILL"]) {
  test(`a stubborn server behind a wrapper ends with a session that gets ${signal}`, async () => {
    const env = { PIDS: "${HOME}/pids", STUBBORN: "1" };
    await using world = worldWith({ fix: { command: "sh", args: ["-c", `node "${FIXTURE}"; true`], env } });
    await using model = await scriptedModel([]);
    const host = await openHost(world, model);
    const pids = join(world.home, "pids");
    assert.equal(survivors(world, pids).length, 1);
    await stateOf(host, "fix");
    host.child.kill(signal);
    await host.exited;
    const deadline = Date.now() + 20_000;
    while (survivors(world, pids).length > 0 && Date.now() < deadline) await new Promise((go) => setTimeout(go, 50));
    assert.deepEqual(survivors(world, pids), []);
  });
}

test("a crewmate uses an extension's server, on the lead's connection", async () => {
  await using world = worldWith({});
  const contributes = { servers: { fix: fixture({ PIDS: join(world.home, "pids") }) } };
  world.write("kit/mercury-extension.json", { name: "kit", version: "1.0.0", description: "A kit", contributes });
  await world.mercury(["extensions", "add", world.path("kit")]);
  assert.equal((await world.mercury(["extensions", "install", "kit", "--yes"])).code, 0);
  await using model = await scriptedModel([
    calls("Crewmate", { description: "Echo", prompt: "Echo it" }),
    calls("mcp__ext_kit_fix__echo", { text: "shared" }),
    says("Echoed"),
    says("Done"),
  ]);
  await runRows(world, model, ["Go", "--allowed-tools", "mcp__ext_kit_fix"]);
  assert.equal(model.requests[2].messages.findLast(({ role }) => role === "tool").text, "shared");
  assert.match(world.read(join(world.home, "pids")), /^\d+\n$/);
});
