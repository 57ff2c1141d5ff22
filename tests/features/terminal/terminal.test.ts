import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { openHost } from "../../support/host.ts";
import { runRows } from "../../support/run.ts";
import { isRunning } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";

const SECRET = "made-up-secret-123";
const HAS_TERMINALS = { skip: Boolean(process.env.MERCURY_TEST_BUILD) };
const start = (command, wait_for, more) => calls("Terminal", { id: "t", command, wait_for, ...more });
const keys = (keys, wait_for, more) => calls("Terminal", { id: "t", keys, wait_for, ...more });
const SHELL = start("PS1='$ ' bash --norc", "\\$ $");
const line = (text) => keys(`${text}<Enter>`, "^\\$ $");

async function turn(world, steps, flags = ["--mode", "flow"]) {
  await using model = await scriptedModel([...steps, says("Done.")]);
  const run = await runRows(world, model, ["Go", ...flags], { env: { MY_TOKEN: SECRET } });
  assert.equal(run.stderr, "");
  return { ...run, results: model.toolResults(), statuses: run.ofType("tool_result").map(({ status }) => status) };
}

const STOP = calls("TaskStop", { task_id: "t" });

test(
  "a Bash command that wants a terminal points to one, where its password prompt is answered",
  HAS_TERMINALS,
  async () => {
    await using world = tempWorld({
      "login.sh": "printf 'Password: '; stty -echo </dev/tty || exit 1; read word; echo; echo \"got ${#word}\"; exit 4",
    });
    const { results, statuses } = await turn(world, [
      calls("Bash", { command: "sh login.sh" }),
      start("sh login.sh", "Password: "),
      keys("hunter2<Enter>"),
      keys("more"),
      calls("Terminal", { id: "other", keys: "x" }),
    ]);
    assert.match(results[0], /need a terminal.*"Terminal"/);
    assert.deepEqual(results.slice(1), [
      "Password:\n[Still running]",
      "Password:\ngot 7\n[Ended: Exit code 4]",
      "Password:\ngot 7\n[It ended before all the keys were sent. Ended: Exit code 4]",
      "There is no terminal \"other\": give a command to start it. Those that exist: t.",
    ]);
    assert.equal(statuses[2], "error");
  },
);

