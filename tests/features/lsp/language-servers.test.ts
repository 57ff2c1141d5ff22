import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { splicesOf } from "../../../lib/features/lsp/rename.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runCalls as runScript, writeScript } from "../../support/programs.ts";
import { startRows } from "../../support/run.ts";
import { ROOT, tempWorld } from "../../support/world.ts";

const SERVER = join(ROOT, "tests/support/word-server.mjs");
const FILES = { "a.php": "def size\nuse lost\n", "b.php": "use size\n" };
const SIZE = { filePath: "a.php", line: 1, character: 5 };
const PENDING = "The check by intelephense is still pending. Any new errors will be reported later.";

/** The server stands where the catalogue looks for PHP's. */
function worldWith(files = FILES, command = `exec node '${SERVER}' --pull`) {
  const world = tempWorld(files);
  writeScript(world, "node_modules/.bin/intelephense", command);
  return world;
}

const runCalls = (world, steps, options) => runScript(world, steps, { insists: true, ...options });
const edit = (file_path, old_string, new_string) => calls("Edit", { file_path, old_string, new_string });
const startsIn = ({ home }) => (existsSync(`${home}/starts`) ? readFileSync(`${home}/starts`, "utf8") : "");

for (const way of ["--pull", "--push"]) {
  test(`an edit's result has the errors that it caused and no others, with ${way}`, async () => {
    await using world = worldWith(FILES, `exec node '${SERVER}' ${way}`);
    const { results } = await runCalls(world, [
      edit("b.php", "use size", "use size\nuse typo"),
      edit("a.php", "def size", "use lost # again\ndef size"),
      edit("a.php", "def size", "\ndef size"),
      edit("a.php", "def size", "def width"),
    ]);
    assert.deepEqual(results, [
      "Edited b.php at line 1.\nNew errors, from intelephense:\nb.php:2:5 error: typo is not defined",
      "Edited a.php at line 1.\nNew errors, from intelephense:\na.php:1:5 error: lost is not defined",
      "Edited a.php at line 2.",
      "Edited a.php at line 3.\nNew errors, from intelephense:\nb.php:1:5 error: size is not defined",
    ]);
    const [, pid] = /^(\d+) undefined\n$/.exec(startsIn(world));
    assert.match(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout, /^(Z.*\n)?$/);
  });
}

test("no server starts in an untrusted folder, under MERCURY_LSP=0, or for a run that only reads", async () => {
  await using world = worldWith();
  const untrusted = await runCalls(world, [edit("b.php", "size", "x"), calls("LspRead", { operation: "hover" })], {
    flags: ["--mode", "flow"],
  });
  assert.match(untrusted.results[1], /^There is no tool named "LspRead"/);
  await runCalls(world, [edit("b.php", "x", "y")], { env: { MERCURY_LSP: "0" } });
  await runCalls(world, [calls("Read", { file_path: "a.php" })]);
  assert.deepEqual([world.read("b.php"), startsIn(world)], ["use y\n", ""]);
});

test("a slow server is waited for once, and what it finds is told later", async () => {
  await using world = worldWith();
  const { results, requests } = await runCalls(world, [
    calls("LspRead", { operation: "hover", ...SIZE }),
    edit("b.php", "use size", "use dawdle"),
    calls("Write", { file_path: "go", content: "" }),
    calls("LspRead", { operation: "hover", ...SIZE }),
  ]);
  assert.equal(results[1], `Edited b.php at line 1.\n${PENDING}`);
  assert.match(requests.at(-1).messages.map(({ text }) => text).join(), /earlier edit[^]*b.php:1:5 error: dawdle is/);
});

const toldIn = (requests) =>
  requests.at(-1).messages.filter(({ role }) => role === "user").map(({ text }) => text).join();

test("a late finding is dropped once it is mended, and told where it stands now if it is not", async () => {
  await using world = worldWith();
  const { requests } = await runCalls(world, [
    calls("LspRead", { operation: "hover", ...SIZE }),
    edit("b.php", "use size", "use dawdle\nuse typo"),
    edit("b.php", "use dawdle", "\nuse size"),
    calls("Write", { file_path: "go", content: "" }),
    calls("LspRead", { operation: "hover", ...SIZE }),
    calls("LspRead", { operation: "hover", ...SIZE }),
    edit("b.php", "typo", "size"),
  ]);
  assert.deepEqual(toldIn(requests).match(/b\.php:.*defined/g), ["b.php:3:5 error: typo is not defined"]);
});

