import assert from "node:assert/strict";
import { test } from "node:test";
import { edit } from "../../../lib/tools/files/edit.ts";
import { read } from "../../../lib/tools/files/read.ts";
import { tempWorkbench } from "../../support/workbench.ts";

/** The file, the old text, the new, and the file afterwards. */
const LANDS = [
  ["all:\n\tcc a.c\n", "all:\n    cc a.c", "all:\n    cc a.c\n    strip a", "all:\n\tcc a.c\n\tstrip a\n"],
  [
    "class A:\n    def f():\n        return 1\n",
    "def f():\n  return 1",
    "def f():\n  if x:\n    return 2",
    "class A:\n    def f():\n        if x:\n            return 2\n",
  ],
  ["\ufeffa = 1  \r\n\r\nb=2\r\nc\r\n", "a = 1\nb = 2\n", "a = 1\nb = 3\n", "\ufeffa = 1  \r\nb = 3\r\nc\r\n"],
  ["one\n\t\tgo( é )\ntwo\n", "  go(é)\n", "", "one\ntwo\n"],
];

for (const [before, old_string, new_string, after] of LANDS) {
  test(`an edit of ${JSON.stringify(before)} lands but for whitespace`, async () => {
    await using bench = tempWorkbench({ f: before });
    const { text } = await bench.call(edit, { file_path: "f", old_string, new_string });
    assert.match(text, /whitespace was ignored/);
    assert.equal(bench.read("f"), after);
  });
}

test("one that matches twice so, joins two words or flattens a block does not", async () => {
  const before = "if a:\n\tx = 1\nif b:\n\tx = 1\nlet go\n";
  await using bench = tempWorkbench({ f: before });
  for (const old_string of ["  x=1", "letgo", "if a:\nx = 1"]) {
    assert.equal((await bench.call(edit, { file_path: "f", old_string, new_string: "y" })).status, "error");
  }
  assert.equal(bench.read("f"), before);
});

test("a missing path names the near matches", async () => {
  await using bench = tempWorkbench({ "Shot 9.41\u202fAM.txt": "", "src/money/tax.js": "", "src/parser.ts": "" });
  const hint = async (file_path) => (await bench.call(read, { file_path })).text.split("exist. ")[1];
  assert.equal(await hint("Shot 9.41 AM.txt"), "Did you mean \"Shot 9.41\u202fAM.txt\" (which holds U+202F)?");
  assert.equal(await hint("tax.js"), "Did you mean \"src/money/tax.js\"?");
  assert.equal(await hint("Src/parsre.ts"), "Did you mean \"src/parser.ts\"?");
  assert.equal(await hint("nothing.c"), `Relative paths start at ${bench.project}.`);
});

test("a long line can be read to its end, with a secret masked across a cut", async () => {
  const line = `${"a".repeat(31_995)}hunter2hunter2${"b".repeat(70_000)}`;
  await using bench = tempWorkbench({ f: `x\n${line}\ny` }, { secrets: new Map([["KEY", "hunter2hunter2"]]) });
  let whole = "a".repeat(2000);
  for (let column = 2001; column;) {
    const [part, more] = (await bench.call(read, { file_path: "f", offset: 2, column })).text.split("\n");
    whole += part.slice("2\t".length);
    column = Number(/\d+/.exec(more ?? "")?.[0]);
  }
  assert.equal(whole, line.replace("hunter2hunter2", "[masked:KEY]"));
});
