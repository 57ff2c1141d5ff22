import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { ROOT, tempWorld } from "../../support/world.ts";

const py = (code, more) => calls("Eval", { language: "py", code, ...more });
const js = (code, more) => calls("Eval", { language: "js", code, ...more });
const LOST = "Its variables are gone, and the next cell starts a new one]";

async function turn(world, steps, env) {
  await using model = await scriptedModel([...steps, says("Done.")]);
  const run = await runRows(world, model, ["Go", "--allowed-tools", "Eval"], { env });
  return { ...run, results: model.toolResults() };
}

test("Python cells keep state, await, mask secrets and call tools under the same permissions", async () => {
  await using world = tempWorld({ "a.txt": "alpha", "json.py": "raise SystemExit" });
  const { results, outcome } = await turn(world, [
    py("import asyncio, os, sys\nx = 20\nprint('é'); print(os.environ['MY_TOKEN'], file=sys.stderr)"),
    py("await asyncio.sleep(0, x + 22)"),
    py("'alpha' in tool.Read(file_path='a.txt')"),
    py("tool.Write(file_path='b.txt', content='no')"),
    py("x", { reset: true }),
  ], { MY_TOKEN: "made-up-secret-123" });
  assert.deepEqual(results.slice(0, 3), ["é\n[masked:MY_TOKEN]", "42", "True"]);
  assert.match(results[3], /ToolError: .*approval/);
  assert.match(results[4], /NameError/);
  assert.deepEqual(outcome.denials.map(({ tool }) => tool), ["Write"]);
  assert.equal(existsSync(world.path("b.txt")), false);
});

test("a cell that hangs or crashes costs its own kernel only", async () => {
  await using world = tempWorld();
  const { results } = await turn(world, [
    js("const kept = 7"),
    py("while True: pass", { timeoutSeconds: 0.2 }),
    py("import os; os._exit(3)"),
    js("kept"),
  ]);
  assert.deepEqual(results.slice(1), [
    `[The kernel was stopped after 0.2 s. ${LOST}`,
    `[The kernel ended (exit code 3). ${LOST}`,
    "7",
  ]);
});

const RUNTIMES = { node: undefined, deno: Deno.execPath(), bun: join(ROOT, "node_modules", ".bin", "bun") };
for (const [name, program] of Object.entries(RUNTIMES)) {
  test(`JavaScript cells on ${name}`, async () => {
    await using world = tempWorld({ "a.txt": "alpha" });
    const bin = join(world.root, "bin");
    mkdirSync(bin);
    if (program) symlinkSync(program, join(bin, name));
    const { results } = await turn(world, [
      js("import { join } from 'node:path'; const { a, b: [crypto] } = { a: 1, b: [2] }; function f() { return a }"),
      js("const a = await Promise.resolve(40); class K {}; console.error(join('x', 'y')); f() + crypto"),
      js("(await tool.Read({ file_path: 'a.txt' })).includes('alpha') && new K() instanceof K"),
      js("throw new TypeError('no')"),
    ], program && { PATH: bin });
    assert.deepEqual(results, ["[No output]", "x/y\n42", "true", "TypeError: no"]);
  });
}
