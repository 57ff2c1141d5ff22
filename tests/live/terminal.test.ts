// Terminal, with the programs that people really use.
import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { runRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";
import { debianPackages } from "./support/debian.ts";

await debianPackages("gdb", "gcc", "vim", "python3");

const start = (command, wait_for) => calls("Terminal", { command, wait_for });
const keys = (keys, wait_for) => calls("Terminal", { keys, wait_for });

async function turn(world, steps, flags) {
  await using model = await scriptedModel([...steps, says("Done.")]);
  const run = await runRows(world, model, ["Go", "--mode", "flow", ...flags]);
  assert.deepEqual(run.ofType("tool_result").filter(({ status }) => status !== "ok"), []);
  return model.toolResults();
}

for (const flags of [[], ["--sandbox"]]) {
  test(`Python's REPL takes a block, a hidden password and an interrupt ${flags}`, async () => {
    await using world = tempWorld();
    const results = await turn(world, [
      start("/usr/bin/python3 -q", ">>> "),
      keys("def twice(text):\n    return text * 2\n\nimport getpass, time\nword = getpass.getpass()\n", "Password:"),
      keys("ab<Enter>twice(word)<Enter>", "abab"),
      keys("print('asleep'); time.sleep(600)<Enter>", "asleep"),
      keys("<C-c>", "KeyboardInterrupt"),
      keys("exit()<Enter>", "the end"),
    ], flags);
    assert.match(results[2], /Password:\n>>> twice\(word\)\n'abab'/);
    assert.match(results[5], /KeyboardInterrupt[^]*Ended: Exit code 0/);
  });

  test(`vim, started from a shell, edits a file ${flags}`, async () => {
    await using world = tempWorld({ "a.txt": "one\ntwo\n" });
    const results = await turn(world, [
      start("PS1='$ ' bash --norc", "\\$ "),
      keys("vim -Nu NONE a.txt<Enter>", "two"),
      keys("<Down>A (it's <b>)<Enter>three<Esc>"),
      keys(":wq<Enter>", "\\$ $"),
      keys("wc -l a.txt<Enter>", "3 a.txt"),
      calls("TaskStop", { task_id: "main" }),
    ], flags);
    assert.match(results[2], /^one\ntwo \(it's <b>\)\nthree\n~[^]*Cursor: row 3, column 5/);
    assert.match(results[4], /\n3 a\.txt\n/);
    assert.equal(world.read("a.txt"), "one\ntwo (it's <b>)\nthree\n");
  });

  test(`gdb stops at a breakpoint ${flags}`, async () => {
    await using world = tempWorld({ "a.c": "int f(int n) { return n + 1; }\nint main() { return f(41) != 42; }\n" });
    const results = await turn(world, [
      start("gcc -g a.c && gdb -q a.out", "(gdb) "),
      keys("break f<Enter>run<Enter>", "n=41"),
      keys("print n + 1<Enter>", "= \\d+"),
      keys("quit<Enter>", "(y or n)"),
      keys("y<Enter>", "the end"),
    ], flags);
    assert.match(results[2], /\$1 = 42/);
    assert.match(results[4], /Ended: Exit code 0/);
  });

  test(`npm init is answered ${flags}`, async () => {
    await using world = tempWorld();
    await turn(world, [
      start("npm init --no-update-notifier", "package name"),
      keys("shop<Enter>2.0.0<Enter>A shop<Enter>", "entry point"),
      keys("<Enter>".repeat(8), "the end"),
    ], flags);
    const { name, version, description } = JSON.parse(world.read("package.json"));
    assert.deepEqual([name, version, description], ["shop", "2.0.0", "A shop"]);
  });
}
