import { Validator } from "@cfworker/json-schema";
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { calls, fails, replies, says, scriptedModel, stalls, thinks } from "../../../lib/testing/scripted-model.ts";
import { childrenOf, LINGERS, openEditor, picks } from "../../support/editor.ts";
import { FIXTURE, survivors } from "../../support/mcp.ts";
import { openTerminal } from "../../support/terminal.ts";
import { eventually } from "../../support/windows.ts";
import { jsonLines, ROOT, tempWorld } from "../../support/world.ts";

const ASK = "session/request_permission";
const edit = (old_string, new_string) => calls("Edit", { file_path: "port.txt", old_string, new_string });
const valuesOf = ({ configOptions }) => Object.fromEntries(configOptions.map((each) => [each.id, each.currentValue]));
const SCHEMA = JSON.parse(
  readFileSync(join(ROOT, "node_modules/@agentclientprotocol/sdk/schema/v1/schema.json"), "utf8"),
);

/** The library forgives a bad field, so what was written is held to the protocol's own schema. */
function assertFits(name, value) {
  const { errors } = new Validator({ $defs: SCHEMA.$defs, $ref: `#/$defs/${name}` }, "2020-12").validate(value);
  assert.deepEqual(errors, [], JSON.stringify(value));
}

test("an edit is shown whole, approved for good, and replayed by a later load", async () => {
  const filler = "# a comment\n".repeat(10);
  await using world = tempWorld({ "port.txt": `${filler}80\n` });
  await using model = await scriptedModel([
    replies(thinks("Hm"), calls("TodoWrite", { todos: [{ content: "Edit", status: "in_progress" }] })),
    edit("80", "8080"),
    edit("8080", "9090"),
    says(["Do", "ne"]),
    says("Again"),
  ]);
  const editor = await openEditor(world, model, { handlers: { [ASK]: picks("allow-always") } });
  const session = await editor.open();

  assert.equal(await editor.prompt(session, "Change the port"), "end_turn");

  const path = world.path("port.txt");
  const diff = { type: "diff", path, oldText: `${filler}80\n`, newText: `${filler}8080\n` };
  const [{ toolCall, options }, ...others] = editor.asked;
  assert.deepEqual([toolCall.kind, toolCall.content[0], toolCall.locations], ["edit", diff, [{ path, line: 11 }]]);
  assert.deepEqual(options.map(({ name }) => name), ["Allow", "Always allow Edit(./**)", "Reject"]);
  assert.deepEqual(others, []);
  assert.deepEqual(editor.updates("tool_call_update").at(-1).content, [{
    ...diff,
    oldText: diff.newText,
    newText: `${filler}9090\n`,
  }]);
  assert.deepEqual(editor.updates("plan")[0].entries, [{ content: "Edit", status: "in_progress", priority: "medium" }]);
  assert.deepEqual([editor.text("agent_thought_chunk"), editor.text()], ["Hm", "Done"]);

  const { code, stdout } = await editor.close();
  const messages = jsonLines(stdout);
  assert.equal(code, 0);
  ["InitializeResponse", "NewSessionResponse", "PromptResponse"]
    .forEach((name, index) => assertFits(name, messages.filter(({ result }) => result)[index].result));
  for (const { method, params } of messages.filter(({ method }) => method)) {
    assertFits(method === ASK ? "RequestPermissionRequest" : "SessionNotification", params);
  }

  const later = await openEditor(world, model);
  const { sessions } = await later.agent.request("session/list", { cwd: world.project });
  assert.deepEqual(sessions.map(({ sessionId, title }) => [sessionId, title]), [[
    session.sessionId,
    "Change the port",
  ]]);
  await later.load(session.sessionId);
  assert.deepEqual([later.text("user_message_chunk"), later.text()], ["Change the port", "Done"]);
  assert.deepEqual(later.updates("tool_call_update").map(({ status }) => status), Array(3).fill("completed"));
  await later.prompt(session, "More");
  assert.match(model.requests.at(-1).text, /Change the port/);
  await later.close();
});

