// Real language servers, debuggers and an MCP server, none of them ours.
import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { calls } from "../../lib/testing/scripted-model.ts";
import { runCalls } from "../support/programs.ts";
import { tempWorld } from "../support/world.ts";
import { cached, condaPrograms, run } from "./support/cache.ts";
import { debianPackages } from "./support/debian.ts";

const PACKAGES = [
  "typescript-language-server@5.1.2",
  "typescript@6.0.3",
  "pyright@1.1.414",
  "@modelcontextprotocol/server-everything@2026.8.31",
];

const kit = await cached("features", async (folder) => {
  await run("npm", ["install", "--prefix", folder, "--ignore-scripts", ...PACKAGES]);
  await run("python3", ["-m", "venv", join(folder, "python")]);
  await run(join(folder, "python/bin/pip"), ["install", "--quiet", "debugpy", "pytest"]);
});

async function resultsOf(world, steps, ...folders) {
  const PATH = [...folders, join(kit, "node_modules/.bin"), join(kit, "python/bin"), world.env.PATH].join(delimiter);
  const { results, code, stderr } = await runCalls(world, steps, { env: { PATH }, insists: true });
  assert.equal(code, 0, stderr);
  return results;
}

const read = (operation, more) => calls("LspRead", { operation, ...more });
const debug = (op, more) => calls("Debug", { op, ...more });
const edit = (file_path, old_string, new_string) => calls("Edit", { file_path, old_string, new_string });

const TYPESCRIPT = {
  "tsconfig.json": { compilerOptions: { strict: true } },
  "area.ts": "export function area(side: number) {\n  return side * side;\n}\nexport const old: string = 1;\n",
  "main.ts": "import { area } from \"./area\";\r\nexport function main() {\r\n  return area(3);\r\n}\r\n",
};
const AREA = { filePath: "area.ts", line: 1, character: 17 };

const PYTHON = {
  "area.py": "def area(side: int) -> int:\n    result = side * side\n    return result\n\nold: str = 1\n",
  "main.py": "from area import area\n\nsides = [3, 4]\nfor side in sides:\n    print(area(side))\n",
};

