import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { possibleEditors } from "../../../lib/programs/bridge/editors.ts";
import { VERSION } from "../../../lib/protocol/version.ts";
import { placeOf } from "../../../lib/workspace/place.ts";
import { runProgram } from "../../../lib/workspace/processes.ts";
import { copyBundle } from "../../support/copy-bundle.ts";
import { BUILDS, onLinux, tempWorld } from "../../support/world.ts";

// Elsewhere the search would go on to the editors that this machine really has.

/** A world whose PATH holds only these scripts, and whose Mercury has an extension beside it. */
function worldWith(editors, { hasExtension = true } = {}) {
  const world = tempWorld(hasExtension ? { "my release/mercury-vscode.vsix": "" } : { "my release/other": "" });
  const [node] = BUILDS.node;
  copyBundle(world.path("my release"));
  for (const [name, script] of Object.entries(editors)) {
    world.write(`bin/${name}`, `#!/bin/sh\nIFS='|'; echo "${name}|$*" >> "$HOME/calls"\n${script}\n`);
    chmodSync(world.path(`bin/${name}`), 0o755);
  }
  const log = join(world.home, "calls");
  return Object.assign(world, {
    vsix: world.path("my release/mercury-vscode.vsix"),
    calls: () => (existsSync(log) ? world.read(log).trim().split("\n") : []),
    async bridge(...words) {
      const argv = [node, world.path("my release/mercury.mjs"), "bridge", ...words];
      const env = { ...world.env, PATH: world.path("bin") };
      const { code, stdout, stderr } = await runProgram(argv, { cwd: world.project, env });
      return { code, said: stdout + stderr };
    },
  });
}

const LIST = "--list-extensions|--show-versions";
const having = (version) => `printf 'other.thing@1.0.0\\r\\nMercury.mercury-vscode@${version}\\r\\n'`;

test("install uses the first editor whose command works", onLinux, async () => {
  await using world = worldWith({ code: "exit 1", cursor: "", codium: "" });
  const { code, said } = await world.bridge("install");
  assert.equal(code, 0);
  assert.match(said, /^Installed the Mercury extension in Cursor\./);
  assert.deepEqual(world.calls(), [
    `code|${LIST}`,
    `cursor|${LIST}`,
    `cursor|--install-extension|${world.vsix}|--force`,
  ]);
});

test("status names the version, and --editor picks the editor", onLinux, async () => {
  await using world = worldWith({ code: having(VERSION), cursor: having("0.0.1"), codium: "" });
  assert.equal((await world.bridge("status")).said, `The Mercury extension ${VERSION} is installed in VS Code.\n`);
  assert.match((await world.bridge("status", "--editor", "bin/cursor")).said, /0\.0\.1 is installed.*bridge install/);
  assert.match((await world.bridge("status", "--editor", "codium")).said, /is not installed in "codium"/);
});

test("uninstall removes the extension only where it is installed", onLinux, async () => {
  await using world = worldWith({ code: having(VERSION), cursor: "" });
  assert.deepEqual(await world.bridge("uninstall"), { code: 0, said: "Removed the Mercury extension from VS Code.\n" });
  assert.equal((await world.bridge("uninstall", "--editor", "cursor")).code, 0);
  assert.deepEqual(world.calls(), [
    `code|${LIST}`,
    "code|--uninstall-extension|mercury.mercury-vscode",
    `cursor|${LIST}`,
  ]);
});

test("with no editor, each action gives the steps, and only status succeeds", onLinux, async () => {
  await using world = worldWith({});
  const results = await Promise.all(["install", "status", "uninstall"].map((action) => world.bridge(action)));
  assert.deepEqual(results.map(({ code }) => code), [1, 0, 1]);
  for (const { said } of results) assert.match(said, /No editor command works here.*\nIn the editor, /);
  assert.ok(results[0].said.includes(world.vsix));
});

test("an editor's refusal is passed on", onLinux, async () => {
  await using world = worldWith({ code: "[ \"$1\" = --list-extensions ] || { echo 'Too old' >&2; exit 1; }" });
  const { code, said } = await world.bridge("install");
  assert.equal(code, 1);
  assert.match(said, /Cannot install the extension with "code": Too old\n$/);
});

test("a source build without the extension says how to build it", onLinux, async () => {
  await using world = worldWith({ code: "" }, { hasExtension: false });
  const { code, said } = await world.bridge("install");
  assert.deepEqual([code, world.calls()], [1, []]);
  assert.match(said, /npm run build:vscode/);
});

test("on macOS and Windows, editors that are not on PATH are sought where they install", () => {
  const pathsOfCode = (place) =>
    possibleEditors(place).filter(({ name }) => name === "VS Code").map(({ program }) => program);
  assert.deepEqual(pathsOfCode(placeOf("/p", { HOME: "/Users/a" }, "darwin")), [
    "code",
    "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
    "/Users/a/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
  ]);
  const env = { USERPROFILE: "C:\\a", LOCALAPPDATA: "C:\\a\\Local", ProgramFiles: "C:\\Program Files" };
  assert.deepEqual(pathsOfCode(placeOf("C:\\p", env, "win32")), [
    "code",
    "C:\\a\\Local\\Programs\\Microsoft VS Code\\bin\\code.cmd",
    "C:\\Program Files\\Microsoft VS Code\\bin\\code.cmd",
  ]);
});
