import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { startDaemon } from "../../../lib/client/daemon-home.ts";
import { socketPath } from "../../../lib/doors/daemon/listen.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { identityOf } from "../../../lib/workspace/identity.ts";
import { held } from "../../support/host.ts";
import { otherBuild } from "../../support/other-build.ts";
import { journalsOf } from "../../support/run.ts";
import { startScript } from "../../support/script.ts";
import { COMMAND, eventually, windowsOf } from "../../support/windows.ts";
import { jsonLines, tempWorld } from "../../support/world.ts";

const WRITE = calls("Write", { file_path: "port.txt", content: "8080" });
const allow = () => ({ outcome: "allow" });
const lastRecord = (world) => jsonLines(readFileSync(journalsOf(world)[0], "utf8")).at(-1).type;

/** A window in a process of its own, which opens a session, sends a prompt and prints the session's id. */
async function windowProcess(world, model) {
  const child = startScript(
    world,
    `import { connectDaemon } from "lib/client/daemon.ts";
    const daemon = await connectDaemon(${JSON.stringify(world.place(model.env))}, ${
      JSON.stringify({ command: COMMAND })
    });
    const session = await daemon.open({});
    await session.sendPrompt("Use port 8080");
    console.log(session.sessionId);`,
  );
  const [printed] = await once(child.stdout, "data");
  return { child, id: String(printed).trim() };
}

test("a session gets its own terminal's environment, which the daemon neither has nor saves", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  await using windows = windowsOf(world, model);
  const first = await windows.open({ env: { COLOUR: "vermilion", ONLY_FIRST: "yes" } });
  const second = await windows.open({ env: { COLOUR: "cerulean" } });
  const session = await second.open({ briefAdd: "marker-of-a-flag" });
  const output = new Promise((resolve) => session.on("command_output", resolve));
  await session.sendShell("test -z \"$ONLY_FIRST\" && echo ${#COLOUR}");
  assert.equal((await output).text.trim(), "8");
  assert.equal(first.mismatch, undefined);

  const { pid, sessions } = await windows.status();
  const files = readdirSync(world.configHome, { recursive: true }).map((file) => join(world.configHome, file));
  const saved = files.filter((file) => statSync(file).isFile());
  const exposed = process.platform === "linux" ? [`/proc/${pid}/environ`, `/proc/${sessions[0].pid}/cmdline`] : [];
  const leaks = [...saved, ...exposed].filter((file) =>
    /vermilion|cerulean|marker-of/.test(readFileSync(file, "latin1"))
  );
  assert.deepEqual(leaks, []);
});

test("the board follows a session from its ask to its parking and removal", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([WRITE, says("It is 8080 now.")]);
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  const answer = Promise.withResolvers();
  const session = await window.open({}, { onPermissionRequest: () => answer.promise });
  const outcome = session.prompt("Use port 8080");
  const { id, title, needs } = await window.rowWhere(({ state }) => state === "needs-you");
  assert.deepEqual([id, title, needs], [session.sessionId, "Use port 8080", "Approve Write port.txt"]);

  answer.resolve(allow());
  await outcome;
  await session.attach();
  assert.equal((await window.rowWhere(({ state }) => state === "idle")).activity, "It is 8080 now.");
  assert.match((await world.mercury(["sessions"])).stdout, new RegExp(`${id}.*live`));
  assert.equal((await world.mercury(["sessions", "delete", id, "--yes"])).code, 1);

  await window.park(id);
  assert.equal((await session.closed).why, "parked");
  assert.equal((await window.rowWhere(({ state }) => state === "parked")).title, "Use port 8080");
  assert.equal(lastRecord(world), "closed");

  await window.remove(id);
  await eventually(() => window.board.length === 0);
  await windows.verb("stop");
  const later = await windows.open();
  await eventually(() => later.board);
  assert.deepEqual(later.board, []);
  await later.attach(id);
  await later.park(id);
  await later.rowWhere(({ state }) => state === "parked");
});

test("a killed window loses nothing: the next finds the turn and its ask", async () => {
  await using world = tempWorld();
  const reply = held(WRITE);
  await using model = await scriptedModel([reply, says("Done.")]);
  await using windows = windowsOf(world, model);
  const { child, id } = await windowProcess(world, model);
  child.kill("SIGKILL");
  await once(child, "close");
  reply.release();

  const window = await windows.open();
  await window.rowWhere(({ state }) => state === "needs-you");
  const session = await window.open({ continue: true }, { onPermissionRequest: allow });
  const inputs = [];
  session.on("input", ({ text }) => inputs.push(text));
  const outcome = new Promise((resolve) => session.on("outcome", resolve));
  await session.attach();
  assert.deepEqual([session.sessionId, inputs, (await outcome).answer], [id, ["Use port 8080"], "Done."]);
  assert.equal(world.read("port.txt"), "8080");
});