test(
  "a REPL keeps its state, an echo is no match, and a secret is masked where the line wraps",
  HAS_TERMINALS,
  async () => {
    await using world = tempWorld();
    const { results } = await turn(world, [
      start("node", "> $"),
      keys("let n = 6<Enter>void setTimeout(() => console.log('late', n * 7), 200)<Enter>", "late"),
      keys(
        "for (const c of 'x'.repeat(110) + process.env.MY_TOKEN + '\\n') fs.writeSync(1, c)<Enter>",
        "KEN]\\s+1\\s+> ",
      ),
      keys("for (let i = 0; i < 60; i++) console.log('row', i)<Enter>", "row 59"),
      keys("<C-d>", "never"),
    ]);
    assert.match(results[1], /late 42/);
    assert.match(results[2], /x{110}\[masked:MY_TOKEN\]/);
    assert.match(results[3], /^> for \(let i.*\nrow 0\n[^]*row 59\n/);
    assert.match(results[4], /\[never did not appear\. Ended: Exit code 0\]$/);
  },
);

test("git add -p stages one hunk of two", HAS_TERMINALS, async () => {
  const text = (first, last) => `${first}\n${"same\n".repeat(20)}${last}\n`;
  await using world = tempWorld({ "a.txt": text("a", "b") });
  world.git("init", "-q");
  world.git("add", ".");
  world.write("a.txt", text("A", "B"));
  const { results } = await turn(world, [
    calls("Bash", { command: "git add -p" }),
    start("git add -p", "never", { keys: "n<Enter>y<Enter>" }),
  ]);
  assert.match(results[0], /need a terminal/);
  assert.equal(world.git("show", ":a.txt").trim(), text("a", "B").trim(), results[1]);
});

test("a line for a shell is judged at Enter, however it was typed", HAS_TERMINALS, async () => {
  await using world = tempWorld({ "../home/kept": "kept", "sub/kept": "" });
  const cancel = keys("<C-c>", "^\\$ $");
  const cases = [
    [SHELL, "ok"],
    [keys("git commit --am", "am"), "ok"],
    [keys("enx<BS>d<Enter>"), "refused"],
    [cancel, "ok"],
    [line("cd sub"), "ok"],
    [line("rm kept"), "ok"],
    [line("cd ~"), "ok"],
    [keys("rm ../../../../../../no-such-folder/kept<Enter>"), "refused"],
    [keys("<Up><Enter>"), "refused"],
    [keys("echo x<C-o>"), "refused"],
    [line("true"), "ok"],
    [keys("!!<Enter>"), "refused"],
    [keys("git commit \\<Enter>", "^> $"), "ok"],
    [keys("--amend<Enter>"), "refused"],
    [cancel, "ok"],
    [keys("head -1<Enter>echo '<Enter>git push #'<Enter>"), "refused"],
    [keys("cat<Enter>"), "ok"],
    [keys("print(1 + (2<Enter>", "print"), "ok"],
    [keys("git push<Enter>"), "refused"],
    [cancel, "ok"],
    [keys("sleep 1<Enter>git ", "\\$ git"), "ok"],
    [line("echo fine"), "ok"],
    [STOP, "ok"],
  ];
  const { statuses, results } = await turn(world, cases.map(([call]) => call));
  assert.deepEqual(statuses, cases.map(([, status]) => status), results.join("\n\n"));
  assert.equal(existsSync(world.path("sub/kept")), false);
  assert.match(results.at(-2), /echo fine\nfine\n\$\n/);
});

test("the rest of the keys is judged again when a program gives way to its shell", HAS_TERMINALS, async () => {
  await using world = tempWorld();
  const { results, statuses } = await turn(world, [SHELL, keys("head -1<Enter>"), keys("a<Enter><Up><Enter>"), STOP]);
  assert.equal(statuses[2], "refused");
  assert.match(results[2], /cannot be known/);
});

test(
  "where the mode asks first, keys for a program ask, and a rule for that program answers",
  HAS_TERMINALS,
  async () => {
    await using world = tempWorld();
    const steps = [start("cat", "", { timeout: 0 }), keys("hi<Enter>", "hi"), keys("<C-c>")];
    assert.deepEqual((await turn(world, steps, [])).statuses, ["ok", "refused", "error"]);
    assert.deepEqual((await turn(world, steps, ["--allowed-tools", "Terminal(cat)"])).statuses, ["ok", "ok", "error"]);
  },
);

test("a host sees the screen, and the session's end leaves no process", HAS_TERMINALS, async () => {
  await using world = tempWorld();
  const typed = "clear; sleep 600 & echo $! $$ > pids; printf '\\e[7mpick\\e[0m %s\\n' $MY_TOKEN";
  await using model = await scriptedModel([SHELL, line(typed), says("Done.")]);
  const host = await openHost(world, model, {
    flags: ["--mode", "flow"],
    env: { MY_TOKEN: SECRET },
    hello: { attended: true },
  });
  await host.prompt("Go");
  await host.outcome();
  const { text } = await host.ask("task/output", { task_id: host.rows("task")[0].task_id });
  assert.match(text, /pick \[masked:MY_TOKEN\]\n\$$/);
  assert.match(model.lastToolResult(), /Highlighted: pick\]$/);
  await host.close();
  assert.deepEqual(world.read("pids").trim().split(" ").filter(isRunning), []);
});