test("one turn calls an MCP tool, meets a hook, causes a type error, renames, and reads a variable", async () => {
  await using world = tempWorld({ ...TYPESCRIPT, ...PYTHON, "yarn.lock": "kept" });
  const hook = { match: "Edit(*.lock)", run: "echo 'Change the manifest' >&2; exit 2" };
  world.settings({ events: { hooks: { "tool.before": [hook] } } });
  const server = join(kit, "node_modules/.bin/mcp-server-everything");
  assert.equal((await world.mercury(["mcp", "add", "--scope", "user", "everything", "--", server])).code, 0);

  const results = await resultsOf(world, [
    calls("mcp__everything__echo", { message: "hello" }),
    edit("yarn.lock", "kept", "lost"),
    edit("area.ts", "side * side", "side.length"),
    calls("LspRename", { ...AREA, newName: "square", apply: true }),
    debug("launch", { program: "main.py", breakpoints: [{ file: "area.py", line: 3 }] }),
    debug("variables"),
  ]);
  assert.deepEqual(results.map((text) => text.replace(/reference \d+/, "reference N")), [
    "Echo: hello",
    "A hook refused this call: Change the manifest",
    "Edited area.ts at line 2.\nNew errors, from typescript:\n"
    + "area.ts:2:15 error: Property 'length' does not exist on type 'number'.",
    "Renamed area to square in 2 files: area.ts (1), main.ts (2).",
    "Paused (breakpoint) at area.py:3 in area.",
    "Locals:\nresult = 9 (int)\nside = 3 (int)\nGlobals [reference N]",
  ]);
  assert.equal(world.read("yarn.lock"), "kept");
  assert.equal(world.read("main.ts"), TYPESCRIPT["main.ts"].replace(/area(?!")/g, "square"));
});

test("every LspRead operation, on TypeScript", async () => {
  const shape = "export interface Shape {}\nexport class Disc implements Shape {}\nexport const disc = new Disc();\n";
  await using world = tempWorld({ ...TYPESCRIPT, "shape.ts": shape });
  const results = await resultsOf(world, [
    read("goToDefinition", { filePath: "main.ts", line: 3, character: 10 }),
    read("findReferences", AREA),
    read("hover", AREA),
    read("incomingCalls", AREA),
    read("outgoingCalls", { filePath: "main.ts", line: 2, character: 17 }),
    read("goToImplementation", { filePath: "shape.ts", line: 1, character: 18 }),
    read("typeDefinition", { filePath: "shape.ts", line: 3, character: 14 }),
    read("documentSymbol", { filePath: "area.ts" }),
    read("workspaceSymbol", { query: "Shape" }),
    read("diagnostics", { paths: ["area.ts", "main.ts"] }),
    edit("area.ts", "side: number", "side: number, unit: string"),
    read("serverStatus"),
  ]);
  assert.match(results.pop(), /^typescript +installed .* running\npyright +installed .* not started\n/);
  assert.deepEqual(results, [
    "area.ts:1:17 export function area(side: number) {",
    "area.ts:1:17 export function area(side: number) {\nmain.ts:1:10 import { area } from \"./area\";\n"
    + "main.ts:3:10 return area(3);",
    "```typescript\nfunction area(side: number): number\n```",
    "main.ts:3:10 function main",
    "area.ts:1:17 function area",
    "shape.ts:2:14 export class Disc implements Shape {}",
    "shape.ts:2:14 export class Disc implements Shape {}",
    "1:17 function area\n4:14 constant old",
    "shape.ts:1:1 interface Shape",
    "area.ts:4:14 error: Type 'number' is not assignable to type 'string'.\nmain.ts: no problems",
    "Edited area.ts at line 1.\nNew errors, from typescript:\nmain.ts:3:10 error: Expected 2 arguments, but got 1.",
  ]);
});

test("a rename reaches every file of a JavaScript project that has no configuration", async () => {
  await using world = tempWorld({ "a.js": "export const size = 1;\n", "b.js": "import { size } from './a.js';\n" });
  await resultsOf(world, [calls("LspRename", { filePath: "a.js", line: 1, character: 14, newName: "n", apply: true })]);
  assert.equal(world.read("b.js"), "import { n } from './a.js';\n");
});

test("a rename names the files that refer to the symbol and are left alone", async () => {
  await using world = tempWorld({
    "a.js": "export const size = 1;\n",
    "b.js": "export { size } from './a.js';\n",
    "c.js": "import { size } from './b.js';\n",
  });
  const rename = calls("LspRename", { filePath: "a.js", line: 1, character: 14, newName: "n", apply: true });
  assert.deepEqual(await resultsOf(world, [rename]), [
    "Renamed size to n in 2 files: a.js (1), b.js (1).\nThe server left these as they were, though they refer to it: c.js",
  ]);
});

test("pyright reports an edit's errors, knows of a file that a command made, and renames", async () => {
  await using world = tempWorld(PYTHON);
  const results = await resultsOf(world, [
    edit("area.py", "return result", "return missing"),
    calls("Bash", { command: "printf 'from area import area\\nunit = area(1)\\n' > unit.py" }),
    edit("main.py", "sides = [3, 4]", "from unit import unit\nsides = [unit]"),
    calls("LspRename", { filePath: "area.py", line: 1, character: 5, newName: "square", apply: true }),
  ]);
  assert.deepEqual(results, [
    "Edited area.py at line 3.\nNew errors, from pyright:\narea.py:3:12 error: \"missing\" is not defined",
    "[No output]",
    "Edited main.py at line 3.",
    "Renamed area to square in 3 files: area.py (1), main.py (2), unit.py (2).",
  ]);
});

test("debugpy steps, evaluates, keeps to a condition, and runs to the end", async () => {
  await using world = tempWorld(PYTHON);
  const results = await resultsOf(world, [
    debug("launch", { program: "main.py", breakpoints: [{ file: "main.py", line: 5, condition: "side == 4" }] }),
    debug("step", { step: "in" }),
    debug("step"),
    debug("stack"),
    debug("evaluate", { expression: "result + 1" }),
    debug("evaluate", { expression: "len(sides)", frame: 1 }),
    debug("evaluate", { expression: "nothing" }),
    debug("breakpoints", { breakpoints: [] }),
    debug("continue"),
    debug("stack"),
  ]);
  // The program's output and the debugger's events travel apart, so a line may come with a later result.
  assert.deepEqual(results.join("\n").match(/^\d+$/gm), ["9", "16"]);
  assert.deepEqual(results.map((text) => text.split("\nOutput:")[0]), [
    "Paused (breakpoint) at main.py:5 in <module>.",
    "Paused (step) at area.py:2 in area.",
    "Paused (step) at area.py:3 in area.",
    "0 area.py:3 in area\n1 main.py:5 in <module>",
    "17 (int)",
    "2 (int)",
    "NameError: name 'nothing' is not defined",
    "The program has 0 breakpoints.",
    "The program has ended with code 0.",
    "The program has ended with code 0. Launch it again.",
  ]);
});

test("debugpy launches pytest, and pauses in the code under test", async () => {
  await using world = tempWorld({
    ...PYTHON,
    "test_area.py": "from area import area\ndef test_it():\n    assert area(3) == 9\n",
  });
  const results = await resultsOf(world, [
    debug("launch", { module: "pytest", args: ["-q"], breakpoints: [{ file: "area.py", line: 3 }] }),
    debug("evaluate", { expression: "result" }),
    debug("continue"),
  ]);
  assert.match(results[0], /^Paused \(breakpoint\) at area\.py:3/);
  assert.match(results[1], /9/);
  assert.match(results[2], /1 passed/);
});

test("a name finds its symbol past comments and imports, and two symbols of one name are told apart", async () => {
  await using world = tempWorld({
    ...TYPESCRIPT,
    "two.ts":
      "// area\nimport { area } from \"./area\";\nexport const a = (n: number) => area(n);\nexport const b = (n: string) => n;\n",
  });
  const results = await resultsOf(world, [
    read("goToDefinition", { file_path: "two.ts", symbol: "area" }),
    read("hover", { file_path: "two.ts", symbol: "n" }),
    read("hover", { file_path: "two.ts", symbol: "n", line: 4 }),
  ]);
  assert.match(results[0], /^area\.ts:1:17 /);
  assert.equal(results[1], "\"n\" may mean several things, at 3:19, 4:19. Add line to pick one.");
  assert.match(results[2], /n: string/);
});

test("debugpy pauses at an uncaught error and in an endless loop, which ends with the session", async () => {
  await using world = tempWorld({
    "json.py": "",
    "bad.py": "1 / 0\n",
    "spin.py": "import time\nwhile True: time.sleep(0.01)\n",
  });
  const results = await resultsOf(world, [
    debug("launch", { program: "bad.py" }),
    debug("launch", { program: "spin.py", timeoutSeconds: 1 }),
    debug("pause"),
    debug("continue", { timeoutSeconds: 0 }),
  ]);
  assert.match(results[0], /^Paused \(exception: ZeroDivisionError: division by zero\) at bad.py:1/);
  assert.match(results[1], /^Still running/);
  assert.match(results[2], /^Paused \(pause\) at spin.py:/);
  assert.equal((await run("ps", ["-eww", "-o", "args="])).stdout.includes(world.path("spin.py")), false);
});

for (const [adapter, conda] of [["gdb", "gdb"], ["lldb-dap", "lldb"]]) {
  test(`${adapter} reads a variable of a C program`, async () => {
    const programs = await condaPrograms(conda);
    await using world = tempWorld({ "a.c": "int main(void) {\n  int size = 6 * 7;\n  return size;\n}\n" });
    await run("cc", ["-g", "-o", "a", "a.c"], { cwd: world.project });
    const results = await resultsOf(world, [
      debug("launch", { program: "a", adapter, breakpoints: [{ file: "a.c", line: 3 }] }),
      debug("variables"),
      debug("evaluate", { expression: "size + 1" }),
      debug("continue"),
    ], programs);
    assert.match(results[0], /^Paused \(breakpoint\) at a.c:3 in main/);
    assert.match(results[1], /^size = 42 \(int\)$/m);
    assert.match(results[2], /^43/);
    assert.match(results[3], /^The program has ended with code 42/);
  });
}

test("delve reads a variable of a Go package", async () => {
  const go = dirname((await run("which", ["go"])).stdout.trim());
  const install = (GOBIN) =>
    run("go", ["install", "github.com/go-delve/delve/cmd/dlv@v1.28.0"], { env: { ...process.env, GOBIN } });
  await using world = tempWorld({
    "go.mod": "module sample\n",
    "main.go": "package main\n\nfunc main() {\n\tsize := answer()\n\tprintln(size)\n}\n",
    "answer.go": "package main\n\nfunc answer() int { return 42 }\n",
  });
  const results = await resultsOf(
    world,
    [
      debug("launch", { program: "main.go", breakpoints: [{ file: "main.go", line: 5 }] }),
      debug("variables"),
      debug("continue"),
    ],
    await cached("delve", install),
    go,
  );
  assert.match(results[0], /^Paused \(breakpoint\) at main.go:5 in main.main/);
  assert.match(results[1], /^size = 42 \(int\)$/m);
  assert.match(results[2], /^The program has ended[^]*^42$/m);
});

test("a server and a debugger work inside the sandbox", async () => {
  await debianPackages("bubblewrap");
  await using world = tempWorld({ ...TYPESCRIPT, ...PYTHON });
  world.settings({ guardrails: { sandbox: true } });
  const results = await resultsOf(world, [
    edit("area.ts", "side * side", "side.length"),
    debug("launch", { program: "main.py", breakpoints: [{ file: "area.py", line: 3 }] }),
    debug("evaluate", { expression: `open("${kit}/outside", "w")` }),
  ]);
  assert.match(results[0], /area.ts:2:15 error/);
  assert.match(results[2], /Read-only file system/);
});