test("a killed daemon's sessions return in their own modes, with their flags", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("One.")]);
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  const saved = await window.open({ mode: "flow", deny: ["WebFetch"] });
  await saved.prompt("First");
  await saved.setMode("sovereign");
  const unused = await window.open({});
  await unused.setMode("implement");
  const before = await windows.status();

  process.kill(before.pid, "SIGKILL");
  assert.equal((await saved.closed).why, "lost");
  const facts = await (await window.attach(saved.sessionId)).facts();
  assert.deepEqual([facts.permission_mode, facts.rules.map(({ rule }) => rule)], ["sovereign", ["WebFetch"]]);
  await window.rowWhere(({ id, mode }) =>
    id === unused.sessionId && mode === "implement" && windows.pid() !== before.pid
  );
  await eventually(() => before.sessions.every(({ pid }) => !identityOf(pid)));
  assert.deepEqual(window.warnings, []);
});

test("the last window parks what is idle, lets the rest finish, and the daemon then exits", async () => {
  await using world = tempWorld();
  const reply = held(says("Finished."));
  await using model = await scriptedModel([reply]);
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  await window.open({});
  const working = await window.open({});
  await working.sendPrompt("Work");
  await window.close();
  await eventually(async () => (await windows.status()).sessions.length === 1);
  assert.equal((await windows.status()).sessions[0].id, working.sessionId);

  reply.release();
  await eventually(() => windows.pid() === undefined);
  assert.equal(lastRecord(world), "closed");
  assert.match(readFileSync(journalsOf(world)[0], "utf8"), /Finished\./);
});

test("a project's last window parks its sessions, whatever is open on other projects", async () => {
  await using world = tempWorld({ "other/a.txt": "" });
  world.git("init", "other");
  await using model = await scriptedModel([]);
  await using windows = windowsOf(world, model);
  const [first, second] = [await windows.open(), await windows.open()];
  const elsewhere = await windows.open({ cwd: world.path("other") });
  const kept = await elsewhere.open({});
  const session = await first.open({});
  await second.rowWhere(({ id }) => id === session.sessionId);
  const states = async () => (await windows.status()).sessions.map(({ id, state }) => [id, state]);

  await first.close();
  assert.deepEqual(await states(), [[kept.sessionId, "idle"], [session.sessionId, "idle"]]);
  await second.close();
  await eventually(async () => (await states()).length === 1);
  assert.deepEqual(await states(), [[kept.sessionId, "idle"]]);
});

test("windows that start together share one daemon, and a session moves to the latest to open it", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  await using windows = windowsOf(world, model);
  const [first, second] = await Promise.all([1, 2, 3, 4].map(() => windows.open()));
  assert.equal((await windows.status()).windows, 4);
  const session = await first.open({});
  await second.open({ resume: session.sessionId, mode: "flow" });
  assert.equal((await session.closed).why, "taken");
  assert.match(second.warnings.join(), /keeps its own flags/);
  assert.match((await windows.verb("run")).stderr, /process \d+ is running it/);
});

test("a launch that is refused says why, and a runner that dies is reported", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  await assert.rejects(window.open({ resume: "nothing" }), /no such session/);
  await assert.rejects(window.open({ sovereign: true, mode: "flow" }), /Cannot use --sovereign with --mode flow/);
  await assert.rejects(window.open({}, {}, join(world.root, "gone")), /no such folder/);
  const session = await window.open({});
  process.kill((await windows.status()).sessions[0].pid, "SIGKILL");
  assert.equal((await session.closed).why, "failed");
});

test("stop reaps a working session, stays stopped, and is refused from inside one", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  const session = await window.open({});
  for (const verb of ["stop", "restart"]) {
    const output = new Promise((resolve) => session.on("command_output", resolve));
    world.write("inside.sh", `${COMMAND.map((word) => `'${word}'`).join(" ")} daemon ${verb}`);
    await session.sendShell("sh inside.sh");
    assert.match((await output).text, new RegExp(`run mercury daemon ${verb} from a plain shell`));
  }
  await session.sendShell("sleep 600");
  await window.rowWhere(({ state }) => state === "working");
  await window.stop(session.sessionId);
  await window.rowWhere(({ state }) => state === "idle");
  await session.sendShell("echo $$ > pid; sleep 600");
  await eventually(() => existsSync(world.path("pid")) && world.read("pid"));
  assert.equal((await windows.verb("stop", "--force")).code, 2);
  assert.equal((await windows.verb("stop")).stdout, "The daemon has stopped.\n");
  assert.equal((await session.closed).why, "parked");
  assert.equal(identityOf(Number(world.read("pid"))), undefined);
  await window.rowWhere(({ state }) => state === "parked");
  assert.deepEqual(await windows.status(), { running: false });
});

