// Installing, updating and removing the Windows release, under Wine, through each of its launchers.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { shellQuote } from "../../lib/workspace/shell-quote.ts";
import { HELLO, startHost } from "../support/host.ts";
import { completesATurn, updatesAndRollsBack } from "../support/journey.ts";
import { releaseServer, versionsOf } from "../support/releases.ts";
import { promptsIn } from "../support/run.ts";
import { withFormat } from "./support/binfmt.ts";
import { builtRelease } from "./support/built-releases.ts";
import { pwsh } from "./support/pwsh.ts";
import { TRIXIE, wineWorld } from "./support/wine.ts";

const releases = {};
for (const version of ["1.0.0", "2.0.0", "3.0.0"]) releases[version] = await builtRelease(version, "windows-x64");

const binOf = (world) => join(world.home, "AppData/Local/Mercury/bin");

/** Runs `mercury …` as it is typed at cmd's prompt, once the launchers are on PATH. */
const typed = (world, words, env, stdin) =>
  world.wine(["cmd", "/d", "/c", "mercury", ...words], {
    env: { WINEPATH: world.windowsPath(binOf(world)), ...env },
    stdin,
  });

test("install, a turn, two updates at once, pruning and rollback, through mercury.cmd", async () => {
  await using world = await wineWorld();
  await using server = await releaseServer(releases["1.0.0"]);
  const mercury = (words, env) => typed(world, words, { ...server.env, ...env });

  // Wine's powershell.exe does nothing, so the account's Path cannot be edited, and install must say so.
  const { code, stdout, stderr } = await world.mercury(["install"]);
  const bin = world.windowsPath(binOf(world));
  assert.deepEqual(
    [code, stdout.split("\n").at(-2), stderr],
    [
      0,
      `Its folder is not on PATH, so start it as "${bin}\\mercury.cmd".`,
      `PowerShell exited without running its script; add "${bin}" to PATH yourself\n`,
    ],
  );

  await completesATurn(world, mercury);
  assert.equal((await mercury(["run", "--no-such-flag"])).code, 2);
  await updatesAndRollsBack(mercury, (version) => server.publish(releases[version]), { pruned: true });
});

test("an update spares the version that is running, and a later one removes it", async () => {
  await using world = await wineWorld();
  await using server = await releaseServer(releases["2.0.0"]);
  await using model = await scriptedModel([]);
  await world.mercury(["install"]);
  world.command = [...TRIXIE, "wine", join(versionsOf(world), "1.0.0/mercury.exe")];
  const host = startHost(world, model);
  await host.ask("initialize", HELLO);
  async function update() {
    const { stdout, stderr } = await typed(world, ["update"], server.env);
    assert.equal(stderr, "");
    return stdout.split("\n").at(-2);
  }

  await update();
  server.publish(releases["3.0.0"]);
  assert.equal(await update(), "Kept 1.0.0, which is still running.");
  await host.close();
  assert.equal(await update(), "Removed 1.0.0.");
});

test("uninstall deletes the mercury.cmd that started it and ripgrep, and names what is left", async () => {
  await using world = await wineWorld();
  await world.mercury(["install"]);
  await world.mercury(["health", "--only", "search"]);
  const ripgreps = () => fs.readdirSync(join(world.configHome, "bin"));
  assert.equal(ripgreps().length, 1);

  const { code, stderr } = await typed(world, ["install", "--uninstall"]);
  assert.deepEqual([code, fs.readdirSync(binOf(world)), ripgreps()], [0, [], []]);
  assert.deepEqual(stderr.split("\n"), [
    `Delete "${world.windowsPath(versionsOf(world))}\\1.0.0" once Mercury has exited`,
    `PowerShell exited without running its script; take "${world.windowsPath(binOf(world))}" off PATH yourself`,
    "",
  ]);
});

test("install.ps1 installs the release, and mercury.ps1 hands it words and input whole", async () => {
  await using world = await wineWorld();
  await using server = await releaseServer(releases["1.0.0"]);
  await using model = await scriptedModel([says("One"), says("Two")]);
  const interpreter = join(world.root, "start-exe");
  fs.writeFileSync(interpreter, `#!/bin/sh\nexec ${TRIXIE.map(shellQuote).join(" ")} wine "$@"\n`, { mode: 0o755 });
  const run = (script) =>
    pwsh(world, script, { ...server.env, ...model.env }, withFormat({ magic: "MZ", interpreter }));

  const installed = await run("irm $env:MERCURY_RELEASE_URL/latest/download/install.ps1 | iex");
  assert.match(installed.stdout, /^Installed Mercury 1\.0\.0 \(signed\)/);
  // PowerShell for Linux knows no drive C:.
  const launcher = world.read(join(binOf(world), "mercury.ps1"));
  world.write("mercury.ps1", launcher.replace(world.windowsPath(versionsOf(world)), versionsOf(world)));

  const { stdout } = await run(`./mercury.ps1 run -- '-say "é & b"'
    'héllo' | ./mercury.ps1 run -
    ./mercury.ps1 run --no-such-flag; $LASTEXITCODE`);
  assert.equal(stdout, "One\nTwo\n2\n");
  assert.deepEqual(model.requests.map(promptsIn), [["-say \"é & b\""], ["héllo"]]);
});
