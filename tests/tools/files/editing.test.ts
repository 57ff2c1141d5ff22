import assert from "node:assert/strict";
import { test } from "node:test";
import { calls } from "../../../lib/testing/scripted-model.ts";
import { edit } from "../../../lib/tools/files/edit.ts";
import { runCalls, writeScript } from "../../support/programs.ts";
import { tempWorkbench } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";

const swap = (old_string, new_string, more) => ({ old_string, new_string, ...more });

test("edits are made in turn, all or none", async () => {
  await using bench = tempWorkbench({ f: "a\r\nb\r\nb\r\n" });
  const said = async (input) => (await bench.call(edit, { file_path: "f", ...input })).text;
  assert.match(
    await said({ edits: [swap("a", "x"), swap("b", "y")] }),
    /none of the edits was made\. In number 2, old_string matches 2/,
  );
  assert.match(await said({ ...swap("a", "x"), edits: [swap("a", "y")] }), /both old_string and edits/);
  assert.equal(await said({ old_string: "a" }), "Cannot edit \"f\": new_string is missing.");
  assert.equal(bench.read("f"), "a\r\nb\r\nb\r\n");
  const edits = [swap("a", "x\nz"), swap("b", "y", { replace_all: true }), swap("z", "w")];
  assert.equal(await said({ ...swap("", ""), edits }), "Edited f at line 1; lines 3, 4; line 2.");
  assert.equal(bench.read("f"), "x\r\nw\r\ny\r\ny\r\n");
  assert.equal(await said({ file_path: "g", edits: [swap("", "one"), swap("ne", "ld")] }), "Created g.");
  assert.equal(bench.read("g"), "old");
});

const SYNTAX = [
  ["a.json", "{\"a\": 1}", swap("1", "1,"), /^a\.json is now not valid JSON: .* at line 1, column 9\.$/],
  ["a.json", "{\"a\": 1 \"b\"}", swap("1", "2"), /^a\.json is still not valid JSON: comma expected/],
  ["a.json", "\ufeff{\"a\": 1}\r\n", swap("1", "2")],
  ["a.json", "// Ours\n{\"a\": 1}", swap("1", "1,")],
  ["tsconfig.json", "{\"a\": 1}", swap("1", "1 /* why */")],
  ["a.yml", "a: 1\nb: 2\n", swap("b", "  b"), /^a\.yml is now not valid YAML: .* at line 1, column 4\.$/],
  [
    "a.yml",
    "z:\n  a: 1\n  b: 2\n",
    swap("b", "'a'"),
    /^a\.yml is now .*: Map keys must be unique at line 3, column 3\.$/,
  ],
  ["a.yml", "1: a\nb: {1: a}\n", swap("b", "'1'")],
  ["a.yaml", "a: !Ref b\n---\na: 1\n", swap("1", "2")],
  ["chart.yaml", "{{- if .on }}\na: 1\n{{- end }}\n", swap("1", "2")],
  ["a.toml", "a = 1\nb = 2\n", swap("b", "a"), /^a\.toml is now not valid TOML: .* at line 2, column 1\.$/],
  ["a.toml", "a = 1\n", swap("1", "9007199254740993")],
];
for (const [file_path, content, change, note = /^$/] of SYNTAX) {
  test(`the syntax of ${file_path}, after ${JSON.stringify([content, change.new_string])}`, async () => {
    await using bench = tempWorkbench({ [file_path]: content });
    const { status, text } = await bench.call(edit, { file_path, ...change });
    assert.equal(status, "ok");
    assert.match(text.split("\n").slice(1).join(), note);
  });
}

test("a model that is not shown ApplyPatch can find it and use it, unless Edit was taken away", async () => {
  await using world = tempWorld();
  const patch = "*** Begin Patch\n*** Add File: a.json\n+{\n*** End Patch";
  const { results, requests } = await runCalls(world, [
    calls("ToolSearch", { query: "patch" }),
    calls("ToolCall", { name: "ApplyPatch", input: { patch } }),
  ]);
  assert.equal(requests[0].tools.includes("ApplyPatch"), false);
  assert.match(results[0], /Begin Patch/);
  assert.match(results[1], /^Created a\.json\.\na\.json is now not valid JSON/);
  const blocked = await runCalls(world, [calls("ApplyPatch", { patch })], { flags: ["--block-tools", "Edit"] });
  assert.match(blocked.results[0], /^There is no tool named "ApplyPatch"/);
});

test("commands and their scripts find rg, and the user's own comes first", async () => {
  await using world = tempWorld({ "a.txt": "needle\n" });
  writeScript(world, "seek", "rg -c needle a.txt");
  writeScript(world, "own/rg", "echo mine");
  const steps = [calls("Bash", { command: "./seek" }), calls("Bash", { command: "rg -l 'n[e]+dle' -g '*.txt'" })];
  assert.deepEqual((await runCalls(world, steps)).results.map((text) => text.trim()), ["1", "a.txt"]);
  const unnamed = "require('child_process').execSync('r' + 'g -c needle a.txt') + ''";
  const indirect = await runCalls(world, [
    calls("Bash", { command: `node -p "${unnamed}"` }),
    calls("Eval", { language: "js", code: `console.log(${unnamed})` }),
  ]);
  assert.deepEqual(indirect.results.map((text) => text.trim()), ["1", "1"]);
  const { results } = await runCalls(world, steps.slice(1), {
    env: { PATH: `${world.env.PATH}:${world.path("own")}` },
  });
  assert.equal(results[0].trim(), "mine");
});
