// How a turn reads.
import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, fails, replies, says, stalls, thinks } from "../../../../lib/testing/scripted-model.ts";
import { answered, cellAt, chatWorld } from "../../../support/chatting.ts";

const FLOW = ["--mode", "flow"];
const read = (file_path) => calls("Read", { file_path });

test("reads fold into a line, output shows its end, a diff is coloured, and the turn is summed up", async () => {
  const files = { "a.ts": "const limit = 3;\n", "b.ts": "b\n", "c.ts": "c\n" };
  await using world = await chatWorld([
    replies(read("a.ts"), read("b.ts")),
    replies(thinks("One more"), read("c.ts"), calls("Grep", { pattern: "limit" }), read("gone.ts")),
    calls("Edit", { file_path: "a.ts", old_string: "3", new_string: "50" }),
    calls("Write", { file_path: "new.txt", content: "x\ny\n" }),
    calls("Bash", { command: "seq 30; echo 1 failed; exit 3" }),
    says("Done"),
  ], { files, args: FLOW, rows: 50 });
  const { terminal } = world;
  await terminal.submit("Go");
  const screen = await answered(terminal, "changed 2 files");

  assert.match(screen, /❯ Go\n\n● Read a\.ts, b\.ts, c\.ts · Grep limit\n\n✗ Read gone\.ts\n/);
  assert.match(screen, /✗ Bash seq 30.* · exit 3\n {2}└ … 23 earlier lines.*\n {4}24\n(.*\n){6} {4}1 failed\n\n● Done/);
  assert.match(screen, /Worked for [\d.]+s · \d+ tokens · changed 2 files\n {2}└ a\.ts +\+1 -1\n {4}new\.txt +\+2 -0/);
  await terminal.waitFor(() => cellAt(terminal, "const limit = 50").ink === 183);
  const papers = ["limit = 50", "50;", "limit = 3", "3;"].map((text) => cellAt(terminal, text).paper);
  assert.deepEqual(papers, [22, 28, 52, 88]);

  terminal.press("ctrl+o", "/", "one more", "enter");
  await terminal.waitFor(/∴ One more\n\n● Read c\.ts.*n earlier/s);
  assert.equal(cellAt(terminal, "One more").isInverse, true);
  terminal.press("n");
  await terminal.waitFor("no more matches");
});

test("tables keep their alignment and their words, and task lists have boxes", async () => {
  const table = "| Name | Count |\n|:-:|--:|\n| `a` | 1 |\n| longer | 1200 |";
  const wide = `| One | Two |\n|---|---|\n| ${"x".repeat(34)} | ${"y".repeat(34)} |`;
  await using world = await chatWorld([says(`${table}\n\n${wide}\n\n- [x] done\n- [ ] open`)], { cols: 60 });
  await world.terminal.submit("Go");
  const screen = await answered(world.terminal, "open");
  assert.match(screen, /│ {2}Name {2}│ Count │\n.*\n {2}│ {3}a {4}│ {5}1 │\n {2}│ longer │ {2}1200 │/);
  assert.match(screen, /• One: x{34}\n {4}Two: y{34}\n\n {2}☑ done\n {2}☐ open/);
});

test("a working turn names the file being written, counts a retry down, and points a 401 to /logins", async () => {
  await using world = await chatWorld([
    stalls(calls("Write", { file_path: "src/big.ts", content: "word ".repeat(200) })),
    fails(429, { headers: { "retry-after": "30" } }),
    fails(401),
    fails(401),
  ]);
  const { terminal } = world;
  await terminal.submit("Write");
  await terminal.waitFor(/Writing src\/big\.ts… \(\d+s · ↓ \d+ tokens · Esc interrupts\)/);
  terminal.press("escape");
  await answered(terminal, "Interrupted");
  await terminal.submit("Again");
  const [, seconds] = /in (\d+)s/.exec(
    await terminal.waitFor(/The provider is limiting requests\. Trying again in \d+s/),
  );
  await terminal.waitFor((screen) => Number(/again in (\d+)s/.exec(screen)?.[1]) < Number(seconds));
  terminal.press("escape");
  await answered(terminal, "Ask anything");
  await terminal.submit("Once more");
  await answered(terminal, "/logins signs you in again");
});

