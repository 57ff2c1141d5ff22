import * as fc from "fast-check";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fs from "node:fs";
import { test } from "node:test";
import { edit } from "../../../lib/tools/files/edit.ts";
import { applySplices, findSplices, withoutOverlaps } from "../../../lib/tools/files/splice.ts";
import { tempWorkbench } from "../../support/workbench.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
const change = (old_string, new_string, more) => ({ file_path: "f", old_string, new_string, ...more });

const EDITS = [
  ["new lines end like their own line", "one\r\ntwo\r\nthree\n", "two", "2a\n2b", "one\r\n2a\r\n2b\r\nthree\n"],
  ["LF matches CRLF", "a\r\nb\r\nc\nd\r\n", "a\nb\nc\nd", "a\nx\ny\nc\nd", "a\r\nx\r\ny\r\nc\nd\r\n"],
  ["a match may start at a line ending", "a\r\nb\r\nc\r\n", "\nb", "", "a\r\nc\r\n"],
  ["a last line with no ending", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["a spelled-out CR is literal", "a\r\nb\r\n", "a\r\n", "a\n", "a\nb\r\n"],
  ["Latin-1 bytes stay", latin1("caf\xe9\nx = 1\n"), "x = 1", "x = 2", latin1("caf\xe9\nx = 2\n")],
  ["a BOM stays", "\ufeffx = 語\n", "x = 語", "y = 語", "\ufeffy = 語\n"],
  ["dollar signs are literal", "a", "a", "$$ $& $' $`", "$$ $& $' $`"],
  ["straight quotes match curly ones", "‘a’  \nsay “hi” \n“b”", "say \"hi\"", "yell \"yo\"", "‘a’  \nyell “yo” \n“b”"],
  ["an exact match beats a loose one", `“a” "a"`, "\"a\"", "\"b\"", `“a” "b"`],
  ["straightening quotes is an edit", "“a”", "“a”", "\"a\"", "\"a\""],
];
for (const [name, before, old, replacement, after] of EDITS) {
  test(`Edit: ${name}`, async () => {
    await using bench = tempWorkbench({ f: before });
    assert.equal((await bench.call(edit, change(old, replacement))).status, "ok");
    assert.deepEqual(fs.readFileSync(bench.path("f")), Buffer.from(after));
  });
}

const CODE = "function add(a, b) {\n  const sum = a + b;\n  return sum;\n}\n";
const REFUSALS = [
  ["all:\n\tcc main.c\n", "all:\n    cc main", /line 2 has a tab where you have spaces:\n1\tall:\n2\t\tcc main.c/],
  [CODE, "  const sum = a - b;\n  return sum;", /line 2 is the first that differs:\n2\t {2}const sum = a \+ b;/],
  [CODE, "const sum = a+c", /line 2 is the first that differs/],
  [CODE, "3\t  return sum;", /line 3 does not hold the number/],
  [CODE, "import os", /Nothing in it comes close/],
  [CODE, "sum", /matches 2 places, at lines 2, 3\. Add neighbouring lines/],
  ["aaa", "aa", /matches 2 places/],
  [CODE, "", /old_string is empty/],
  ["new", "new", /is the same/],
];
for (const [content, old, expected] of REFUSALS) {
  test(`Edit refuses ${JSON.stringify(old)} with ${expected}`, async () => {
    await using bench = tempWorkbench({ f: content });
    const { status, text } = await bench.call(edit, change(old, "new"));
    assert.match(text, expected);
    assert.deepEqual([status, bench.read("f")], ["error", content]);
  });
}

test("a miss shows nothing of a file that may not be read", async () => {
  await using bench = tempWorkbench({ f: CODE }, { mayRead: () => false });
  assert.doesNotMatch((await bench.call(edit, change("const sum = a+c", "x"))).text, /a \+ b/);
});

test("replace_all, with the diff as preview and as details", async () => {
  await using bench = tempWorkbench({ f: "a\nb\na\n" });
  const input = change("a", "c", { replace_all: true });
  const diff = "--- f\n+++ f\n@@ -1,3 +1,3 @@\n-a\n+c\n b\n-a\n+c\n";
  assert.equal(await edit.preview(input, bench.toolEnv), diff);
  assert.equal(bench.read("f"), "a\nb\na\n");
  const { text, details } = await bench.call(edit, input);
  assert.equal(text, "Edited f at lines 1, 3.");
  assert.deepEqual(details, { paths: [bench.path("f")], diff, lines_added: 2, lines_removed: 2 });
});

test("an edit through a link keeps the link and the target's mode", async () => {
  await using bench = tempWorkbench({ script: "echo a" });
  fs.chmodSync(bench.path("script"), 0o755);
  fs.symlinkSync("script", bench.path("f"));
  await bench.call(edit, change("a", "b"));
  assert.equal(fs.readlinkSync(bench.path("f")), "script");
  assert.deepEqual([bench.read("script"), fs.statSync(bench.path("script")).mode & 0o777], ["echo b", 0o755]);
});

test("on LF and CRLF files alike, splicing agrees with replaceAll", async () => {
  const text = (minLength) => fc.string({ unit: fc.constantFrom("a", "b", "\n"), minLength, maxLength: 12 });
  await fc.assert(
    fc.property(text(0), text(1), text(0), fc.constantFrom("\n", "\r\n"), (body, old, next, ending) => {
      const content = `${body}\n`.replaceAll("\n", ending);
      const spliced = applySplices(content, withoutOverlaps(findSplices(content, old, next)));
      assert.equal(spliced, `${body}\n`.replaceAll(old, next).replaceAll("\n", ending));
    }),
    { numRuns: 2000 },
  );
});
