import { packTar } from "modern-tar";
import assert from "node:assert/strict";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { archiveName } from "../../../lib/programs/install/names.ts";
import { writeIndexFiles } from "../../../scripts/release/index-files.ts";
import { completesATurn, updatesAndRollsBack } from "../../support/journey.ts";
import * as kit from "../../support/releases.ts";
import { ROOT, tempWorld } from "../../support/world.ts";

const { launcherOf, releaseOf, releaseServer, runIn, scriptPayload, TARGET, versionsOf } = kit;

const key = kit.newKey();
const workshop = tempWorld();
addEventListener("unload", () => fs.rmSync(workshop.root, { recursive: true }));

const real = {};
for (const version of ["1.0.0", "2.0.0", "3.0.0"]) {
  real[version] = await releaseOf(await kit.bundlePayload(workshop, workshop.path(version), version, key), version, {
    key,
  });
}

/** A release whose program only names its version. */
const slight = (version, options = {}, lines = `echo mercury ${version}`) =>
  releaseOf(scriptPayload(fs.mkdtempSync(workshop.path("slight-")), lines), version, { key, ...options });

const commandOf = (world, server) => (words, env) =>
  runIn(world, [launcherOf(world), ...words], { env: { ...server.env, ...env } });

/** What is in the versions folder, with the pointers' contents. */
const layoutOf = (world) =>
  fs.readdirSync(versionsOf(world)).sort().map((name) =>
    name.endsWith(".txt") ? `${name}: ${world.read(join(versionsOf(world), name)).trim()}` : name
  );

async function installedWorld() {
  const world = tempWorld();
  const { code, stderr } = await runIn(world, [workshop.path("1.0.0/mercury"), "install"]);
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  return world;
}

test("curl | sh installs a Mercury that completes a turn, updates twice at once, prunes and rolls back", async () => {
  await using world = tempWorld();
  await using server = await releaseServer(real["1.0.0"]);
  const mercury = commandOf(world, server);
  // The bundle finds ripgrep in a node_modules above it.
  fs.symlinkSync(join(ROOT, "node_modules"), join(world.root, "node_modules"));

  assert.equal((await kit.curlInstall(world, server)).code, 0);
  assert.deepEqual(fs.readdirSync(join(world.home, ".cache")), []);
  await completesATurn(world, mercury);
  await updatesAndRollsBack(mercury, (version) => server.publish(real[version]), { pruned: true });

  assert.deepEqual(layoutOf(world), ["2.0.0", "3.0.0", "current.txt: 2.0.0", "previous.txt: 3.0.0"]);
  assert.deepEqual(server.downloads, ["1.0.0", "2.0.0", "3.0.0"].map((version) => archiveName(version, TARGET)));
});

test("a kill at any step of an update leaves a working command, and the next update finishes the job", async () => {
  await using start = await installedWorld();
  await using server = await releaseServer(await slight("4.0.0"));
  scriptPayload(join(versionsOf(start), "0.9.0"), "");
  start.write(join(versionsOf(start), "0.9.0/manifest.json"), {});
  start.write(join(versionsOf(start), "previous.txt"), "0.9.0");
  const seen = new Set();

  async function wasKilledAt(step) {
    await using world = tempWorld();
    fs.cpSync(versionsOf(start), versionsOf(world), { recursive: true });
    const env = { ...server.env, MERCURY_VERSIONS_DIR: versionsOf(world) };
    const killer = { NODE_OPTIONS: `-r ${join(ROOT, "tests/support/kill-at-step.cjs")}`, KILL_AT_STEP: String(step) };
    const { code } = await runIn(world, [launcherOf(start), "update"], { env: { ...env, ...killer } });

    const { stdout } = await runIn(world, [launcherOf(start), "--version"], { env });
    seen.add(`${code} ${stdout}`);
    // The slight 4.0.0 cannot update, so 1.0.0 always does.
    const again = await runIn(world, [join(versionsOf(world), "1.0.0/mercury"), "update"], { env });
    assert.deepEqual([again.code, again.stderr], [0, ""], `after step ${step}`);
    const layout = layoutOf(world).filter((name) => !name.startsWith("."));
    assert.deepEqual(layout, ["1.0.0", "4.0.0", "current.txt: 4.0.0", "previous.txt: 1.0.0"], `after step ${step}`);
    return code === "SIGKILL";
  }
  let steps = 0;
  await Promise.all([1, 2].map(async () => {
    while (await wasKilledAt(++steps));
  }));

  assert.deepEqual([...seen].sort(), ["0 mercury 4.0.0\n", "SIGKILL mercury 1.0.0\n", "SIGKILL mercury 4.0.0\n"]);
});

