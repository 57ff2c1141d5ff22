// What users of other agents reach for.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Vim } from "../../../../cli/screen/chat/composer/vim.ts";
import { calls, says } from "../../../../lib/testing/scripted-model.ts";
import { bootWorld, choose } from "../../../support/booting.ts";
import { answered, cellAt, chatWorld } from "../../../support/chatting.ts";

const settings = { memory: { enabled: false } };
/** The space closes the list of completions, so that Enter sends what was typed. */
const run = (terminal, line) => terminal.press(`${line} `, "enter");

test("other agents' command names lead to ours, and a slip gets the nearest", async () => {
  await using world = await chatWorld([says("Hello there"), says("In the copy")], { settings, rows: 40 });
  const { terminal } = world;
  await terminal.submit("Hi");
  await answered(terminal, "Hello there");
  for (
    const [line, shown] of [
      ["/rename First", "The title is \"First\""],
      ["/status", /Title +First\n +Folder/],
      ["/cost", /This chat +\$/],
      ["/doctor nonesuch", /✗ .*"nonesuch"/],
      ["/modle", "did you mean /model?"],
      ["/export", "Exported to"],
      ["/fork Second", /Hello there.*This is a copy/s],
      ["More", "In the copy"],
      ["/new", /^\n?☿ Mercury[^❯]*❯ Ask anything.*% context/s],
      ["/resume First", "Exported to"],
    ]
  ) {
    run(terminal, line);
    await terminal.waitFor(shown);
    await answered(terminal, "% context");
  }
  assert.doesNotMatch(terminal.screen(), /In the copy/);
  assert.match(terminal.text().replace(/\s/g, ""), /Exportedto[^❯]*\.mercury\/projects\/[^❯]*\/exports\//);
  run(terminal, "/undo");
  await terminal.waitFor(/Hi +\d\d:\d\d · (just now|\dm ago)/);
  terminal.press("escape");
  run(terminal, "/effort");
  await terminal.waitFor(/❯ 1\. automatic .*✓ current/);
  terminal.press("escape");
  run(terminal, "/quit");
  assert.equal((await terminal.exited).code, 0);
});

test("/btw and /context answer in mid-turn, and stay out of the conversation", async () => {
  const command = "until [ -e go ]; do sleep 0.05; done";
  const script = [says("Early"), calls("Bash", { command }), says("On the **side**"), says("Finished")];
  await using world = await chatWorld(script, { args: ["--mode", "flow"], rows: 40 });
  const { terminal, model } = world;
  run(terminal, "/btw anything");
  await terminal.waitFor("│ Early");
  await terminal.submit("Work");
  await terminal.waitFor("Running Bash");
  run(terminal, "/btw what is that");
  await terminal.waitFor("│ On the side");
  run(terminal, "/context");
  await terminal.waitFor(/System prompt.*Esc interrupts/s);
  world.write("go", "");
  await answered(terminal, "Finished");
  assert.match(model.requests[2].text, /Work.*what is that/s);
  assert.doesNotMatch(model.requests[3].text, /what is that|On the|Early/);
});

test("/add-dir opens a folder, and a card's rule can be for this session only", async () => {
  let outside;
  const touch = calls("Bash", { command: "git init" });
  const script = [
    () => calls("Write", { file_path: join(outside, "new.txt"), content: "x" }),
    touch,
    touch,
    says("Done"),
  ];
  await using world = await chatWorld(script, { args: ["--mode", "implement"] });
  const { terminal } = world;
  world.write(join(outside = join(world.home, "other"), "old.txt"), "");
  run(terminal, "/add-dir ~/other");
  await answered(terminal, "Added");
  await terminal.submit("Go");
  await terminal.waitFor(/\$ git init.*Tab: for this session only.*3\. No/s);
  terminal.press("tab");
  await terminal.waitFor(/❯ 2\. Yes, and allow .* for this session/);
  terminal.press("enter");
  await answered(terminal, "● Done");
  assert.equal(world.read(join(outside, "new.txt")), "x");
  assert.equal(existsSync(world.path(".mercury/settings.local.json")), false);
});

test("@ takes folders and says what went along, ! completes paths, and Ctrl+R finds a prompt", async () => {
  const files = { "src/deep/a.ts": "inside", "my notes/b.txt": "from b" };
  await using world = await chatWorld([says("Seen")], { files });
  const { terminal, model } = world;
  terminal.type("Check @dee");
  await terminal.waitFor(/src\/deep\/\n/);
  terminal.press("tab", " now", "enter");
  assert.match(await answered(terminal, "Seen"), /❯ Check @src\/deep\/ now\n {2}└ Attached src\/deep\/\n/);
  assert.match(model.requests[0].text, /src\/deep\/a\.ts/);

  terminal.press("!cat my", "tab");
  await terminal.waitFor("!cat my\\ notes/");
  terminal.press("tab");
  await terminal.waitFor("notes/b.txt");
  terminal.press("enter");
  await answered(terminal, "└ from b");

  terminal.press("ctrl+r");
  await terminal.waitFor("Earlier prompts");
  terminal.press("now check", "enter");
  await terminal.waitFor(/─\n❯ Check @src\/deep\/ now/);
});

test("settings bind keys, turn vim on and replace the folder and branch, and /theme redraws", async () => {
  await using world = await bootWorld([says("Sent")]);
  world.git("init", "-b", "trunk");
  const plain = world.boot(["/help"]);
  await plain.waitFor(/\/project on trunk$/);
  assert.equal(cellAt(plain, "trunk").ink, 183);
  run(plain, "/theme terminal");
  await plain.waitFor(() => cellAt(plain, "trunk")?.ink === 5);
  assert.equal(world.saved().view.theme, "terminal");

  const statusLine = "printf '\\033]0;no\\007\\033[31mon '; grep -o '\"branch\":\"[a-z]*\"'";
  world.settings({ view: { vim: true, keys: { transcript: "f2", send: "ctrl+s" }, statusLine } });
  const terminal = world.boot(["/title Mine"]);
  await terminal.waitFor("on \"branch\":\"trunk\"");
  assert.deepEqual([cellAt(terminal, "\"branch").ink, terminal.raw().includes("]0;no")], [1, false]);
  terminal.press("one two three", "escape", "bbdw");
  await terminal.waitFor(/NORMAL.*\n❯ one three/);
  terminal.press("u0cwfirst", "ctrl+s");
  await answered(terminal, "● Sent");
  assert.equal(world.model.requests[0].body.messages.at(-1).content.at(-1).text, "first two three");
  terminal.type("\x1bOQ");
  await terminal.waitFor("The chat in full");
});

test("vim's commands do what they do in vim", () => {
  // The bar is the caret.
  for (
    const [before, keys, after] of [
      ["|a b c d", "2dw", "|c d"],
      ["a |b\nc", "dw", "a| \nc"],
      ["one |two", "D", "one| "],
      ["a\n|b\nc", "ddp", "a\nc\n|b"],
      ["a\nb\n|c", "dk", "|a"],
      ["f(a, (|b), c)", "llda(", "|f"],
      ["|say \"hi\" now", "ci\"", "say \"|\" now"],
      ["|a.b.c", "dt.", "|.b.c"],
      ["|a.b.c", "2f.x", "a.b|c"],
      ["|😀x", "xp", "x|😀"],
      ["|ab cd", "yeP", "a|bab cd"],
      ["|a\n  b", "J~", "a |b"],
      ["|a", "rzo", "z\n|"],
      ["a\n|b", "ggdGu", "|a\nb"],
    ]
  ) {
    const vim = Object.assign(new Vim(), { isInserting: false });
    const start = { text: before.replace("|", ""), at: before.indexOf("|") };
    const { text, at } = [...keys].reduce((buffer, key) => vim.press(key, buffer), start);
    assert.equal(`${text.slice(0, at)}|${text.slice(at)}`, after, keys);
  }
});

test("the header waits to learn that the terminal is light", async () => {
  await using world = await bootWorld();
  const terminal = world.boot(["/title Light"], { background: "ffff/ffff/ffff" });
  await terminal.waitFor("The title is");
  assert.equal(cellAt(terminal, "☿").ink, 25);
});

test("a refused key is asked for again", async () => {
  await using world = await bootWorld(() => says("Hello"));
  const refusing = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("{}", { status: 401 }),
  );
  await using _ = refusing;
  const terminal = world.boot([], { env: { ANTHROPIC_BASE_URL: `http://127.0.0.1:${refusing.addr.port}` } });
  await choose(terminal, "Sign in to a provider");
  await terminal.waitFor("type to filter");
  terminal.press("enter");
  await terminal.waitFor("paste it here");
  terminal.press("made-up-key", "enter");
  await terminal.waitFor(/paste it here.*(refused|reject)/s);
  terminal.type("12345");
  await terminal.waitFor("❯ •••••");
});