test("what is said to the model is not shown, a report is rendered, and the todo list can be hidden", async () => {
  const todos = [{ content: "Survey it", status: "in_progress" }];
  const report = Promise.withResolvers();
  const lead = [
    calls("TodoWrite", { todos }),
    calls("Crewmate", { description: "Survey", prompt: "Look about", run_in_background: true }),
    calls("Bash", { command: "touch made" }),
    says("Waiting"),
    says("Heard"),
  ];
  const script = ({ text }) =>
    text.includes("Look about") && !text.includes("Survey it") ? report.promise : lead.shift();
  await using world = await chatWorld(script, { rows: 40 });
  const { terminal } = world;
  await terminal.submit("Go");
  await terminal.waitFor("Allow it?");
  terminal.press("3", "enter");
  await answered(terminal, "Waiting");
  report.resolve(says("It has **two** parts:\n\n- one\n- two"));
  const screen = await answered(terminal, "Heard");
  assert.match(
    screen,
    /Running in the background.*You declined.*◆ Crewmate "Survey" completed\n {2}└ It has two parts:\n\n {4}• one.*■ Survey it/s,
  );
  assert.doesNotMatch(terminal.raw(), /do not poll|another way/);
  terminal.press("ctrl+t");
  await terminal.waitForGone("Survey it");
});

test("a change of size in the middle of a long paragraph leaves every word once", async () => {
  const words = Array.from({ length: 400 }, (_, index) => `w${index}x`);
  const deltas = words.map((word, index) => (index % 50 === 9 ? `**${word} too** ` : `${word} `));
  await using world = await chatWorld([stalls(says(deltas, { pauseMs: 1 }))], { cols: 120, rows: 24 });
  const { terminal } = world;
  await terminal.submit("Go");
  await terminal.waitFor("w399x");
  for (const [cols, rows] of [[60, 24], [110, 30], [70, 18]]) {
    terminal.resize(cols, rows);
    await terminal.waitFor(new RegExp(`\\n─{${cols}}\\n❯.*\\n─{${cols}}\\n.*% context`));
  }
  terminal.press("escape");
  await answered(terminal, "Interrupted");
  assert.deepEqual(terminal.unwrapped().match(/w\d+x|\*|─+/g), [...words, "─".repeat(70), "─".repeat(70)]);
});

test("a turn's list has what commands changed, but not what is ignored, undone or the user's own", async () => {
  const files = { ".gitignore": "out/\n", "a.txt": "1\n2\n", "b.txt": "b\n", "old.txt": "old\n", "same.txt": "s\n" };
  const command =
    "echo 3 >> a.txt; rm old.txt; mv b.txt c.txt; mkdir -p out/x; echo o > out/x/o.js; echo s > same.txt; printf '\\0' > d.bin";
  await using world = await chatWorld([
    replies(read("a.txt"), read("same.txt")),
    calls("Edit", { file_path: "a.txt", old_string: "1", new_string: "one" }),
    calls("Edit", { file_path: "same.txt", old_string: "s", new_string: "t" }),
    () => (world.write("mine.txt", "typed meanwhile\n"), calls("Bash", { command })),
    says("Done"),
    says("Nothing more"),
  ], { files, args: FLOW, rows: 60, settings: { memory: { enabled: false } } });
  const { terminal } = world;
  const listIn = (screen) =>
    /changed 4 files\n(.*?)\n\n/s.exec(screen)[1].split("\n").map((row) => row.slice(4)).sort();
  const list = ["a.txt          +2 -1", "b.txt → c.txt", "d.bin", "old.txt        deleted"];
  await terminal.submit("Go");
  assert.deepEqual(listIn(await answered(terminal, "Worked for")), list);
  await terminal.submit("More");
  assert.match(await answered(terminal, "Nothing more"), /Nothing more\n\n {2}Worked for [\d.]+s · \d+ tokens\n\n/);
  terminal.press("ctrl+d");
  await terminal.exited;
  assert.deepEqual(listIn(await world.boot(["-c"], { rows: 60 }).waitFor("Nothing more")), list);
});

test("a long list of changed files says how many are left out, and the model's name takes the room there is", async () => {
  const command = "for i in $(seq 120); do echo $i > g$i.txt; done";
  await using world = await chatWorld([calls("Bash", { command }), says("Done")], { args: FLOW, cols: 70 });
  await world.terminal.submit("Go");
  const screen = await answered(world.terminal, "changed 120 files");
  assert.match(screen, /… and 112 more files\n/);
  assert.equal(screen.includes(` ${world.model.requests[0].body.model} · `), true);
});

test("a finished todo list goes away until it is asked for, and each theme draws the turn again", async () => {
  const todos = [{ content: "Survey it", status: "completed" }];
  const script = [calls("TodoWrite", { todos }), read("a.txt"), says("Done")];
  await using world = await chatWorld(script, { files: { "a.txt": "a" } });
  const { terminal } = world;
  await terminal.submit("Go");
  assert.doesNotMatch(await answered(terminal, "Done"), /Survey it/);
  terminal.press("ctrl+t");
  await terminal.waitFor("✓ Survey it");
  for (const [name, ink] of [["colorblind", 75], ["light", 28], ["dark", 114]]) {
    terminal.press(`/theme ${name} `, "enter");
    await terminal.waitFor(() => cellAt(terminal, "● Read")?.ink === ink);
  }
});
