import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { openHost } from "../../support/host.ts";
import { promptsIn } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const runner = (world, model) => (...words) => world.mercury(["run", ...words], { env: model.env });

test("/help lists both kinds of command, and /context what fills the window", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  const run = runner(world, model);
  assert.match((await run("/help")).stdout, /^\/diff .*\n[^]*\nOnly in the chat:\n[^]*^\/model /m);
  const { stdout } = await run("/context");
  const figure = (pattern) => Number(pattern.exec(stdout)[1].replaceAll(",", ""));
  assert.ok(Math.abs(figure(/System prompt +(\S+)/) + figure(/Tools +(\S+)/) - figure(/about (\S+) of/)) <= 1);
});

test("/diff shows staged, unstaged and untracked changes, from any folder and before any commit", async () => {
  await using world = tempWorld({ "staged.txt": "one\n", "sub/edited.txt": "two\n", ".gitignore": "ignored\n" });
  await using model = await scriptedModel([]);
  const diff = () => world.mercury(["run", "/diff"], { env: model.env, cwd: world.path("sub") });
  const changed = async () => (await diff()).stdout.split("\n").filter((line) => /^[-+]\w|^Untracked|^ {2}/.test(line));
  assert.match((await diff()).stderr, /not in a git repository/);
  world.git("init");
  world.git("add", "staged.txt");
  assert.deepEqual(await changed(), ["+one", "+ignored", "+two"]);
  world.git("add", ".");
  world.git("commit", "-m", "Begin");
  assert.equal((await diff()).stdout, "Nothing has changed since the last commit.\n");

  world.write("staged.txt", "uno\n");
  world.git("add", ".");
  const files = { "sub/edited.txt": "dos\n", "--new file": "tres\n", ignored: "no\n", big: "x".repeat(300_000) };
  for (const [name, text] of Object.entries(files)) world.write(name, text);
  assert.deepEqual(await changed(), ["-one", "+uno", "-two", "+dos", "+tres", "Untracked and not shown (1):", "  big"]);
});

test("/title lasts, and /export replaces no file", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("It is 80.")]);
  const run = runner(world, model);
  await run("Which port?");
  await run("-c", "/title The  port");
  assert.equal((await run("-r", "The port", "/title")).stdout, "The title is \"The port\".\n");
  await run("-c", "/export \"notes/our chat.md\"");
  const page = world.read("notes/our chat.md");
  assert.match(page, /^# The port\n[^]*Which port\?[^]*It is 80\./);
  assert.equal((await run("-c", "/export notes/our chat.md")).code, 1);
  assert.equal(world.read("notes/our chat.md"), page);
});

test("/init and /review are tasks for the model", async () => {
  await using world = tempWorld();
  const write = calls("Write", { file_path: "AGENTS.md", content: "Run make." });
  await using model = await scriptedModel([write, says("Written."), says("No faults.")]);
  const run = runner(world, model);
  await run("--mode", "flow", "/init mention make");
  assert.match(promptsIn(model.requests[0])[0], /AGENTS\.md[^]*The user adds: mention make/);
  assert.equal(world.read("AGENTS.md"), "Run make.");
  assert.equal((await run("/review main..topic")).stdout, "No faults.\n");
  assert.match(promptsIn(model.requests[2])[0], /^Review this: main\.\.topic/);
});

test("an attended session serves the screen's dialogs", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  const host = await openHost(world, model, { hello: { attended: true } });
  assert.deepEqual(await host.ask("settings/held", {}), { held: [] });
});
