// Seeing and steering all that runs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { notification } from "../../../../cli/screen/notifications.ts";
import { calls, says, stalls } from "../../../../lib/testing/scripted-model.ts";
import { choose } from "../../../support/booting.ts";
import { answered, chatWorld } from "../../../support/chatting.ts";

const FLOW = ["--mode", "flow"];

test("Ctrl+B sends a command to the background, and /tasks follows it, stops it and reads a crewmate", async () => {
  const command = "echo first; until [ -e go ]; do sleep 0.05; done; echo second; sleep 600";
  await using world = await chatWorld([
    calls("Crewmate", { description: "Survey", prompt: "Look about" }),
    calls("Read", { file_path: "a.txt" }),
    says("Found it"),
    calls("Bash", { command, description: "Slow job" }),
    says("It runs on"),
  ], { args: FLOW, files: { "a.txt": "the secret word" } });
  const { terminal } = world;
  await terminal.submit("Go");
  await terminal.waitFor("└ first");
  terminal.press("ctrl+b");
  assert.match(await answered(terminal, "It runs on"), /Running in the background.*◌ Slow job/s);

  terminal.press("/tasks ", "enter");
  await terminal.waitFor(/Slow job +command · running for.*Survey +crewmate · completed · 1 call/s);
  terminal.press("enter");
  await terminal.waitFor(/^first\n.*Ctrl\+X stop/s);
  world.write("go", "");
  await terminal.waitFor(/^first\nsecond\n/);
  terminal.press("ctrl+x");
  await terminal.waitFor("Slow job · stopped");
  terminal.press("escape");
  await choose(terminal, "2. Survey");
  await terminal.waitFor(/❯ Look about.*● Read a\.txt.*the secret word.*● Found it/s);
});

test("a chat tells of other sessions, the concourse previews them, and quitting says what goes on", async () => {
  const script = [stalls(says("Still at it")), calls("Bash", { command: "touch made" })];
  const env = { TERM_PROGRAM: "ghostty" };
  await using world = await chatWorld(script, { env, settings: { memory: { enabled: false } } });
  const { terminal, model } = world;
  const titles = [];
  terminal.emulator.onTitleChange((title) => titles.push(title));
  await terminal.submit("First job");
  await terminal.waitFor("Still at it");
  assert.equal(titles.at(-1), "● First job · Mercury");

  terminal.press("shift+left");
  await terminal.waitFor(/Preview.*│ ❯ First job/s);
  await terminal.submit("Second job");
  await terminal.waitFor(/Preview.*│ ❯ Second job.*○ Bash touch made/s);
  terminal.press("shift+right");
  await terminal.waitFor("1 other session needs you");
  assert.equal(terminal.raw().includes("\x1b]777;notify;Mercury;Second job: Approve Bash touch made\x1b\\"), true);

  terminal.press("ctrl+d");
  await terminal.exited;
  assert.match(terminal.text(), /Still working: this chat's turn\nWaiting for you: 1 other session\nResume with/);
  assert.equal(terminal.raw().includes("\x1b[23;0t"), true);
  // The second job's journal is the newer, and the first is the chat that was left.
  await world.boot(["-c"], { env: model.env }).waitFor(/❯ First job.*% context/s);
});

test("mercury run -c goes on at once with a chat that is writing its handoff note", async () => {
  await using world = await chatWorld([calls("Glob", { pattern: "*" }), says("Looked"), stalls(), says("Went on")]);
  const { terminal, model } = world;
  await terminal.submit("Look");
  await answered(terminal, "Looked");
  terminal.press("ctrl+d");
  await model.received(3);
  const { code, stdout, stderr } = await world.mercury(["run", "-c", "More"], { env: model.env });
  assert.deepEqual([code, stdout, stderr], [0, "Went on\n", ""]);
});

test("a notification is in the terminal's own dialect, and its words cannot end it", () => {
  const sent = (env, way) => notification("a;\x1b\\\x07b", env, way);
  assert.deepEqual(
    [
      sent({ TERM: "xterm-kitty" }),
      sent({ TERM_PROGRAM: "iTerm.app" }),
      sent({ TERM: "foot", TMUX: "1" }),
      sent({}, "off"),
    ],
    ["\x1b]99;;Mercury: a,b\x1b\\", "\x1b]9;Mercury: a,b\x1b\\", "\x07", ""],
  );
});

test("a service and a terminal show under their own names, and are watched and stopped", async () => {
  const input = { op: "start", name: "web", command: "sh", args: ["-c", "echo listening; sleep 600"] };
  await using world = await chatWorld([
    calls("ToolCall", { name: "Service", input }),
    calls("Terminal", { id: "t", command: "printf name:; cat", wait_for: "name:" }),
    says("It is up"),
  ], {
    args: FLOW,
  });
  const { terminal } = world;
  await terminal.submit("Serve");
  assert.match(
    await answered(terminal, "It is up"),
    /● Service .*\n {2}└ Running in the background.*\n\n● Terminal .*\n {2}└ name:/,
  );
  terminal.press("/tasks ", "enter");
  await terminal.waitFor("service · running");
  terminal.press("enter");
  await terminal.waitFor(/^listening\n/);
  terminal.press("ctrl+x");
  await terminal.waitFor("· stopped");
  terminal.press("escape");
  await terminal.waitFor(/1\. .* terminal · running/);
  terminal.press("1");
  await terminal.waitFor(/^name:\n/);
});

test("Ctrl+B sends a crewmate to the background, and its report comes later", async () => {
  const release = Promise.withResolvers();
  const lead = [calls("Crewmate", { description: "Survey", prompt: "Look about" }), says("It runs on"), says("Noted")];
  await using world = await chatWorld(
    ({ messages }) => messages.at(-1).text.includes("Look about") ? release.promise : lead.shift(),
    { args: FLOW },
  );
  const { terminal, model } = world;
  await terminal.submit("Go");
  await model.received(2);
  terminal.press("ctrl+b");
  await terminal.waitFor(/Survey.*Running in the background.*● It runs on.*◌ Survey/s);
  release.resolve(says("Found the well"));
  assert.match(await answered(terminal, "Noted"), /◆ .*Found the well.*● Noted/s);
});
