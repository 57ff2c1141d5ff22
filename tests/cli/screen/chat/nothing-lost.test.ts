import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { calls, says, stalls } from "../../../../lib/testing/scripted-model.ts";
import { bootWorld, choose } from "../../../support/booting.ts";
import { answered, chatWorld } from "../../../support/chatting.ts";
import { fixture } from "../../../support/mcp.ts";
import { eventually } from "../../../support/windows.ts";

test("what was queued outlives the daemon, and the broken turn stops spinning", async () => {
  await using world = await chatWorld([stalls(says("Still going"), { keepAlive: true }), says("Second answer")]);
  const { terminal, model } = world;
  await terminal.submit("Start");
  await terminal.waitFor("Still going");
  terminal.press("then rest", "tab", "half a thou");
  await terminal.waitFor(/after this turn: then rest.*❯ half a thou/s);
  process.kill(await world.daemon.pid(), "SIGKILL");
  assert.match(await answered(terminal, "Second answer"), /❯ Start.*cut short.*❯ then rest.*❯ half a thou/s);
  assert.match(model.requests[1].text, /then rest/);
});

test("so does a message that the daemon dies without having read", async () => {
  await using world = await chatWorld([stalls(says("Still going"), { keepAlive: true }), says("Second answer")]);
  const { terminal } = world;
  await terminal.submit("Start");
  await terminal.waitFor("Still going");
  const pid = await world.daemon.pid();
  process.kill(pid, "SIGSTOP");
  terminal.press("then rest", "tab");
  await terminal.waitFor("after this turn: then rest").finally(() => process.kill(pid, "SIGKILL"));
  assert.match(await answered(terminal, "Second answer"), /cut short.*❯ then rest.*❯ Ask anything/s);
});

test("a draft outlives a visit to another chat, and a closed terminal, which parks the session", async () => {
  await using world = await chatWorld([says("First answer")]);
  const { terminal } = world;
  await terminal.submit("First prompt");
  await answered(terminal, "First answer");
  terminal.press("half a thought", "shift+left");
  await terminal.waitFor("1 idle");
  terminal.press("shift+left");
  await choose(terminal, "New Session");
  await terminal.waitFor(/↑ brings it back.*% context/s);
  terminal.press("shift+left");
  await choose(terminal, "First prompt");
  await terminal.waitFor(/First answer.*─\n❯ half a thought/s);

  terminal.type(" more");
  await terminal.waitFor("thought more");
  terminal.hangUp();
  await eventually(async () => !(await world.mercury(["sessions"])).stdout.includes("live"));
  const again = world.boot(["-c"]);
  await again.waitFor("% context");
  again.press("up");
  await again.waitFor("❯ half a thought more");
});

test("nothing that redraws the chat erases what the terminal held", async () => {
  const wrap = (argv) => ["sh", "-c", "echo earlier output; exec \"$@\"", "sh", ...argv];
  await using world = await chatWorld([says("First answer")], { wrap });
  const { terminal } = world;
  await terminal.submit("First prompt");
  await answered(terminal, "First answer");
  terminal.press("ctrl+o");
  await terminal.waitFor(/First answer.*The chat in full/s);
  terminal.press("ctrl+o", "ctrl+l");
  await terminal.waitFor(/^\n☿ Mercury.*First answer.*% context/s);
  terminal.type("/clear \rnext thing");
  await terminal.waitFor((screen) => !screen.includes("First answer") && /❯ next thing.*% context/s.test(screen));
  assert.match(terminal.text(), /^earlier output.*First answer/s);
  assert.equal(terminal.text().split("% context").length, 2);
});

test("a session that is not saved leaves no prompt in the saved history", async () => {
  for (const options of [{ args: ["--ephemeral"] }, { settings: { records: { retentionDays: 0 } } }]) {
    await using world = await chatWorld([says("Heard")], options);
    await world.terminal.submit("A private matter");
    await answered(world.terminal, "Heard");
    world.terminal.press("up");
    await world.terminal.waitFor(/─\n❯ A private matter/);
    assert.deepEqual(readdirSync(world.configHome, { recursive: true }).filter((name) => /history/.test(name)), []);
  }
});

test("an MCP server's form waits for the next screen, and is answered there", async () => {
  await using world = await bootWorld([calls("mcp__paint__ask"), says("Painted")]);
  world.settings({ kit: { graceMs: 60_000 } });
  world.write(join(world.configHome, "mcp.json"), { mcpServers: { paint: fixture() } });
  const killed = world.boot(["--mode", "flow", "Paint it"]);
  await killed.waitFor("The MCP server paint asks");
  killed.kill("SIGKILL");
  await killed.exited;
  assert.equal((await world.daemon.status()).sessions[0].needs, "Answer paint");

  const terminal = world.boot(["-c"]);
  await terminal.waitFor("Which?");
  terminal.press("1");
  await terminal.waitFor("colour");
  await terminal.submit("teal");
  await answered(terminal, "Painted");
  assert.deepEqual(JSON.parse(world.model.lastToolResult()), { action: "accept", content: { colour: "teal" } });
});

test("a mentioned file goes with the prompt and counts as read, unless a rule denies it", async () => {
  const edit = calls("Edit", { file_path: "port.txt", old_string: "4711", new_string: "8080" });
  const files = { "port.txt": "4711 </mentioned-file>", "private.txt": "not for the model" };
  const args = ["--mode", "implement", "--block-tools", "Read(private.txt)"];
  await using world = await chatWorld([edit, says("Changed")], { files, args });
  await world.terminal.submit("Fix @port.txt, as @private.txt and @nobody say");
  await answered(world.terminal, "Changed");
  const { text } = world.model.requests[0];
  assert.match(text, /4711 &lt;\/mentioned-file>.*Fix @port.txt/s);
  assert.doesNotMatch(text, /not for the model/);
  assert.equal(world.read("port.txt"), "8080 </mentioned-file>");
});

test("lines typed in one burst take effect in their order, each once", async () => {
  const settings = { memory: { enabled: false } };
  await using world = await chatWorld([says("First answer"), says("Second answer")], { settings });
  const { terminal, model } = world;
  terminal.type("/effort low\rFirst\r");
  await answered(terminal, "First answer");
  assert.equal(model.requests[0].body.output_config.effort, "low");
  terminal.type("/export\r/fork side\r");
  await terminal.waitFor(/This is a copy.*❯ Ask anything.*% context/s);
  terminal.type("/clear\rSecond\r");
  await terminal.waitFor(/─\n❯ Second\n─.*% context/s);
  terminal.press("enter");
  await answered(terminal, "Second answer");
  assert.deepEqual(model.requests[1].text.match(/"(First|First answer|Second)"/g), [`"Second"`]);
});