test("a cancel ends a stream, a waiting prompt and an open ask, and the session goes on", async () => {
  await using world = tempWorld({ "port.txt": "80" });
  await using model = await scriptedModel([
    stalls(says("Well")),
    edit("80", "1"),
    fails(400, { message: "No good" }),
    says("Here"),
  ]);
  const untilWithdrawn = (_params, signal) =>
    new Promise((resolve) => signal.addEventListener("abort", () => resolve({ outcome: { outcome: "cancelled" } })));
  const editor = await openEditor(world, model, { handlers: { [ASK]: untilWithdrawn } });
  const session = await editor.open();
  const cancel = () => editor.agent.notify("session/cancel", { sessionId: session.sessionId });

  const prompts = [editor.prompt(session, "One"), editor.prompt(session, "Two")];
  await editor.until(() => editor.text());
  await cancel();
  assert.deepEqual(await Promise.all(prompts), ["cancelled", "cancelled"]);

  const asking = editor.prompt(session, "Edit");
  await editor.until(() => editor.asked[0]);
  await cancel();
  assert.equal(await asking, "cancelled");
  await assert.rejects(editor.prompt(session, "Fail"), { code: -32603, message: /No good/ });
  assert.equal(await editor.prompt(session, "Hello"), "end_turn");
  assert.equal(world.read("port.txt"), "80");
  await editor.close();
});

test("modes, the model and its effort are chosen, and Sovereign needs consent and is not loaded", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hi")]);
  const answers = ["reject", "allow"];
  const editor = await openEditor(world, model, { handlers: { [ASK]: () => picks(answers.shift())() } });
  const { sessionId } = await editor.open();
  const set = (configId, value) => editor.agent.request("session/set_config_option", { sessionId, configId, value });
  await editor.until(() => editor.updates("config_option_update").some((update) => valuesOf(update).effort));

  await editor.agent.request("session/set_mode", { sessionId, modeId: "flow" });
  await assert.rejects(set("permission-mode", "sovereign"), { code: -32602, message: /needs your consent/ });
  await assert.rejects(set("model", "gpt-5"), { code: -32602 });
  assert.deepEqual(valuesOf(await set("effort", "low")), { "permission-mode": "flow", model: model.id, effort: "low" });
  await set("permission-mode", "sovereign");
  await set("model", "claude-opus-4-5");
  await editor.prompt({ sessionId }, "Hello");
  assert.equal(model.requests[0].body.model, "claude-opus-4-5");
  assert.deepEqual(editor.updates("current_mode_update").map((each) => each.currentModeId), ["flow", "sovereign"]);

  // A crash is the one ending after which a runner would come back in Sovereign by itself.
  const [runner] = childrenOf(editor.child.pid);
  world.write("pids", `${runner}`);
  editor.child.kill("SIGKILL");
  await eventually(() => survivors(world, "pids").length === 0);
  const later = await openEditor(world, model);
  assert.equal((await later.load(sessionId)).modes.currentModeId, "default");
  await later.close();
});

