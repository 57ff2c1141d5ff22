import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { calls, says, stalls } from "../../../../lib/testing/scripted-model.ts";
import { blankBitmap } from "../../../../lib/workspace/images/bitmap.ts";
import { encodePng } from "../../../../lib/workspace/images/codecs.ts";
import { answered, chatWorld } from "../../../support/chatting.ts";

const numbered = (count, word) => Array.from({ length: count }, (_, index) => `${word} ${index + 1}`);
const lastPrompt = (model) => model.requests.at(-1).body.messages.at(-1).content;

test("a reply taller than the window is written once, and the scrollback is left alone", async () => {
  const [prose, items, code] = ["prose", "item", "code"].map((word) => numbered(60, word));
  const lines = [...prose, "", ...items.map((item) => `- ${item}`), "", "```js", ...code, "```", "", "The end"];
  const wrap = (argv) => ["sh", "-c", "echo earlier output; exec \"$@\"", "sh", ...argv];
  await using world = await chatWorld([says(lines.map((line) => `${line}\n`), { pauseMs: 2 })], { rows: 20, wrap });
  const { terminal } = world;
  const start = terminal.raw().length;
  await terminal.submit("Go");
  await answered(terminal, "The end");
  // Code scrolls away only once its grammar has loaded, which may be after the turn.
  await terminal.waitFor(() => /code 1\n/.test(terminal.text()));

  assert.deepEqual(terminal.text().match(/(prose|item|code) \d+/g), [...prose, ...items, ...code]);
  assert.match(terminal.text(), /^earlier output/);
  assert.equal(["\x1b[2J", "\x1b[3J"].some((erase) => terminal.raw().includes(erase, start)), false);

  const written = terminal.raw().length;
  terminal.type("typed");
  await terminal.waitFor("❯ typed");
  assert.doesNotMatch(terminal.raw().slice(written), /prose|item|code/);
});

test("300 CRLF lines pasted in pieces are one draft, sent only by Enter", async () => {
  await using world = await chatWorld([says("Got them")]);
  const { terminal, model } = world;
  const lines = numbered(300, "line");
  for (const piece of `\x1b[200~${lines.join("\r\n")}\x1b[201~`.match(/[^]{1,501}/g)) terminal.type(piece);
  await terminal.waitFor("+300 lines");
  assert.equal(model.requests.length, 0);

  terminal.press("enter");
  await answered(terminal, "Got them");
  assert.equal(lastPrompt(model).at(-1).text, lines.join("\n"));
});

test("the real cursor sits at the caret, after wide characters too", async () => {
  await using world = await chatWorld();
  const { terminal } = world;
  const { x, y } = terminal.cursor();
  terminal.type("你好");
  await terminal.waitFor("❯ 你好");
  assert.deepEqual(terminal.cursor(), { x: x + 4, y });
});

test("typing ahead steers or queues, the last input can be taken back, and Esc interrupts", async () => {
  const step = Promise.withResolvers();
  await using world = await chatWorld([() => step.promise, stalls(says("Still going")), says("Second turn")]);
  const { terminal, model } = world;
  await terminal.submit("Start");
  await model.received(1);
  await terminal.waitFor("Esc interrupts");
  terminal.press("go left", "enter", "then rest", "tab", "a mistake", "tab");
  await terminal.waitFor(/next step: go left\n.*after this turn: then rest\n.*after this turn: a mistake/);
  terminal.press("up");
  await terminal.waitFor("❯ a mistake");
  terminal.press("ctrl+u");

  step.resolve(calls("Glob", { pattern: "*" }));
  await terminal.waitFor("Still going");
  assert.match(model.requests[1].text, /go left/);
  assert.doesNotMatch(model.requests[1].text, /then rest/);
  terminal.press("escape");
  assert.match(await answered(terminal, "Second turn"), /Interrupted.*❯ then rest/s);
  assert.doesNotMatch(model.requests[2].text, /a mistake/);
});

