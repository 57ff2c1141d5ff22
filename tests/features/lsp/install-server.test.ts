import assert from "node:assert/strict";
import { test } from "node:test";
import { CATALOGUE, remedyOf, remedyText } from "../../../lib/features/lsp/catalogue.ts";
import { placesOfProgram } from "../../../lib/workspace/find-program.ts";
import { writeScript } from "../../support/programs.ts";
import { tempWorld } from "../../support/world.ts";

/** PATH holds only what the test puts in `bin`. */
const lsp = (world, ...words) => world.mercury(["lsp", ...words], { env: { PATH: world.path("bin") }, stdin: "y\n" });

test("the list gives each server's path or remedy, and runs nothing of the project's", async () => {
  await using world = tempWorld();
  writeScript(world, "node_modules/.bin/pyright-langserver", "exit 1");
  writeScript(world, "bin/pyright-langserver", "exit 1");
  writeScript(world, "bin/rust-analyzer", "exit 1");
  const lines = (await lsp(world, "list")).stdout.trimEnd().split("\n").map((line) => line.split(/ {2,}/));
  assert.deepEqual(lines.map(([id]) => id), CATALOGUE.map(({ id }) => id));
  assert.deepEqual(lines[1], [
    "pyright",
    `installed ${world.path("node_modules/.bin/pyright-langserver")}`,
    "(python)",
  ]);
  assert.deepEqual(lines[3], ["rust-analyzer", "absent rustup component add rust-analyzer", "(rust)"]);
});

test("install exits 2 when it cannot try, 1 when the server is still absent, and 0 when it is there", async () => {
  await using world = tempWorld();
  async function expect(words, code, message) {
    const ended = await lsp(world, "install", ...words);
    assert.equal(ended.code, code, ended.stderr);
    assert.match(ended.stdout + ended.stderr, message);
  }
  await expect(["nope"], 2, /no such server/);
  await expect(["sourcekit-lsp", "--yes"], 2, /comes with Swift/);
  await expect(["svelte", "--yes"], 2, /npm is not on PATH/);
  writeScript(world, "bin/npm", "echo \"npm $* in $PWD\"; exit 3");
  await expect(["svelte"], 2, /without a terminal; pass --yes/);
  await expect(["svelte", "--yes"], 1, /npm i -g svelte-language-server in \S+home\n.*exited with code 3/);
  writeScript(world, "bin/npm", "exit 0");
  await expect(["svelte", "--yes"], 1, /svelteserver is not on PATH/);
  writeScript(world, "bin/npm", "/bin/cp \"$0\" \"$PATH/svelteserver\"");
  await expect(["svelte", "--yes"], 0, /Installed svelte at \S+svelteserver/);
  await expect(["svelte"], 0, /already installed/);
});

test("Windows gets remedies of its own, and finds programs through PATHEXT", () => {
  for (const spec of CATALOGUE) assert.doesNotMatch(remedyText(remedyOf(spec, "win32")), /brew|xcode/i);
  const windows = { platform: "win32", env: { Path: "\"C:\\npm\";.", PathExt: ".EXE;.CMD" } };
  assert.deepEqual(placesOfProgram("npm", windows, ["D:\\bin"]), [
    "D:\\bin\\npm.exe",
    "D:\\bin\\npm.cmd",
    "C:\\npm\\npm.exe",
    "C:\\npm\\npm.cmd",
  ]);
  assert.deepEqual(placesOfProgram("npm.CMD", windows), ["C:\\npm\\npm.CMD"]);
  assert.deepEqual(placesOfProgram("zls", { platform: "linux", env: { PATH: ":.:/bin" } }), ["/bin/zls"]);
});
