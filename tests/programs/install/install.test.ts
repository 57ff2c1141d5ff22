import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { globalLayoutsAround } from "../../../lib/programs/install/channels/npm.ts";
import { otherRemoval } from "../../../lib/programs/install/install.ts";
import { launchersFor } from "../../../lib/programs/install/launchers.ts";
import { isNewer } from "../../../lib/programs/install/names.ts";
import { addToPath, removeFromPath } from "../../../lib/programs/install/user-path.ts";
import { VERSION } from "../../../lib/protocol/version.ts";
import { placeOf } from "../../../lib/workspace/place.ts";
import { unpack } from "../../../lib/workspace/unpack.ts";
import { packCommand } from "../../../scripts/release/npm-packages.ts";
import { seal } from "../../../scripts/release/seal.ts";
import { launcherOf, runIn, scriptPayload, stampOf, TARGET, versionsOf } from "../../support/releases.ts";
import { UNPRIVILEGED } from "../../support/unprivileged.ts";
import { BUILDS, tempWorld } from "../../support/world.ts";

test("the executable installs itself in a folder with an awkward name, and uninstalls without a trace", async () => {
  await using world = tempWorld();
  const versions = world.path("it's $HOME `x`");
  const env = { SHELL: "/bin/bash", MERCURY_VERSIONS_DIR: versions };
  const [unpacked, launcher, bashrc] = [world.path("unpacked/mercury"), launcherOf(world), join(world.home, ".bashrc")];
  const profile = Buffer.from("# caf\xe9\r\nalias l=ls\n", "latin1");
  fs.cpSync(BUILDS.executable[0], unpacked);
  await seal(world.path("unpacked"), TARGET, stampOf(VERSION));
  world.write(launcher, "another program");
  world.write(bashrc, profile);
  const install = (...words) => runIn(world, [unpacked, "install", ...words], { env });

  assert.match((await install("--force")).stderr, /no signature; pass --allow-unsigned/);
  assert.match((await install("--allow-unsigned")).stderr, /is another program; pass --force/);
  const planned = JSON.parse((await install("--allow-unsigned", "--force", "--json", "--dry-run")).stdout);
  assert.deepEqual([fs.existsSync(versions), fs.readFileSync(bashrc)], [false, profile]);
  const done = JSON.parse((await install("--allow-unsigned", "--force", "--json")).stdout);

  assert.deepEqual(done, { ...planned, dryRun: false });
  assert.deepEqual([done.backups, done.pathEdits], [[`${launcher}.bak`], [bashrc, join(world.home, ".profile")]]);
  const status = await runIn(world, ["bash", "-c", ". ~/.bashrc; mercury update --status --json"]);
  assert.deepEqual(JSON.parse(status.stdout), {
    version: VERSION,
    channel: "managed",
    target: TARGET,
    signature: "unsigned",
    previous: null,
    folder: join(versions, VERSION),
    commandOnPath: launcher,
  });

  await runIn(world, [launcher, "health", "--only", "search"]);
  const bin = join(world.configHome, "bin");
  assert.equal(fs.readdirSync(bin).length, 1);
  world.write(join(bin, "mine"), "");
  assert.equal((await runIn(world, [launcher, "install", "--uninstall"])).code, 0);
  assert.deepEqual(fs.readdirSync(bin), ["mine"]);
  assert.deepEqual([fs.readdirSync(versions), world.read(launcher)], [[], "another program"]);
  assert.deepEqual(fs.readFileSync(bashrc), profile);
});

test("a PATH that cannot be edited is owned up to, and a stuck scratch folder stops nothing", async () => {
  await using world = tempWorld();
  const unpacked = world.path("unpacked/mercury");
  fs.cpSync(BUILDS.executable[0], unpacked);
  await seal(world.path("unpacked"), TARGET, stampOf(VERSION));
  const install = (flag) => runIn(world, [...UNPRIVILEGED, unpacked, "install", flag]);
  const stuck = join(versionsOf(world), ".scratch/held");
  world.write(join(stuck, "file"), "");
  fs.chmodSync(stuck, 0o500);
  fs.writeFileSync(join(world.home, ".profile"), "", { mode: 0o444 });

  const installed = await install("--allow-unsigned");
  const removed = await install("--uninstall");
  fs.chmodSync(stuck, 0o700);

  assert.equal(
    installed.stdout.split("\n").at(-2),
    `Its folder is not on PATH, so start it as "${launcherOf(world)}".`,
  );
  assert.deepEqual([removed.code, fs.readdirSync(versionsOf(world))], [0, [".scratch"]]);
  assert.equal(removed.stderr, `Delete "${versionsOf(world)}/.scratch" once Mercury has exited\n`);
});

test("npm's global folder is told from where the package lies, under any prefix", () => {
  const inside = "node_modules/mercury-cli/node_modules/mercury-cli-x";
  assert.deepEqual(globalLayoutsAround(`/opt/my tools/lib/${inside}`, "linux"), [
    { modules: "/opt/my tools/lib/node_modules", command: "/opt/my tools/bin/mercury" },
  ]);
  assert.deepEqual(globalLayoutsAround(`/home/me/project/${inside}`, "darwin"), []);
  assert.deepEqual(globalLayoutsAround("D:\\tools\\node_modules\\mercury-cli", "win32"), [
    { modules: "D:\\tools\\node_modules", command: "D:\\tools\\mercury.cmd" },
  ]);
});

