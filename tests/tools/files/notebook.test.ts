import * as fc from "fast-check";
import assert from "node:assert/strict";
import { test } from "node:test";
import { calls } from "../../../lib/testing/scripted-model.ts";
import { fromByteText, toByteText } from "../../../lib/tools/files/byte-text.ts";
import { edit } from "../../../lib/tools/files/edit.ts";
import { notebookEdit } from "../../../lib/tools/files/notebook/notebook-edit.ts";
import { withCellInserted, withoutCell, withSources } from "../../../lib/tools/files/notebook/splice-cells.ts";
import { read } from "../../../lib/tools/files/read.ts";
import { write } from "../../../lib/tools/files/write.ts";
import { code, display, markdown, notebookOf } from "../../support/notebook.ts";
import { picturesIn, redPng } from "../../support/pictures.ts";
import { runCalls } from "../../support/programs.ts";
import { tempWorkbench } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";

const file_path = "a.ipynb";
const PLOT = display({ "image/png": `${redPng(8, 6).toString("base64")}\n`, "text/plain": ["<Figure size 8x6>"] });
const TITLE = markdown("t", "# Café");
const SUM = code("s", "x = 1\nprint(x)", { name: "stdout", output_type: "stream", text: ["10%\r100%\n", "1\n"] });

test("Read shows cells and outputs, with a plot as a picture, and NotebookEdit is judged as an edit", async () => {
  const traceback = ["\x1b[31mNameError\x1b[0m", "name 'y' is not defined"];
  const table = display({ "text/html": "<b>bold</b>", "text/plain": "<HTML object>" });
  const failed = code("e", "y", table, { output_type: "error", ename: "NameError", evalue: "", traceback });
  await using world = tempWorld({ [file_path]: notebookOf([TITLE, SUM, failed, code("p", "plot()", PLOT)]) });
  const { results, requests, ofType } = await runCalls(world, [
    calls("Read", { file_path }),
    calls("ToolCall", { name: "NotebookEdit", input: { file_path, edit_mode: "delete", cell_id: "s" } }),
  ], { flags: [] });
  assert.deepEqual(results[0].trimEnd().split("\n\n"), [
    "[A notebook of 4 cells, in python. Edit changes a cell's text, and NotebookEdit adds or removes a cell.]",
    "[Cell 1: markdown, id t]\n# Café",
    "[Cell 2: code, id s, run 1]\nx = 1\nprint(x)\n[Output]\n100%\n1",
    "[Cell 3: code, id e, run 1]\ny\n[Output]\n**bold**\nNameError\nname 'y' is not defined",
    "[Cell 4: code, id p, run 1]\nplot()\n[Output]",
  ]);
  assert.deepEqual(picturesIn(requests[1]).map(({ width, height }) => [width, height]), [[8, 6]]);
  assert.equal(ofType("tool_result")[1].status, "refused");
});

test("a long notebook is read in parts, and a broken one as text", async () => {
  const cells = Array.from({ length: 12 }, (_, index) => code(`c${index}`, "plot()", PLOT));
  await using bench = tempWorkbench({ [file_path]: notebookOf(cells), "b.ipynb": "{\"cells\": [" });
  const first = await bench.call(read, { file_path });
  assert.equal(first.content.filter(({ type }) => type === "image").length, 10);
  assert.match(first.text, /continue with offset 11\.\]$/);
  assert.deepEqual((await bench.call(read, { file_path, offset: 11 })).text.match(/Cell \d+/g), ["Cell 11", "Cell 12"]);
  assert.equal((await bench.call(read, { file_path: "b.ipynb" })).text, "1\t{\"cells\": [");
});

test("Edit works on a cell's text, and nothing may leave the file no notebook", async () => {
  await using bench = tempWorkbench({ [file_path]: notebookOf([TITLE, SUM, code("z", "print(x)")]) });
  const said = async (old_string, new_string, more) =>
    (await bench.call(edit, { file_path, old_string, new_string, ...more })).text;
  assert.match(await said("print(x)", "x"), /old_string is in cells 2, 3\./);
  assert.match(await said("absent", "x"), /in none of its cells/);
  assert.match(await said("\"nbformat\": 4,", "\"nbformat\": 4"), /would no longer be a notebook/);
  await bench.call(read, { file_path });
  assert.match((await bench.call(write, { file_path, content: "x = 2" })).text, /would no longer be a notebook/);
  assert.match(
    await said("1\nprint", "\"a\\b\"\ny = 2\nprint"),
    /^Edited a\.ipynb at cell 2, line 1\. Its output is from before/,
  );
  await said("print(x)", "show(x)", { replace_all: true });
  await said("\"python\"", "\"julia\"");
  const cells = [TITLE, code("s", "x = \"a\\b\"\ny = 2\nshow(x)", ...SUM.outputs), code("z", "show(x)")];
  assert.equal(bench.read(file_path), notebookOf(cells).replace("python", "julia"));
});

