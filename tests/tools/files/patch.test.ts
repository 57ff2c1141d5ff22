import assert from "node:assert/strict";
import { chmodSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { applyPatch } from "../../../lib/tools/files/patch.ts";
import { tempWorkbench } from "../../support/workbench.ts";

const patch = (body) => ({ patch: `*** Begin Patch\n${body}\n*** End Patch\n` });

const UPDATES = [
  [
    "an anchor picks the place",
    "def a():\n  x\ndef b():\n  x\n",
    "@@ def b\n-  x\n+  y",
    "def a():\n  x\ndef b():\n  y\n",
  ],
  ["hunks apply in order", "x\na\nx\n", "@@\n-x\n+1\n@@\n-x\n+2", "1\na\n2\n"],
  ["End of File picks the last", "x\nx\n", "@@\n-x\n+y\n*** End of File", "x\ny\n"],
  ["BOM, CRLF and a bare last line stay", "\ufeffa\r\nb\r\nc", " a\n-b\n+語\n c\n+d", "\ufeffa\r\n語\r\nc\r\nd"],
  ["loose context keeps its bytes", "\t“a”  \n\nb\n", "@@\n \"a\"\n\n-b\n+c\n", "\t“a”  \n\nc\n"],
  ["a bare addition goes at the end", "a\n", "@@\n+b", "a\nb\n"],
  ["unified headers are passed over", "a\n", "@@ -1,1 +1,1 @@\n-a\n+b", "b\n"],
];
for (const [name, before, hunks, after] of UPDATES) {
  test(`ApplyPatch: ${name}`, async () => {
    await using bench = tempWorkbench({ f: before });
    assert.equal((await bench.call(applyPatch, patch(`*** Update File: f\n${hunks}`))).text, "Edited f.");
    assert.equal(bench.read("f"), after);
  });
}

test("one patch adds, moves and deletes, and declares each", async () => {
  await using bench = tempWorkbench({ old: "a\n", gone: "x" });
  chmodSync(bench.path("old"), 0o755);
  const input = patch(
    "*** Add File: new\n+n\n\n*** Update File: old\n*** Move to: moved\n-a\n+b\n*** Delete File: gone",
  );
  const effects = applyPatch.effects(input, bench.toolEnv).map(({ how, path }) => [how ?? "read", path]);
  const expected = [["change", "new"], ["read", "old"], ["delete", "old"], ["change", "moved"], ["delete", "gone"]];
  assert.deepEqual(effects, expected.map(([how, name]) => [how, bench.path(name)]));
  assert.equal((await bench.call(applyPatch, input)).text, "Created new.\nDeleted old.\nCreated moved.\nDeleted gone.");
  assert.deepEqual(readdirSync(bench.project).sort().map(bench.read), ["b\n", "n\n"]);
  assert.equal(statSync(bench.path("moved")).mode & 0o777, 0o755);
});

const FAILURES = [
  ["*** Update File: b\n-let value = 2\n+x", /nearest match, line 1 .*\n1\tlet value = 1/],
  ["*** Add File: b\n+x", /it has not been read/],
  ["*** Add File: b/below\n+x", /Cannot write .*No file was changed/],
  ["*** Update File: a\n*** Move to: b", /it exists/],
  ["*** Delete File: none", /does not exist/],
  ["*** Add File: c\nno sign", /line 6 is "no sign"; expected a line that starts with "\+"/],
];
for (const [part, expected] of FAILURES) {
  test(`no file changes when a later part fails with ${expected}`, async () => {
    await using bench = tempWorkbench({ a: "a\n", b: "let value = 1\n" });
    assert.match((await bench.call(applyPatch, patch(`*** Update File: a\n-a\n+z\n${part}`))).text, expected);
    assert.deepEqual(readdirSync(bench.project).sort().map(bench.read), ["a\n", "let value = 1\n"]);
  });
}

test("one file under two names is refused", async () => {
  await using bench = tempWorkbench({ a: "1\n2\n" });
  symlinkSync("a", bench.path("b"));
  const { text } = await bench.call(applyPatch, patch("*** Update File: a\n-1\n*** Update File: b\n-2"));
  assert.match(text, /same file as "a"/);
});