test("what is typed into a terminal can be rewound", HAS_TERMINALS, async () => {
  await using world = tempWorld({ "a.txt": "old" });
  const script = "fs.writeFileSync('a.txt', 'new')<Enter>";
  await using model = await scriptedModel([start("node", "> $"), keys(script, "> $"), says("Done.")]);
  const host = await openHost(world, model, { flags: ["--mode", "flow"], hello: { attended: true } });
  await host.prompt("Go", { id: "first" });
  await host.outcome();
  assert.equal(world.read("a.txt"), "new");
  await host.ask("session/rewind", { user_message_id: "first", mode: "code" });
  assert.equal(world.read("a.txt"), "old");
  await host.close();
});

test("health says which builds have Terminal", async () => {
  await using world = tempWorld();
  const said = async (build) => (await world.mercury(["health", "--only", "terminal"], { build })).stdout;
  assert.match(await said("executable"), /a command ran in a pseudo-terminal/);
  assert.match(await said("node"), /the node build has no pseudo-terminal/);
});

test("a build with no pseudo-terminal has no Terminal", { skip: !process.env.MERCURY_TEST_BUILD }, async () => {
  await using world = tempWorld();
  assert.deepEqual((await turn(world, [start("true")])).statuses, ["error"]);
});

test(
  "a wizard that stops at its question points to Terminal, and an ordinary failure does not",
  HAS_TERMINALS,
  async () => {
    await using world = tempWorld();
    const outputs = ["│\n◆  Project name:\n│  shop\n└\n", "? Pick one › \n", "◆  Step\n└  Done\n", "?? new.txt\n"];
    const commands = [...outputs.map((output) => `printf '${output}'`), "echo 'error: no such file'; false"];
    const { results } = await turn(world, commands.map((command) => calls("Bash", { command })));
    assert.deepEqual(results.map((text) => text.includes("Terminal")), [true, true, false, false, false]);
  },
);

test("a confined shell commits and finds rg, but never writes git's settings", HAS_TERMINALS, async () => {
  await using world = tempWorld({ "a.txt": "needle\n" });
  world.git("init", "-q");
  const { results, statuses } = await turn(world, [
    SHELL,
    line("git add a.txt && git -c user.name=A -c user.email=a@example.com commit -qm Typed; rg -c needle"),
    line("clear; git config colour.ui never"),
    line("node -e 'process.exit(1)'"),
    calls("Bash", { command: "git remote add origin ../elsewhere" }),
    line("echo more"),
    STOP,
  ]);
  assert.match(results[1], /^a\.txt:1$/m);
  assert.equal(world.git("log", "--format=%s").trim(), "Typed");
  assert.match(results[2], /sandbox/);
  assert.doesNotMatch(results[3], /sandbox/, "What is still on the screen is not stopped again");
  assert.doesNotMatch(world.read(".git/config"), /colour/);
  if (process.platform !== "linux") return;
  assert.equal(statuses[5], "refused");
  assert.match(results[5], /no longer keeps it from changing them/);
});

for (const which of [{ match: "Bash" }, { origin: { agent: "claude", event: "PreToolUse", matcher: "Bash" } }]) {
  test(
    `${which.origin ? "an imported" : "a"} guard for Bash sees a line that is typed in pieces`,
    HAS_TERMINALS,
    async () => {
      await using world = tempWorld();
      const guard = { ...which, run: "grep -qF '\"command\":\"echo a | tee made\"' && exit 2; exit 0" };
      world.settings({ events: { hooks: { "tool.before": [guard] } } });
      const { statuses } = await turn(world, [SHELL, keys("echo a | t"), line("ee made"), STOP]);
      assert.deepEqual([statuses, existsSync(world.path("made"))], [["ok", "ok", "refused", "ok"], false]);
    },
  );
}

test("a wizard that cannot open its terminal points to one", HAS_TERMINALS, async () => {
  await using world = tempWorld({ "ask.cjs": "process.stdin.setRawMode(true)" });
  const { results } = await turn(world, [calls("Bash", { command: "node ask.cjs" })]);
  assert.match(results[0], /need a terminal/);
});