test("a server that has yet to push is pending, and its old findings are not passed off as new", async () => {
  await using world = worldWith(FILES, `exec node '${SERVER}' --push`);
  const diagnostics = calls("LspRead", { operation: "diagnostics", file_path: "b.php" });
  const { results, requests } = await runCalls(world, [
    edit("b.php", "use size", "use dawdle"),
    diagnostics,
    calls("Write", { file_path: "go", content: "" }),
    diagnostics,
    edit("b.php", "dawdle", "size"),
  ]);
  assert.equal(results[0], `Edited b.php at line 1.\n${PENDING}`);
  assert.match(results[1], /^b\.php: pending\./);
  assert.match(toldIn(requests), /earlier edit[^]*b.php:1:5 error: dawdle is/);
});

test("a turn hears of its errors that still stand, and not of those that an edit or a command mended", async () => {
  await using world = worldWith();
  const { requests } = await runCalls(world, [
    edit("b.php", "use size", "use one\nuse two\nuse three"),
    edit("a.php", "def size", "def one"),
    calls("Bash", { command: "echo 'def two' > c.php" }),
  ]);
  assert.deepEqual(toldIn(requests).match(/Caused by.*/g), [
    "Caused by your edits: b.php:3:5 error: three is not defined",
  ]);
});

test("a symbol's name stands for its column", async () => {
  await using world = worldWith({ ...FILES, "a.php": "# The size\ndef size\nuse size\n" });
  const definition = (more) =>
    calls("LspRead", { operation: "goToDefinition", file_path: "a.php", symbol: "size", ...more });
  const { results } = await runCalls(world, [
    definition(),
    definition({ symbol: "Box.size()", line: 3, character: 1 }),
    definition({ line: 4 }),
    definition({ symbol: "siz" }),
    calls("LspRename", { file_path: "b.php", symbol: "size", newName: "width", apply: true }),
  ]);
  assert.deepEqual(results, [
    "a.php:2:5 def size",
    "a.php:2:5 def size",
    "Cannot analyse \"a.php\": \"size\" is not on line 4, but at 1:7, 2:5, 3:5.",
    "Cannot analyse \"a.php\": \"siz\" is not in it. Find its file with workspaceSymbol or Grep.",
    "Renamed size to width in 2 files: a.php (2), b.php (1).",
  ]);
});

test("an interrupt while a server is starting still reports the edit that was made", async () => {
  await using world = worldWith(FILES, "kill -INT $(cat ~/mercury.pid); exec sleep 600");
  await using model = await scriptedModel([edit("b.php", "size", "x")]);
  const { child, exited } = startRows(world, model, ["Go", "--mode", "flow", "--trust"]);
  world.write(join(world.home, "mercury.pid"), `${child.pid}`);
  const { code, ofType, outcome } = await exited;
  assert.deepEqual(
    [code, outcome.status, ofType("tool_result").map(({ status }) => status), world.read("b.php")],
    [130, "interrupted", ["ok"], "use x\n"],
  );
});

test("a server that dies is named once, started again, and at last left alone", async () => {
  await using world = worldWith({ ...FILES, "c.php": "crash 0\n" });
  const crashes = [0, 1, 2].map((count) => edit("c.php", `${count}`, `${count + 1}`));
  const { results, ofType, code } = await runCalls(world, [
    ...crashes,
    calls("LspRead", { operation: "hover", ...SIZE }),
  ]);
  const failure = "The intelephense language server failed: it exited with code 7";
  assert.deepEqual(results, [...Array(3).fill("Edited c.php at line 1."), failure]);
  assert.equal(ofType("notice").filter((row) => JSON.stringify(row).includes(failure)).length, 1);
  assert.deepEqual([code, startsIn(world).trim().split("\n").length], [0, 3]);
});

test("a server that prints rubbish does not hold up an edit", async () => {
  await using world = worldWith(FILES, "printf 'Welcome\\r\\n\\r\\n'; exec sleep 600");
  const { results } = await runCalls(world, [
    edit("b.php", "size", "x"),
    calls("LspRead", { operation: "hover", ...SIZE }),
  ]);
  assert.deepEqual(results, [
    "Edited b.php at line 1.",
    "The intelephense language server failed: it printed something that is not a message of its protocol",
  ]);
});

test("LspRead sees what a command changed, hides denied files, and explains bad input", async () => {
  await using world = worldWith({
    ...FILES,
    "secret.php": "use size\ndef token\n",
    "c.php": "use token\n",
    "d.zig": "x",
  });
  world.settings({ guardrails: { deny: ["Read(secret.php)"] } });
  const { results } = await runCalls(world, [
    calls("LspRead", { operation: "findReferences", ...SIZE }),
    calls("LspRead", { operation: "hover", filePath: "c.php", line: 1, character: 5 }),
    calls("Bash", { command: "echo 'use other' > b.php" }),
    calls("LspRead", { operation: "diagnostics", paths: ["b.php", "c.php"] }),
    calls("LspRead", { operation: "hover", ...SIZE, character: 40 }),
    calls("LspRead", { operation: "documentSymbol", filePath: "d.zig" }),
    calls("LspRename", { ...SIZE, filePath: "c.php", newName: "key", apply: true }),
  ]);
  assert.deepEqual(results, [
    "a.php:1:5 def size\nb.php:1:5 use size",
    "Nothing found.",
    "[No output]",
    "b.php:1:5 error: other is not defined\nc.php: no problems",
    "There is no name at 1:40. That line has def at 1, size at 5.",
    "No language server serves \"d.zig\": zls is not installed (brew install zls). Use Grep.",
    "Cannot rename \"token\": it is also used in a file that may not be read.",
  ]);
});