test("an untrusted folder is named, /trust loads it, and only the user's words can be a command", async () => {
  await using world = tempWorld({ "AGENTS.md": "Prefer tabs." });
  await using model = await scriptedModel([says("One"), says("Two")]);
  const editor = await openEditor(world, model);
  const session = await editor.open();
  const commands = () => editor.updates("available_commands_update").at(-1).availableCommands.map(({ name }) => name);

  await editor.prompt(session, [{
    type: "resource",
    resource: { uri: `file://${world.path("a%20b.txt")}#L2`, text: "/help" },
  }]);
  assert.match(editor.text(), /not trusted, so Mercury left out AGENTS.md. Send \/trust/);
  assert.deepEqual(["help", "trust"].map((name) => commands().includes(name)), [true, true]);
  await editor.prompt(session, "/trust");
  await editor.prompt(session, "/title Ports");
  await editor.prompt(session, "Hello");

  assert.match(model.requests[0].messages.at(-1).text, /a b.txt#L2, from the editor:\n```\n\/help\n```/);
  assert.deepEqual(model.requests.map(({ text }) => text.includes("Prefer tabs")), [false, true]);
  assert.equal(commands().includes("trust"), false);
  assert.equal(editor.updates("session_info_update")[0].title, "Ports");
  await editor.close();
});

test("the editor's MCP servers get their variables, and their questions reach it", async () => {
  await using world = tempWorld();
  world.settings({ kit: { graceMs: 60_000 } });
  await using model = await scriptedModel([calls("mcp__mine__ask", {}), says("Done")]);
  const editor = await openEditor(world, model, {
    capabilities: { elicitation: { form: {} } },
    handlers: { [ASK]: picks("allow"), "elicitation/create": () => ({ action: "accept", content: { colour: "red" } }) },
  });
  const env = [{ name: "PIDS", value: world.path("pids") }];
  const session = await editor.open({ mcpServers: [{ name: "mine", command: "node", args: [FIXTURE], env }] });

  await editor.prompt(session, "Ask");
  await editor.agent.request("session/close", { sessionId: session.sessionId });

  assert.match(model.lastToolResult(), /"colour":"red"/);
  assert.equal(editor.asked.at(-1).message, "mine: Which?");
  assert.deepEqual([survivors(world, "pids"), childrenOf(editor.child.pid)], [[], []]);
});

test("bad requests get the protocol's errors, and a runner's death ends only its own turn", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([stalls(), says("Other"), says("Back")]);
  const editor = await openEditor(world, model);
  const first = await editor.open();
  const [runner] = childrenOf(editor.child.pid);
  const second = await editor.open();

  editor.child.stdin.write("{not json\n");
  await assert.rejects(editor.agent.request("session/prompt", { sessionId: 7 }), { code: -32602 });
  await assert.rejects(editor.agent.request("session/dance", {}), { code: -32601 });
  await assert.rejects(editor.prompt(first, " "), { code: -32602 });
  await assert.rejects(editor.open({ cwd: "here" }), { code: -32602, message: /absolute path/ });
  await assert.rejects(editor.load("../x"), { message: /not found/ });
  const dying = editor.prompt(first, "One");
  await model.received(1);
  process.kill(runner, "SIGKILL");
  await assert.rejects(dying, { code: -32603, message: /SIGKILL/ });

  assert.deepEqual([await editor.prompt(second, "Two"), await editor.prompt(first, "Three")], ["end_turn", "end_turn"]);
  assert.equal(jsonLines((await editor.close()).stdout).find(({ id }) => id === null).error.code, -32700);
});

for (const [how, end] of Object.entries({
  "hangs up": (child) => child.stdin.end(),
  "kills it": (child) => child.kill("SIGKILL"),
})) {
  test(`no child is left when the editor ${how} in mid-command`, async () => {
    await using world = tempWorld();
    await using model = await scriptedModel([calls("Bash", { command: LINGERS })]);
    const editor = await openEditor(world, model, { handlers: { [ASK]: picks("allow") } });
    editor.prompt(await editor.open(), "Wait").catch(() => {});
    await eventually(() => existsSync(world.path("pids")));
    assert.equal(survivors(world, "pids").length, 2);

    end(editor.child);

    await eventually(() => survivors(world, "pids").length === 0);
  });
}

test("signed out, a session is refused until --login has run in a terminal", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hi")]);
  const env = { ANTHROPIC_BASE_URL: model.url };
  const editor = await openEditor(world, { env }, { capabilities: { auth: { terminal: true } } });
  const [{ id: methodId, type, args }] = editor.hello.authMethods;
  assert.deepEqual([methodId, type, args], ["terminal", "terminal", ["--login"]]);
  await assert.rejects(editor.open(), { code: -32000 });
  await assert.rejects(editor.agent.request("authenticate", { methodId }), { code: -32000 });
  assert.equal((await world.mercury(["acp", "--login"])).code, 2);

  await using terminal = openTerminal(world, ["acp", ...args], { env });
  await terminal.waitFor("type to filter");
  terminal.press("enter");
  await terminal.waitFor("Anthropic API key");
  terminal.paste(model.env.ANTHROPIC_API_KEY);
  terminal.press("enter");
  assert.equal((await terminal.exited).code, 0);

  await editor.agent.request("authenticate", { methodId });
  assert.equal(await editor.prompt(await editor.open(), "Hello"), "end_turn");
  await editor.close();
});

test("a reply with a call written as text shows its words once, and the call only as a card", async () => {
  const reply = `I will look.\n<tool_call>{"name":"Read","arguments":{"path":"a.txt"}}</tool_call>`;
  await using world = tempWorld({ "a.txt": "a" });
  await using model = await scriptedModel([says(reply.match(/[^]{1,7}/g)), says("Seen")]);
  const editor = await openEditor(world, model);
  await editor.prompt(await editor.open(), "Go");
  assert.deepEqual(
    [editor.text(), editor.updates("tool_call").map(({ kind }) => kind)],
    ["I will look.\nSeen", ["read"]],
  );
  await editor.close();
});
