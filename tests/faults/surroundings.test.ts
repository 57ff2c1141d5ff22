// Machines as people really have them: a locked home, files that sudo left, a temp cleaner, a reader that hangs.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { scriptedModel } from "../../lib/testing/scripted-model.ts";
import { calls, replies, says } from "../../lib/testing/steps.ts";
import { runIn } from "../support/releases.ts";
import { journalsOf, runRows } from "../support/run.ts";
import { UNPRIVILEGED } from "../support/unprivileged.ts";
import { COMMAND, eventually, windowsOf } from "../support/windows.ts";
import { BUILDS, tempWorld } from "../support/world.ts";

test("Grep and Glob work in a read-only home, even one whose ripgrep is damaged", async () => {
  await using world = tempWorld({ "a.txt": "needle" });
  const search = [replies(calls("Grep", { pattern: "needle" }), calls("Glob", { pattern: "*.txt" })), says("Found")];
  async function searchWithLocked(folder) {
    await using model = await scriptedModel(search);
    chmodSync(folder, 0o500);
    await runIn(world, [...UNPRIVILEGED, ...COMMAND, "run", "--ephemeral", "Find it"], { env: model.env });
    chmodSync(folder, 0o700);
    assert.deepEqual(model.toolResults(), ["a.txt", "a.txt"]);
  }
  await searchWithLocked(world.home);
  assert.deepEqual(readdirSync(world.home), []);

  await world.mercury(["health", "--only", "search"], { build: "executable" });
  const bin = join(world.configHome, "bin");
  world.write(join(bin, readdirSync(bin)[0]), "#!/bin/sh\nexit 9\n");
  await searchWithLocked(bin);
});

const denial = (path, action = "read") =>
  `Cannot ${action} "${path}": permission denied; if Mercury made it under sudo, take it back with chown\n`;

test("sessions that cannot be read are named, and the rest are searched", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(() => says("Noted"));
  for (const prompt of ["A needle", "Another needle"]) await runRows(world, model, [prompt]);
  const [closed, open] = journalsOf(world);
  const closedStore = join(world.configHome, "projects", "other");
  chmodSync(closed, 0);
  mkdirSync(closedStore, { mode: 0 });
  const sessions = (...words) => runIn(world, [...UNPRIVILEGED, ...COMMAND, "sessions", ...words]);
  const found = await sessions("search", "needle", "--all", "--json");
  const exported = await sessions("export", closed.slice(-42, -6));
  chmodSync(closedStore, 0o700);

  assert.deepEqual([found.code, found.stderr], [0, denial(closedStore) + denial(closed)]);
  assert.deepEqual(JSON.parse(found.stdout).map(({ file }) => file), [open]);
  assert.deepEqual([exported.code, exported.stderr], [1, denial(closed)]);
});

test("a store that cannot be opened is named, and is never taken for an empty one", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Noted")]);
  const { outcome } = await runRows(world, model, ["Hello"]);
  const projects = join(world.configHome, "projects");
  async function withClosed(folder, ...words) {
    chmodSync(folder, 0);
    const ended = await runIn(world, [...UNPRIVILEGED, ...COMMAND, ...words], { env: model.env });
    chmodSync(folder, 0o700);
    return ended;
  }
  const other = join(projects, "other");
  mkdirSync(other);
  const usage = await withClosed(other, "usage", "--history");
  assert.deepEqual([usage.code, usage.stderr], [0, denial(other)]);
  assert.match(usage.stdout, new RegExp(model.id));
  assert.match((await withClosed(other, "sessions", "export", crypto.randomUUID())).stderr, /no such session/);

  const [journal] = journalsOf(world);
  const stderrOf = async (...words) => (await withClosed(projects, ...words)).stderr;
  assert.equal(await stderrOf("usage", "--history"), denial(projects));
  assert.equal(await stderrOf("run", "Again", "-c"), denial(dirname(journal)));
  assert.equal(await stderrOf("sessions", "export", outcome.session_id), denial(journal, "use"));
  assert.ok((await stderrOf("sessions", "list")).startsWith(denial(dirname(journal))));
});

for (const build of ["executable", "node"]) {
  test(`one SIGTERM ends a run whose reader has stalled: ${build}`, async () => {
    await using world = tempWorld();
    await using model = await scriptedModel([says(Array.from({ length: 200_000 }, (_, index) => index).join(" "))]);
    // The shell gives its own place to Mercury, whose output is a pipe that nobody reads.
    const script = "mkfifo out; exec 3<>out; exec \"$@\" >out";
    const options = { cwd: world.project, env: { ...world.env, ...model.env }, stdio: "ignore" };
    const child = spawn("sh", ["-c", script, "sh", ...BUILDS[build], "run", "Count"], options);
    try {
      await eventually(() => journalsOf(world).some((file) => readFileSync(file, "utf8").includes("\"outcome\"")));
      process.kill(child.pid, "SIGTERM");
      assert.deepEqual(await once(child, "exit", { signal: AbortSignal.timeout(30_000) }), [143, null]);
    } finally {
      child.kill("SIGKILL");
    }
  });
}

test("file.changed hooks and commands go on after the temp folder is cleaned", async () => {
  await using world = tempWorld();
  world.settings({
    events: { hooks: { "file.changed": [{ run: "cat vars > \"$MERCURY_ENV_FILE\"", watch: ["vars"] }] } },
  });
  const steps = [
    calls("Write", { file_path: "vars", content: "STAGE=two" }),
    calls("Bash", { command: "echo $STAGE" }),
  ];
  await using model = await scriptedModel(() => {
    for (const name of readdirSync(world.env.TMPDIR)) rmSync(join(world.env.TMPDIR, name), { recursive: true });
    return steps.shift() ?? says("Done");
  });
  const { ofType } = await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.deepEqual([model.lastToolResult().trim(), ofType("notice")], ["two", []]);
});

test("a new window reaches a daemon whose socket was cleaned away", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  await using windows = windowsOf(world, model, { MERCURY_CONFIG_DIR: join(world.home, "long".repeat(30)) });
  await windows.open();
  const { pid, socket } = await windows.status();
  assert.match(socket, /^\/tmp\/mercury-[\w-]+\/socket$/);

  rmSync(dirname(socket), { recursive: true });
  await eventually(() => existsSync(socket));
  rmSync(socket);
  await (await windows.open()).open({});
  const after = await windows.status();
  assert.deepEqual([after.pid, after.windows], [pid, 2]);
});

test("a model that would stop the daemon is told that it takes a plain shell", async () => {
  await using world = tempWorld();
  const { stdout } = await world.mercury(["permissions", "check", "--mode", "flow", "Bash(mercury daemon stop)"]);
  assert.match(stdout, /no mode allows\. Ask the user to run it from a plain shell/);
});