test("a rename is previewed, then changes only the name's bytes in every file", async () => {
  await using world = worldWith({ "a.php": "\ufeffdef size\r\n", "b.php": "é 😀 use size use size\r\nend" });
  const rename = { ...SIZE, newName: "width" };
  const preview = await runCalls(world, [calls("LspRename", rename)], { flags: ["--trust"] });
  assert.match(preview.results[0], /^Nothing is changed yet[^]*\+def width[^]*\+é 😀 use width use width/);
  assert.equal(world.read("a.php"), "\ufeffdef size\r\n");

  const { results, ofType } = await runCalls(world, [calls("LspRename", { ...rename, apply: true })]);
  assert.deepEqual(results, ["Renamed size to width in 2 files: a.php (1), b.php (2)."]);
  assert.deepEqual(ofType("tool_result")[0].details.paths, ["a.php", "b.php"].map(world.path));
  assert.deepEqual(["a.php", "b.php"].map(world.read), ["\ufeffdef width\r\n", "é 😀 use width use width\r\nend"]);
});

test("a rename that reaches one file that may not be written changes none", async () => {
  await using world = worldWith();
  world.settings({ guardrails: { deny: ["Edit(b.php)"] } });
  const { results } = await runCalls(world, [calls("LspRename", { ...SIZE, newName: "width", apply: true })]);
  assert.match(results[0], /^Refused. Your deny rule Edit\(b.php\)/);
  assert.deepEqual(Object.keys(FILES).map(world.read), Object.values(FILES));
});

test("edits that do not fall on the old name, or that overlap, are refused", () => {
  const at = (line, from, to) => (
    { range: { start: { line, character: from }, end: { line, character: to } }, newText: "width" }
  );
  assert.equal(splicesOf("def size\n", [at(0, 4, 8), at(0, 4, 8)], "size").length, 1);
  for (const edits of [[at(0, 2, 6)], [at(5, 4, 8)], [at(0, 0, 8), at(0, 4, 8)]]) {
    assert.equal(splicesOf("def size\n", edits, "size"), undefined);
  }
  assert.equal(splicesOf("\xe9 use size\n", [at(0, 6, 10)], "size"), undefined);
});

test("an extension's server comes first, and a broken entry is dropped alone", async () => {
  await using world = worldWith(FILES, "exit 1");
  const language = { words: { command: "node", args: [SERVER], extensionToLanguage: { ".php": "words" } }, bad: {} };
  world.write("../kit/mercury-extension.json", {
    name: "kit",
    version: "1.0.0",
    description: "Words",
    contributes: { language },
  });
  for (const words of [["add", world.path("../kit")], ["install", "kit", "--yes"]]) {
    const { code, stderr } = await world.mercury(["extensions", ...words]);
    assert.equal(code, 0, stderr);
  }
  const { results } = await runCalls(world, [edit("b.php", "size", "x")]);
  assert.match(results[0], /New errors, from ext:kit:words:/);
  const { stdout, stderr } = await world.mercury(["lsp", "list"]);
  assert.match(stdout, /^ext:kit:words +installed \S+node {2}\(words\)\n/);
  assert.match(stderr, /^lsp: ext:kit:bad in ".*" is left out: command: /);
});

test("/lsp lists the servers, or says why they are off", async () => {
  await using world = worldWith();
  await using model = await scriptedModel([]);
  const { env } = model;
  assert.match((await world.mercury(["run", "/lsp"], { env })).stdout, /off: .*not trusted/);
  assert.match(
    (await world.mercury(["run", "/lsp", "--trust"], { env })).stdout,
    /intelephense +installed .*not started/,
  );
});

test("a crewmate shares its lead's server", async () => {
  await using world = worldWith();
  const { results } = await runCalls(world, [
    calls("LspRead", { operation: "hover", ...SIZE }),
    calls("Crewmate", { description: "Edit", prompt: "Edit it", run_in_background: false }),
    edit("b.php", "size", "x"),
    says("Edited"),
    calls("LspRead", { operation: "hover", ...SIZE }),
  ]);
  assert.ok(
    results.includes("Edited b.php at line 1.\nNew errors, from intelephense:\nb.php:1:5 error: x is not defined"),
  );
  assert.deepEqual([results.at(-1), startsIn(world).trim().split("\n").length], ["the word size", 1]);
});
