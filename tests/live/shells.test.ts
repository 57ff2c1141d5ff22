// What Mercury writes for PowerShell, zsh and fish, run by those shells.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { launchersFor } from "../../lib/programs/install/launchers.ts";
import { addToPath, windowsPathScript } from "../../lib/programs/install/user-path.ts";
import { placeOf } from "../../lib/workspace/place.ts";
import { launcherOf, releaseOf, releaseServer, runIn, scriptPayload } from "../support/releases.ts";
import { BUILDS, tempWorld } from "../support/world.ts";
import { debianPackages } from "./support/debian.ts";
import { pwsh } from "./support/pwsh.ts";

/** A mercury.exe that shows its words and input. */
function echoingPayload(folder, exitCode) {
  scriptPayload(folder, `printf '[%s]' "$@"; cat; echo; exit ${exitCode}`);
  renameSync(join(folder, "mercury"), join(folder, "mercury.exe"));
  return folder;
}

test("mercury.ps1 forwards words, a bare --, pipeline input and the exit code", async () => {
  await using world = tempWorld({ "Zoë's [x]/current.txt": "1.0.0\n" });
  echoingPayload(world.path("Zoë's [x]/1.0.0"), 7);
  const [, { content }] = launchersFor(placeOf("C:\\", { USERPROFILE: "C:\\me" }, "win32"), world.path("Zoë's [x]"));
  world.write("mercury.ps1", content);

  const { stdout, stderr } = await pwsh(
    world,
    `"héllo" | ./mercury.ps1 run -
    $LASTEXITCODE
    ./mercury.ps1 run 'say "a b"' '' --max-time 1.50
    $x = 1; ./mercury.ps1 run -- -x
    $more = 'a', 'b'; ./mercury.ps1 run @more -- -x
    ./mercury.ps1 run 'a -- b' '--'
    $PSNativeCommandArgumentPassing = 'Legacy'
    ./mercury.ps1 run 'say "a b"' ''`,
  );

  assert.equal(stderr, "");
  assert.deepEqual(stdout.split("\n").filter(Boolean), [
    "[run][-]héllo",
    "7",
    "[run][say \"a b\"][][--max-time][1.50]",
    "[run][--][-x]",
    "[run][a][b][--][-x]",
    "[run][a -- b][--]",
    "[run][say \"a b\"][]",
  ]);
});

test("install.ps1 fetches, verifies and starts the payload, and refuses one that fails its checksum", async () => {
  await using world = tempWorld();
  const release = await releaseOf(echoingPayload(world.path("payload"), 0), "1.0.0", { target: "windows-x64" });
  await using server = await releaseServer(release);
  const fetched = "(Invoke-RestMethod $env:MERCURY_RELEASE_URL/latest/download/install.ps1)";

  const plain = await pwsh(world, `${fetched} | Invoke-Expression`, server.env);
  const forced = await pwsh(world, `& ([scriptblock]::Create(${fetched})) --force`, server.env);
  world.write(join(release.folder, "mercury-v1.0.0-windows-x64.zip"), "other bytes");
  const spoiled = await pwsh(world, `${fetched} | Invoke-Expression`, server.env);

  assert.deepEqual([plain.stdout, forced.stdout, spoiled.stdout], ["[install]\n", "[install][--force]\n", ""]);
  assert.match(spoiled.stderr, /checksum/);
  assert.deepEqual(readdirSync(world.env.TMPDIR).filter((name) => name.startsWith("mercury")), []);
});

test("the edit of Windows' Path adds once, removes, and expands no variable", async () => {
  await using world = tempWorld();
  const edit = (wanted) => `& { ${windowsPathScript("C:\\bin", { wanted, dryRun: false })}\n}; $key.Path\n`;
  const key = `class Key {
    [string]$Path = '%HOME%\\tools;'
    [string] GetValue($name, $default, $options) { return $this.Path }
    [void] SetValue($name, $value, $kind) { $this.Path = $value }
  }
  $key = [Key]::new()\n`;
  const { stdout, stderr } = await pwsh(world, key + edit(true) + edit(true) + edit(false));
  assert.deepEqual(
    [stderr, stdout.trim().split("\n")],
    ["", [
      "changed",
      "C:\\bin;%HOME%\\tools",
      "C:\\bin;%HOME%\\tools",
      "changed",
      "%HOME%\\tools",
    ]],
  );
});

test("zsh, fish and PowerShell find the command and complete it", async () => {
  await debianPackages("zsh", "fish");
  await using world = tempWorld();
  mkdirSync(dirname(launcherOf(world)), { recursive: true });
  symlinkSync(BUILDS.executable[0], launcherOf(world));
  for (const SHELL of ["zsh", "fish"]) await addToPath(world.place({ SHELL }), false);

  const fish = await runIn(world, ["fish", "-c", "mercury completions fish | source; complete -C 'mercury auth log'"]);
  // compadd works only inside the line editor, so here it prints.
  const zshScript = `compdef() { :; }; compadd() { print -l \${(P)2}; }; eval "$(mercury completions zsh)"
    words=(mercury auth log); CURRENT=3; _mercury`;
  const zsh = await runIn(world, ["zsh", "-ic", zshScript]);
  const powerShell = await pwsh(
    world,
    `mercury completions powershell | Out-String | Invoke-Expression
    (TabExpansion2 'mercury auth log' 16).CompletionMatches.CompletionText`,
    { PATH: `${dirname(launcherOf(world))}:${world.env.PATH}` },
  );
  assert.deepEqual([fish, zsh, powerShell].map(({ stdout }) => stdout), Array(3).fill("login\nlogout\n"));
});
