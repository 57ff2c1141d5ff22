import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { glob } from "../../../lib/tools/search/glob.ts";
import { grep } from "../../../lib/tools/search/grep.ts";
import { runRows } from "../../support/run.ts";
import { tempWorkbench } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";

const FILES = {
  ".gitignore": "node_modules\n",
  ".git/config": "needle",
  ".ci/run.ts": "hay",
  "-a.ts": "one\r\nneedle\r\nthree\r\n",
  "src/b.py": "Needle\nneedle\nneedle\n",
  "src/deep/c.ts": "hay",
  "src/node_modules/d.ts": "needle",
  "private.ts": "needle",
  "../rgrc": "--invert-match\n--glob=!*.ts\n",
};
const OPTIONS = { env: { RIPGREP_CONFIG_PATH: "../rgrc" }, mayRead: (path) => !path.endsWith("private.ts") };

const GLOBS = [
  [{ pattern: "*.ts" }, "src/deep/c.ts\n-a.ts\n.ci/run.ts"],
  [{ pattern: "src/**" }, "src/deep/c.ts\nsrc/b.py"],
  [{ pattern: "src/*.{py,ts}" }, "src/b.py"],
  [{ pattern: "src/b.py" }, "src/b.py"],
  [{ pattern: "**/*.ts", path: "src/node_modules" }, "src/node_modules/d.ts"],
  [{ pattern: "config" }, "No files match. To see inside an ignored folder, give it as path."],
];
const content = { pattern: "needle", output_mode: "content" };
const GREPS = [
  [{ pattern: "needle" }, "-a.ts\nsrc/b.py"],
  [{ pattern: "needle", glob: "src/**" }, "src/b.py"],
  [{ pattern: "needle", glob: "!*.py" }, "-a.ts"],
  [{ pattern: "needle", type: "py", "-i": true, output_mode: "count" }, "src/b.py:3"],
  [{ pattern: "needle", output_mode: "count" }, "-a.ts:1\nsrc/b.py:2"],
  [{ ...content, pattern: "^needle$", path: "-a.ts", "-C": 1 }, "-a.ts-1-one\n-a.ts:2:needle\n-a.ts-3-three"],
  [{ ...content, offset: 1, head_limit: 1 }, "src/b.py:2:needle\n[More follows, of 2 files: continue with offset 2.]"],
  [{ ...content, pattern: "Needle\\nn", multiline: true, "-n": false }, "src/b.py:Needle\nsrc/b.py:needle"],
  [{ pattern: "--files" }, "No matches. To search an ignored file or folder, give it as path."],
];
for (const [tool, cases] of [[glob, GLOBS], [grep, GREPS]]) {
  for (const [input, expected] of cases) {
    test(`${tool.name} ${JSON.stringify(input)}`, async () => {
      await using bench = tempWorkbench(FILES, OPTIONS);
      for (const name of ["-a.ts", ".ci/run.ts", "src/b.py"]) utimesSync(bench.path(name), 1, 1);
      assert.equal((await bench.call(tool, input)).text, expected);
    });
  }
}

test("Glob finds folders named with parentheses and brackets", async () => {
  await using bench = tempWorkbench({ "app/(auth)/[id]/page.tsx": "" });
  assert.equal((await bench.call(glob, { pattern: "app/(auth)/[id]/*.tsx" })).text, "app/(auth)/[id]/page.tsx");
});

test("Glob is judged on where its pattern leads", async () => {
  await using bench = tempWorkbench();
  const roots = ["../*", "/etc/*.conf", "~/a/**"].map((pattern) => glob.effects({ pattern }, bench.toolEnv)[0].path);
  assert.deepEqual(roots, [bench.root, "/etc", `${bench.home}/a`]);
});

test("many results are counted by Glob and paged in order by Grep", async () => {
  const names = Array.from({ length: 130 }, (_, index) => `f${100 + index}`);
  await using bench = tempWorkbench(Object.fromEntries(names.map((name) => [name, "needle"])));
  assert.match((await bench.call(glob, { pattern: "f*" })).text, /^(f\d+\n){100}\[30 more\./);
  assert.equal((await bench.call(grep, content)).text, names.map((name) => `${name}:1:needle`).join("\n"));
});

test("a bad pattern, type or path is an error that says why", async () => {
  await using bench = tempWorkbench({ a: "" });
  assert.match((await bench.call(grep, { pattern: "f(" })).text, /^Cannot search: .*unclosed group/s);
  assert.match((await bench.call(grep, { pattern: "a", type: "nope" })).text, /unrecognized file type: nope/);
  assert.match((await bench.call(grep, { pattern: "a", path: "none" })).text, /does not exist/);
});

test("a broad search counts only so far, never counts a hidden file, and still pages to its end", async () => {
  const names = Array.from({ length: 1010 }, (_, index) => `f${String(index).padStart(4, "0")}`);
  const files = Object.fromEntries([...names, "a-hidden"].map((name) => [name, "needle"]));
  await using bench = tempWorkbench(files, { mayRead: (path) => !path.endsWith("hidden") });
  const found = async (input) => (await bench.call(grep, { pattern: "needle", head_limit: 1, ...input })).text;

  assert.match((await bench.call(glob, { pattern: "*" })).text, /^(f\d+\n){100}\[Over 900 more\./);
  assert.equal(await found({}), "f0000\n[More follows, of over 1000 files: continue with offset 1.]");
  assert.equal(await found({ offset: 1008 }), "f1008\n[More follows, of 1010 files: continue with offset 1009.]");
  assert.equal(await found({ offset: 1009 }), "f1009");
});

test("a search of the project does not print a .env file that Read would ask about", async () => {
  await using world = tempWorld({ ".env": "PORT=in-env", "app.js": "PORT=in-code" });
  const search = calls("Grep", { pattern: "PORT", output_mode: "content" });
  await using model = await scriptedModel([search, says("Done"), search, says("Done")]);
  const output = async (...flags) => (await runRows(world, model, ["Look", ...flags])).ofType("tool_result")[0].output;
  assert.equal(await output(), "app.js:1:PORT=in-code");
  assert.equal(await output("--mode", "flow"), ".env:1:PORT=in-env\napp.js:1:PORT=in-code");
});
