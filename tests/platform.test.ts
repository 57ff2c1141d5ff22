// One journey through the executable that assumes no POSIX, so that it runs on Windows too.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { scriptedModel } from "../lib/testing/scripted-model.ts";
import { calls, says } from "../lib/testing/steps.ts";
import { fileFilter } from "../lib/tools/search/file-filter.ts";
import { promptsIn, runRows } from "./support/run.ts";
import { windowsOf } from "./support/windows.ts";
import { tempWorld } from "./support/world.ts";

test("a turn reads, edits, searches and runs a command; it is then rewound and continued", async () => {
  await using world = tempWorld({ "src/café.txt": "port 80\r\n" });
  const file_path = join("src", "café.txt");
  await using model = await scriptedModel([
    calls("Read", { file_path }),
    calls("Edit", { file_path, old_string: "80", new_string: "8080" }),
    calls("Grep", { pattern: "8080", glob: join("src", "*.txt") }),
    calls("Glob", { pattern: join("src", "**") }),
    calls("Bash", { command: "cat src/*.txt" }),
    says("Changed"),
    says("Still here"),
  ]);
  const { outcome } = await runRows(world, model, ["Use port 8080", "--mode", "implement"]);
  const results = model.toolResults().slice(2).map((text) => text.trim().replaceAll("\\", "/"));
  assert.deepEqual([outcome.status, ...results], ["completed", "src/café.txt", "src/café.txt", "port 8080"]);
  assert.equal(world.read(file_path), "port 8080\r\n");

  assert.equal((await world.mercury(["sessions", "rewind"])).code, 0);
  assert.equal(world.read(file_path), "port 80\r\n");
  await runRows(world, model, ["Go on", "-c"]);
  assert.deepEqual(promptsIn(model.requests.at(-1)), ["Use port 8080", "Go on"]);
});

test("the daemon starts, hosts a session and stops", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  await using windows = windowsOf(world, model);
  await (await windows.open()).open({});
  assert.equal((await windows.status()).sessions.length, 1);
  assert.equal((await windows.verb("stop")).stdout, "The daemon has stopped.\n");
});

test("a backslash in a glob separates folders on Windows, and escapes elsewhere", () => {
  const matches = (platform, root, pattern, path) => fileFilter(pattern, [root], { place: { platform } })(path);
  const onWindows = (pattern) => matches("win32", "C:\\app", pattern, "C:\\app\\src\\(auth)\\a.ts");
  const patterns = ["src\\**\\*.ts", ".\\src\\(auth)\\*", "src/**", "!src\\**", "lib\\**"];
  assert.deepEqual(patterns.map(onWindows), [true, true, true, false, false]);
  assert.equal(matches("linux", "/app", "\\[id\\].ts", "/app/[id].ts"), true);
});