const inManifest = (edit) => (payload) => kit.editJson(join(payload, "manifest.json"), edit);
const writes = (name) => (payload) => fs.appendFileSync(join(payload, name), "# more\n");

async function replacingArchive(bytes, { listed }) {
  const release = await slight("2.0.0");
  fs.writeFileSync(join(release.folder, archiveName("2.0.0", TARGET)), bytes);
  if (listed) await writeIndexFiles(release.folder, undefined);
  return release;
}

async function escapingRelease() {
  const tar = await packTar([{ header: { name: "mercury/../../../escaped", size: 1 }, body: "x" }]);
  return replacingArchive(gzipSync(tar), { listed: true });
}

const REFUSALS = [
  [/unknown key [0-9a-f]{16} \(unrecognized-key\)/, () => slight("2.0.0", { key: kit.newKey() })],
  [/signing block is damaged \(malformed\)/, () => slight("2.0.0", { spoil: inManifest((m) => (m.signature = null)) })],
  [/missing or damaged \(malformed\)/, () => slight("2.0.0", { spoil: writes("manifest.json") })],
  [/not the one that was signed \(tampered\)/, () => slight("2.0.0", { spoil: inManifest((m) => (m.builtAt = "")) })],
  [/"mercury" does not match the manifest \(tampered\)/, () => slight("2.0.0", { spoil: writes("mercury") })],
  [/"added" does not match/, () => slight("2.0.0", { key: undefined, spoil: writes("added") })],
  [/the payload is 2.0.0 for windows-arm64/, () => slight("2.0.0", { claims: { target: "windows-arm64" } })],
  [/the payload is 0.5.0 for/, () => slight("2.0.0", { claims: { version: "0.5.0" } })],
  [/could be written outside its folder/, escapingRelease],
  [/its SHA-256 is/, () => replacingArchive("other bytes", { listed: false })],
  [/has no archive for/, () => slight("2.0.0", { target: "windows-arm64" })],
  [/--version exited 3/, () => slight("2.0.0", {}, "exit 3")],
];

test("a release that is not the publisher's, not whole or not the right one is refused, even with --allow-unsigned", async () => {
  await using world = await installedWorld();
  await using server = await releaseServer();
  for (const [reason, makeRelease] of REFUSALS) {
    server.publish(await makeRelease());
    const { code, stdout, stderr } = await commandOf(world, server)(["update", "--allow-unsigned", "--json"]);
    assert.match(stderr, reason);
    assert.deepEqual([code, JSON.parse(stdout)], [1, { status: "failed", error: stderr.trim() }]);
    assert.deepEqual(layoutOf(world).filter((name) => name !== ".downloads"), ["1.0.0", "current.txt: 1.0.0"]);
  }
});

test("an unsigned release needs --allow-unsigned, an older one is not taken, and one that fails in place is undone", async () => {
  await using world = await installedWorld();
  await using server = await releaseServer(await slight("0.9.0"));
  const mercury = commandOf(world, server);
  assert.equal((await mercury(["update"])).stdout, "Mercury 1.0.0 is already current.\n");
  assert.match((await mercury(["update", "--rollback"])).stderr, /holds no previous version/);

  server.publish(await slight("2.0.0", {}, "case $0 in */.scratch/*) echo mercury 2.0.0 ;; *) exit 4 ;; esac"));
  assert.match((await mercury(["update"])).stderr, /--version exited 4/);
  assert.deepEqual(layoutOf(world).filter((name) => name.includes(":")), ["current.txt: 1.0.0"]);

  server.publish(await slight("2.0.0", { key: undefined }));
  assert.match((await mercury(["update"])).stderr, /no signature; pass --allow-unsigned/);
  assert.deepEqual(JSON.parse((await mercury(["update", "--allow-unsigned", "--json"])).stdout), {
    status: "updated",
    channel: "managed",
    from: "1.0.0",
    to: "2.0.0",
    removed: [],
    spared: [],
  });
});

