import { applyPatch, diffLines } from "diff";
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { test } from "node:test";
import { diffOf } from "../../../lib/tools/files/diff.ts";

test("a diff turns one text into the other, and is as short as any", async () => {
  const text = fc.array(fc.constantFrom("a\n", "a\n", "b\n", "c\n", "d\r\n", "\n", "e"), {
    maxLength: 40,
    size: "max",
  });
  const pairs = fc.tuple(text, text, fc.nat(40), fc.nat(40))
    .map(([lines, other, at, cut]) =>
      [lines, lines.toSpliced(at, cut % 4, ...other.slice(cut))].map((l) => l.join(""))
    );
  const apart = fc.tuple(text, text).map((both) => both.map((lines) => lines.join("")));
  await fc.assert(
    fc.property(fc.oneof(pairs, apart), ([before, after]) => {
      const { text, added, removed } = diffOf("a.txt", before, after);
      assert.equal(applyPatch(before, text, { autoConvertLineEndings: false }), after);
      const count = (kind) => diffLines(before, after).reduce((sum, run) => sum + (run[kind] ? run.count : 0), 0);
      assert.deepEqual([added, removed], [count("added"), count("removed")]);
    }),
    { numRuns: 1000 },
  );
});

test("thousands of scattered changes are counted one by one, and not as a rewrite", () => {
  const textOf = (word) => Array.from({ length: 50_000 }, (_, n) => `${n % 5 ? "keep" : word} ${n}\n}\n`).join("");
  const { added, removed } = diffOf("a.txt", textOf("old"), textOf("new"));
  assert.deepEqual([added, removed], [10_000, 10_000]);
});

test("changes share a hunk when their contexts touch", () => {
  const hunksWith = (between) =>
    diffOf("a.txt", ...["old", "new"].map((word) => `${word}\n${"same\n".repeat(between)}${word}\n`)).text.match(
      /^@@.*/gm,
    );
  assert.deepEqual([6, 7].map(hunksWith), [["@@ -1,8 +1,8 @@"], ["@@ -1,4 +1,4 @@", "@@ -6,4 +6,4 @@"]]);
});
