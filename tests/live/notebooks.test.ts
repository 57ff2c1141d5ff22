// Jupyter's own libraries, and matplotlib.
import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { calls } from "../../lib/testing/scripted-model.ts";
import { picturesIn } from "../support/pictures.ts";
import { runCalls } from "../support/programs.ts";
import { tempWorld } from "../support/world.ts";
import { cached, run } from "./support/cache.ts";

const venv = await cached("jupyter", async (folder) => {
  await run("python3", ["-m", "venv", folder]);
  await run(join(folder, "bin/pip"), ["install", "--quiet", "nbformat", "nbclient", "ipykernel", "matplotlib"]);
});

const python = async (world, source) =>
  (await run(join(venv, "bin/python"), ["-c", source], { cwd: world.project, env: world.env })).stdout;

test("a notebook that Jupyter ran is read and mended, and is then as Jupyter would write it", async () => {
  await using world = tempWorld();
  await python(
    world,
    `import nbclient, nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
cells = ["import matplotlib.pyplot as plt\\nsizes = [3, 1, 2]", "plt.plot(sizes);", "print(sum(size))", "1 / 0"]
book = new_notebook(cells=[new_markdown_cell("# Größe"), *map(new_code_cell, cells)])
nbformat.write(nbclient.execute(book, allow_errors=True), "a.ipynb")`,
  );
  const file_path = "a.ipynb";
  const { results, requests } = await runCalls(world, [
    calls("Read", { file_path }),
    calls("Edit", { file_path, old_string: "print(sum(size))", new_string: "total = sum(sizes)\nprint(\"Σ\", total)" }),
    calls("NotebookEdit", { file_path, edit_mode: "delete", cell_id: 5 }),
    calls("NotebookEdit", { file_path, edit_mode: "insert", cell_id: 4, new_source: "print(total * 2)" }),
    calls("NotebookEdit", { file_path, edit_mode: "insert", cell_type: "markdown", new_source: "First" }),
  ]);
  assert.match(results[0], /NameError: name 'size' is not defined/);
  assert.ok(results[0].length < 2000, results[0]);
  assert.equal(picturesIn(requests[1]).length, 1);
  const checked = await python(
    world,
    `import json, nbclient, nbformat, warnings
text = open("a.ipynb", encoding="utf-8").read()
with warnings.catch_warnings():
    warnings.simplefilter("error")
    nbformat.validate(json.loads(text))
book = nbformat.reads(text, 4)
print(nbformat.writes(book) + "\\n" == text, [cell.outputs[0].text for cell in nbclient.execute(book).cells[-2:]])`,
  );
  assert.equal(checked, "True ['Σ 6\\n', '12\\n']\n");
});

test("Eval returns each plot once, and a plot in a PDF is placed and drawn", async () => {
  await using world = tempWorld();
  const py = (code) => calls("Eval", { language: "py", code, timeout: 120_000 });
  const { results, requests } = await runCalls(world, [
    py(
      "import matplotlib.pyplot as plt\nfor n in range(2):\n    plt.plot([n, 2])\n    plt.show()\nplt.bar([1], [1])\nprint('drawn')",
    ),
    py("1 + 1"),
    py(
      "page = plt.figure(figsize=(8, 11))\npage.add_axes((.2, .1, .6, .3)).plot([1, 3, 2])\npage.savefig('a.pdf')\npage",
    ),
    calls("Read", { file_path: "a.pdf" }),
    calls("Read", { file_path: "a.pdf", as_images: true }),
  ], { env: { PATH: join(venv, "bin") + delimiter + world.env.PATH, MPLBACKEND: "TkAgg" } });
  assert.deepEqual(results.slice(0, 3).map((text) => text.trim()), ["drawn", "2", "[1 picture]"]);
  assert.deepEqual(requests.map((request) => picturesIn(request).length), [0, 3, 3, 4, 4, 5]);
  assert.match(results[3], /A figure or table is (59|60)–9\d% down the page\./);
});