test("the npm package has a README, which its manifest covers", async () => {
  await using world = tempWorld({ "bundle/mercury.mjs": "" });
  await packCommand(world.path("bundle"), stampOf("1.0.0"), world.project);
  await unpack(world.path("mercury-cli-1.0.0.tgz"), world.path("out"));
  assert.match(world.read("out/package/README.md"), /^# mercury-cli\n[^]*npm install -g mercury-cli/);
  assert.ok("README.md" in JSON.parse(world.read("out/package/manifest.json")).files);
});

test("a build tree cannot be installed or updated, and says what to do", async () => {
  await using world = tempWorld();
  const ended = await Promise.all(
    [["install"], ["update"], ["update", "--check", "--rollback"]].map((words) => world.mercury(words)),
  );
  assert.deepEqual(ended.map(({ code }) => code), [1, 1, 2]);
  assert.match(ended[0].stderr, /this is a build tree/);
  assert.match(ended[1].stderr, /git pull && npm run build/);
  assert.deepEqual(fs.readdirSync(world.home), []);
});

test("the launcher passes on words, input and the exit code, and reads a pointer saved with CRLF", async () => {
  await using world = tempWorld();
  const [{ path, content }] = launchersFor(world.place(), versionsOf(world));
  world.write(path, content);
  scriptPayload(join(versionsOf(world), "1.0.0"), "printf '[%s]' \"$@\"; cat; exit 7");
  const launch = () => runIn(world, ["sh", path, "a b", "", "*"], { stdin: "piped" });

  assert.match((await launch()).stderr, /run the installer again/);
  world.write(join(versionsOf(world), "current.txt"), "1.0.0\r\n");
  assert.deepEqual(await launch(), { code: 7, stdout: "[a b][][*]piped", stderr: "" });
});

test("PATH is added once for each shell, and not at all when it is there", async () => {
  await using world = tempWorld();
  world.write(join(world.home, ".bash_profile"), "no final newline");
  const files = { bash: [".bashrc", ".bash_profile"], zsh: [".zshrc"], fish: [".config/fish/conf.d/mercury.fish"] };
  assert.deepEqual(await addToPath(world.place({ PATH: `/bin:${world.home}/.local/bin/` }), false), []);
  for (const [shell, names] of Object.entries(files)) {
    const place = world.place({ SHELL: `/usr/bin/${shell}` });
    assert.deepEqual(await addToPath(place, false), names.map((name) => join(world.home, name)));
    assert.deepEqual(await addToPath(place, false), []);
  }
  assert.equal((await removeFromPath(world.place(), false)).length, 4);
  assert.equal(world.read(join(world.home, ".bash_profile")), "no final newline\n");
});

test("Windows gets three launchers, and cmd is never given the user's name to spell", () => {
  const place = placeOf("C:\\", { USERPROFILE: "C:\\Users\\Zoë" }, "win32");
  const [cmd, powerShell, bash] = launchersFor(place, "C:\\Users\\Zoë\\100% O'Neil");
  assert.deepEqual(
    [cmd.path, powerShell.path, bash.path],
    [".cmd", ".ps1", ""].map((extension) => `C:\\Users\\Zoë\\AppData\\Local\\Mercury\\bin\\mercury${extension}`),
  );
  assert.ok(cmd.content.includes("set \"mercury_versions=%USERPROFILE%\\100%% O'Neil\"\r\n"));
  // An uninstall deletes the script, so cmd must be done with it before Mercury starts.
  assert.match(cmd.content, /\r\nendlocal & goto :nowhere [^\r]*mercury\.exe" %\*\r\n$/);
  assert.ok(powerShell.content.includes("'C:\\Users\\Zoë\\100% O''Neil'"));
  assert.ok(bash.content.includes("'C:/Users/Zoë/100% O'\\''Neil'"));
});

test("versions are ordered by number, with pre-releases first", () => {
  const order = ["0.9.0", "0.10.0", "1.0.0-beta.2", "1.0.0-beta.10", "1.0.0-rc.1", "1.0.0", "1.0.1"];
  for (const [i, one] of order.entries()) {
    assert.deepEqual(order.filter((other) => isNewer(one, other)), order.slice(0, i));
  }
});

test("uninstalling a package manager's copy names its command", () => {
  for (
    const [channel, folder, command] of [
      ["npm", "/usr/lib/node_modules/@a/m/node_modules/@a/m-linux-x64", "npm uninstall -g @a/m"],
      ["source", "C:\\npm\\node_modules\\mercury\\dist", "npm uninstall -g mercury"],
      ["homebrew", "/opt/homebrew/Cellar/mercury/1/libexec", "brew uninstall mercury"],
      ["managed", "/home/a/.mercury/versions/1", undefined],
    ]
  ) assert.equal(otherRemoval({ channel, folder })[0]?.split(" with ")[1], command);
});