test("NotebookEdit adds, replaces, converts and removes cells, once the notebook has been read", async () => {
  await using bench = tempWorkbench({ [file_path]: notebookOf([TITLE, SUM]), "old.ipynb": notebookOf([], 4) });
  const said = async (input) => (await bench.call(notebookEdit, { file_path, ...input })).text;
  assert.match(await said({ edit_mode: "delete", cell_id: 1 }), /it has not been read/);
  await bench.call(read, { file_path });
  assert.match(await said({ cell_id: "9", new_source: "" }), /there is no cell "9".* 2 cells/);
  const [, id] = /^Added cell 2 \(id (\w+)\)/.exec(await said({ edit_mode: "insert", cell_id: "t", new_source: "a" }));
  await said({ cell_id: id, new_source: "b\nc" });
  await said({ cell_id: "3", cell_type: "markdown" });
  await said({ edit_mode: "delete", cell_id: 1 });
  assert.equal(bench.read(file_path), notebookOf([code(id, "b\nc"), markdown("s", "x = 1\nprint(x)")]));

  await said({ file_path: "old.ipynb", edit_mode: "insert", new_source: "a" });
  assert.equal(bench.read("old.ipynb"), notebookOf([code(undefined, "a")], 4));
  await said({ file_path: "new.ipynb", edit_mode: "insert", new_source: "a" });
  assert.deepEqual(JSON.parse(bench.read("new.ipynb")).cells.map(({ source }) => source), [["a"]]);
});

test("however a notebook was saved, a change to a cell leaves every other byte", async () => {
  const saved = (cells, [bom, indent, ending]) =>
    bom + JSON.stringify({ cells, size: "1.0" }, null, indent).replace("\"1.0\"", "1.0").replaceAll("\n", ending);
  const texts = fc.string({ unit: fc.constantFrom("a", "\n", "\"", "\\", "é", "😀", "$&") });
  const styles = fc.tuple(fc.constantFrom("", "\ufeff"), fc.constantFrom(0, 1, 2, "\t"), fc.constantFrom("\n", "\r\n"));
  await fc.assert(
    fc.property(fc.array(texts, { maxLength: 3 }), texts, fc.nat(), styles, (sources, text, at, style) => {
      const [cells, added] = [sources.map((source) => code("c", source)), code("c", text)];
      const [before, index] = [toByteText(saved(cells, style)), at % (cells.length + 1)];
      const holds = (after, expected) => assert.equal(after, toByteText(saved(expected, style)), fromByteText(after));
      holds(withCellInserted(before, index, added), cells.toSpliced(index, 0, added));
      if (index === cells.length) return;
      holds(withoutCell(before, index), cells.toSpliced(index, 1));
      holds(withSources(before, new Map([[index, text]])), cells.with(index, added));
    }),
  );
});

test("a patch changes cells' text, and keeps the rest", async () => {
  const notebook = (title, sum) => notebookOf([markdown("t", title), code("s", sum), code("p", "plot()", PLOT)]);
  await using world = tempWorld({ [file_path]: notebook("# Café", "x = 1\ny = 2\nprint(x)") });
  const hunks = "@@\n-# Café\n+# Thé\n@@\n-x = 1\n+x = \"1\"\n@@\n print(x)\n+print(y)";
  const patch = (hunks) =>
    calls("ApplyPatch", { patch: `*** Begin Patch\n*** Update File: ${file_path}\n${hunks}\n*** End Patch` });
  const { results } = await runCalls(world, [patch(`${hunks}\n@@\n-absent\n+here`), patch(hunks)]);
  assert.match(results[0], /^Cannot patch/);
  assert.equal(world.read(file_path), notebook("# Thé", "x = \"1\"\ny = 2\nprint(x)\nprint(y)"));
});