test("output is folded until Ctrl+O, cannot steer the terminal, and comes back on a resume", async () => {
  const script = [calls("Bash", { command: "cat long.txt" }), says("Seen \x1b]0;title\x07it")];
  const files = { "long.txt": `\x1b]52;c;aGk=\x07${numbered(12, "row").join("\n")}` };
  const settings = { memory: { enabled: false } };
  await using world = await chatWorld(script, { files, settings, env: { NO_COLOR: "1" }, rows: 40 });
  const { terminal } = world;
  await terminal.submit("Show it");
  const shown =
    /❯ Show it\n\n● Bash cat long.txt · exit 0\n {2}└ … 8 earlier lines.*\n {4}row 9\n.*row 12\n\n● Seen it/s;
  assert.match(await answered(terminal, "Seen it"), shown);
  assert.doesNotMatch(terminal.raw(), /\]0;title|\]52;|\[[34]8;/);

  terminal.press("ctrl+o");
  await terminal.waitFor("└ row 1\n");
  terminal.press("escape");
  assert.match(await terminal.waitFor("% context"), shown);
  terminal.press("ctrl+d");
  assert.equal((await terminal.exited).code, 0);

  const again = world.boot(["-c"]);
  assert.match(await again.waitFor(/Seen it.*% context/s), shown);
  again.press("up");
  await again.waitFor(/─\n❯ Show it/);
});

test("the editor completes files and commands, runs shell lines, attaches images and opens $EDITOR", async () => {
  const files = { "src/a b.ts": "", "dot.png": encodePng(blankBitmap({ width: 2, height: 2 })) };
  await using world = await chatWorld([says("Looked")], { files, env: { EDITOR: "printf ' edited' >>" } });
  const { terminal, model } = world;
  await terminal.submit("!echo $((6 * 7))");
  await answered(terminal, "└ 42");
  await terminal.submit("/nonesuch");
  await answered(terminal, "✗ Unknown command /nonesuch");

  terminal.type("See @ab");
  await terminal.waitFor("src/a b.ts");
  terminal.press("tab");
  terminal.paste(world.path("dot.png"));
  await terminal.waitFor("[image #1]");
  terminal.press("ctrl+g");
  await terminal.waitFor("edited");
  terminal.press("enter");
  await answered(terminal, "Looked");
  const [text, image] = lastPrompt(model).slice(-2);
  assert.deepEqual([text.text, image.source.media_type], ["See @\"src/a b.ts\" [image #1]  edited", "image/png"]);

  terminal.type("/");
  await terminal.waitFor("/clear");
  terminal.type("copy\r");
  await terminal.waitFor("terminal's clipboard");
  assert.equal(terminal.raw().includes(`\x1b]52;c;${btoa("Looked")}\x07`), true);
});

test("keys that follow a pasted image wait for it", async () => {
  const files = { "wide.png": encodePng(blankBitmap({ width: 2400, height: 600 })) };
  await using world = await chatWorld([says("Looked")], { files });
  const { terminal, model } = world;
  terminal.paste(world.path("wide.png"));
  terminal.type("See");
  terminal.press("enter");
  await answered(terminal, "Looked");
  assert.deepEqual(lastPrompt(model).slice(-3).map(({ text, source }) => text ?? source.media_type), [
    "[image #1] See",
    "[Shrunk from 2400x600 to 2000x500.]",
    "image/jpeg",
  ]);
});

test("/rewind asks about inferred files, gives the prompt back, and can be undone", async () => {
  const script = [says("Hello there"), calls("Bash", { command: "echo made > made.txt" }), says("Made it")];
  await using world = await chatWorld(script, { args: ["--mode", "flow"] });
  const { terminal } = world;
  await terminal.submit("First");
  await answered(terminal, "Hello there");
  await terminal.submit("Make a file");
  await answered(terminal, "Made it");

  await terminal.submit("/rewind");
  for (const shown of ["1. Make a file", "1. Code and conversation", /made\.txt.*1\. Rewind them too/s]) {
    await terminal.waitFor(shown);
    terminal.press("1");
  }
  await terminal.waitFor(/Hello there.*Rewound.*─\n❯ Make a file/s);
  assert.doesNotMatch(terminal.screen(), /Made it/);
  assert.equal(existsSync(world.path("made.txt")), false);

  terminal.press("ctrl+u", "/rewind undo", "enter");
  await terminal.waitFor("Undid");
  assert.equal(world.read("made.txt"), "made\n");
});