test("pruning spares a version that is running, and what is not Mercury's", async () => {
  await using world = await installedWorld();
  await using server = await releaseServer(real["2.0.0"]);
  const old = scriptPayload(join(versionsOf(world), "0.9.0"), "echo started; while sleep 0.1; do :; done");
  world.write(join(old, "manifest.json"), {});
  world.write(join(versionsOf(world), "0.8.0/notes.txt"), "mine");
  const running = kit.startIn(world, [join(old, "mercury")]);
  await once(running.child.stdout, "data");

  const first = await commandOf(world, server)(["update"]);
  running.child.kill();
  await running.exited;
  const second = await commandOf(world, server)(["update"]);

  assert.equal(first.stdout, "Updated Mercury from 1.0.0 to 2.0.0.\nKept 0.9.0, which is still running.\n");
  assert.equal(second.stdout, "Mercury 2.0.0 is already current.\nRemoved 0.9.0.\n");
  assert.deepEqual(layoutOf(world), ["0.8.0", "1.0.0", "2.0.0", "current.txt: 2.0.0", "previous.txt: 1.0.0"]);
});

test("install.sh runs nothing when it is cut short, or when the archive fails its checksum", async () => {
  await using world = tempWorld();
  await using server = await releaseServer(await replacingArchive("other bytes", { listed: false }));
  const script = fs.readFileSync(join(ROOT, "scripts/install.sh"), "utf8").trimEnd();
  const cutAtEachLine = `for n in $(seq ${script.split("\n").length - 1}); do head -n $n script | sh; done`;
  world.write("script", script);

  await runIn(world, ["sh", "-c", cutAtEachLine], { env: server.env });
  assert.deepEqual([server.downloads, fs.readdirSync(world.home)], [[], []]);

  const { code, stderr } = await kit.curlInstall(world, server);
  assert.match(stderr, /does not match its checksum/);
  assert.deepEqual([code, fs.readdirSync(world.home, { recursive: true })], [1, [".cache"]]);
});

test("inside Homebrew, update asks once and upgrades the formula of the receipt", async () => {
  await using world = tempWorld();
  const keg = (version) => world.path(`brew/Cellar/mercury/${version}`);
  for (const version of ["1.0.0", "2.0.0"]) {
    fs.cpSync(workshop.path(version), join(keg(version), "libexec"), { recursive: true });
  }
  scriptPayload(world.path("brew/opt/mercury/bin"), "echo mercury 2.0.0");
  world.write("brew/bin/brew", `#!/bin/sh\necho "$@" >>calls\necho '{"formulae":[{"current_version":"2.0.0"}]}'`);
  fs.chmodSync(world.path("brew/bin/brew"), 0o755);
  const update = (words, stdin, version = "1.0.0") =>
    runIn(world, [join(keg(version), "libexec/mercury"), "update", ...words], { stdin });

  assert.match((await update([])).stderr, /pass --yes/);
  await update([], "y\n");
  for (const version of ["1.0.0", "2.0.0"]) {
    world.write(join(keg(version), "INSTALL_RECEIPT.json"), { source: { tap: "acme/tools" } });
  }
  assert.match((await update(["--check"])).stdout, /2.0.0 is available/);
  assert.equal((await update(["--yes"])).stdout, "Updated Mercury from 1.0.0 to 2.0.0.\n");
  const rollback = await update(["--rollback"], "", "2.0.0");

  assert.deepEqual(world.read(join(world.home, "calls")).trim().split("\n"), [
    "upgrade Whq02/mercury/mercury",
    "outdated --json=v2 acme/tools/mercury",
    "upgrade acme/tools/mercury",
  ]);
  assert.equal(rollback.code, 1);
  assert.match(rollback.stderr, /brew extract --version=1.0.0 acme\/tools\/mercury .* local\/older\/mercury@1.0.0\n/);
});