test("a window of another build is told, and restart switches once the work is done", async () => {
  await using world = tempWorld();
  const reply = held(says("Finished."));
  await using model = await scriptedModel([reply]);
  await using windows = windowsOf(world, model);
  const older = await windows.open({ command: otherBuild(world) });
  const window = await windows.open();
  assert.match(window.mismatch, /mercury daemon restart/);
  const session = await window.open({ sovereign: true });
  const outcome = session.prompt("Work");
  await model.received(1);
  assert.match((await windows.verb("restart")).stdout, /1 still working/);

  reply.release();
  assert.equal((await outcome).answer, "Finished.");
  assert.equal((await session.closed).why, "lost");
  assert.equal((await (await window.attach(session.sessionId)).facts()).permission_mode, "sovereign");
  assert.equal(window.mismatch, undefined);
  await eventually(() => older.mismatch);
  assert.match((await windows.verb("restart")).stdout, /has restarted/);
});

test("a screen that stops reading is cut off, and its session works on", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says(Array(60).fill("word ".repeat(20_000)))]);
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  const { sessionId: id } = await window.open({});
  const { socket, key } = JSON.parse(readFileSync(join(world.configHome, "daemon", "address.json"), "utf8"));
  const stuck = connect(socket).on("error", () => {});
  const send = (message) => stuck.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({ method: "session/join", params: { key, id } });
  send({ id: 1, method: "queue/add", params: { type: "prompt", content: "Talk" } });
  await window.rowWhere(({ state, activity }) => state === "idle" && activity?.startsWith("word"));
  await once(stuck.resume(), "close");

  const session = await window.attach(id);
  const lengths = [];
  session.on("text", ({ text }) => lengths.push(text.length));
  await session.attach();
  assert.deepEqual(lengths, [6_000_000]);
});

test("the socket is its user's alone, under a long config home too", async () => {
  await using world = tempWorld();
  await using windows = windowsOf(world, undefined, { MERCURY_CONFIG_DIR: join(world.home, "long".repeat(40)) });
  await windows.open();
  const { socket } = await windows.status();
  assert.deepEqual([socket, dirname(socket)].map((path) => statSync(path).mode & 0o777), [0o600, 0o700]);
  const keyless = connect(socket);
  keyless.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "daemon/status" })}\n`);
  assert.equal(JSON.parse((await once(keyless, "data"))[0]).error.data.kind, "key");
  keyless.destroy();
  await windows.verb("stop");
  assert.equal(existsSync(dirname(socket)), false);

  assert.equal(socketPath({ platform: "win32", configHome: "C:\\Users\\a" }, "1f"), "\\\\.\\pipe\\mercury-1f");
  assert.equal(socketPath({ platform: "darwin", configHome: "/Users/a/.m" }, "1f"), "/Users/a/.m/daemon/socket");
});

test("a session that its window lets go of works on in its worktree, and returns there", async () => {
  await using world = tempWorld({ "port.txt": "80" });
  for (const words of [["init"], ["add", "."], ["commit", "-m", "Begin"]]) world.git(...words);
  await using model = await scriptedModel([calls("Write", { file_path: "new.txt", content: "new" }), says("Done.")]);
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  const session = await window.open({ worktree: true, mode: "implement" });
  await session.sendPrompt("Add a file");
  await session.close();
  const { id, cwd } = await window.rowWhere(({ activity }) => activity === "Done.");
  assert.deepEqual([world.project, cwd].map((folder) => existsSync(join(folder, "new.txt"))), [false, true]);

  process.kill(windows.pid(), "SIGKILL");
  assert.equal((await (await window.attach(id)).facts()).workspace.cwd, cwd);
});

test("clean-up outlasts a daemon that is still starting", { skip: process.platform !== "linux" }, async () => {
  await using world = tempWorld();
  const slow = ["sh", "-c", "sleep 0.5; exec \"$@\"", "sh", ...COMMAND];
  const { pid } = startDaemon(world.place(), slow);
  await windowsOf(world)[Symbol.asyncDispose]();
  assert.equal(identityOf(pid), undefined);
});
