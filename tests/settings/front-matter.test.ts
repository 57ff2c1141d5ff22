import * as fc from "fast-check";
import assert from "node:assert/strict";
import { test } from "node:test";
import { parseFrontMatter } from "../../lib/settings/front-matter.ts";

test("front matter is read as people write it", async () => {
  for (
    const [text, fields, body] of [
      ["Only words\n---\nmore", {}, "Only words\n---\nmore"],
      ["---\n---\nBody", {}, "Body"],
      ["\uFEFF--- \r\nname: a\r\ntools:\r\n---\r\nOne\r\n---\r\nTwo\r\n", { name: "a" }, "One\n---\nTwo"],
      ["---\ndescription: >-\n  Two\n  lines\ntools: [Read]\n---", { description: "Two lines", tools: ["Read"] }, ""],
      [
        "---\ndescription: Use when: asked\nargument-hint: [a] [b]\nmax: 3\ntools: *\n---\nBody",
        { description: "Use when: asked", "argument-hint": "[a] [b]", max: 3, tools: "*" },
        "Body",
      ],
    ]
  ) assert.deepEqual(await parseFrontMatter(text), { fields, body });
});

test("broken front matter says what is wrong", async () => {
  await assert.rejects(parseFrontMatter("---\nname: a\n"), /never ends/);
  await assert.rejects(parseFrontMatter("---\n- a\n---\n"), /not a set of fields/);
  await assert.rejects(parseFrontMatter("---\nname: \"a\nb: c\n---\n"), /not YAML: .* at line \d+, column \d+$/);
});

test("plain front matter means what it means to the YAML parser", async () => {
  const pieces = [..."aZé1 \t:#'[],-&\u00a0", ": ", "true", "Null"];
  const words = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((chosen) => chosen.join(""));
  const line = fc.tuple(fc.constantFrom("name", "a-b", "True", "null"), words).map((pair) => pair.join(": "));
  const read = (yaml) => parseFrontMatter(`---\n${yaml}\n---`).catch(() => "refused");
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 2 }), async (lines) => {
      // A comment sends the same fields to the parser.
      assert.deepEqual(await read(lines.join("\n")), await read([...lines, "# A comment"].join("\n")));
    }),
    { numRuns: 500, seed: 1 },
  );
});
