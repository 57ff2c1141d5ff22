import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { findDaemon } from "../../../lib/client/daemon-link.ts";
import { footingOf } from "../../../lib/doors/daemon/sharing.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { identityOf } from "../../../lib/workspace/identity.ts";
import { held } from "../../support/host.ts";
import { BUN } from "../../support/releases.ts";
import { COMMAND, eventually, windowsOf } from "../../support/windows.ts";
import { BUILDS, ROOT, tempWorld } from "../../support/world.ts";

async function shell(session, command) {
  const output = new Promise((resolve) => session.on("command_output", resolve));
  await session.sendShell(command);
  return (await output).text.trim();
}

/** Leaves a job running, and gives its pid. */
const leaveJob = async (session) => Number(await shell(session, "sleep 600 >/dev/null 2>&1 & echo $!"));

async function pidsOf(windows, ...sessions) {
  const status = await windows.status();
  return sessions.map(({ sessionId }) => status.sessions.find(({ id }) => id === sessionId)?.pid);
}

/** For each session, the first of them that has its process. */
const groupsOf = async (windows, ...sessions) =>
  (await pidsOf(windows, ...sessions)).map((pid, _, all) => all.indexOf(pid));

test("sessions in one process keep their own folder, variables and keys", async () => {
  await using world = tempWorld({ "other/name.txt": "other", "name.txt": "first" });
  await using model = await scriptedModel([says("One."), says("Two.")]);
  await using windows = windowsOf(world, model);
  const open = async (name, cwd, env) =>
    (await windows.open({ env: { COLOUR: name, ANTHROPIC_API_KEY: `sk-${name}-0123456789`, ...env } })).open(
      {},
      {},
      cwd,
    );
  const first = await open("vermilion");
  const second = await open("cerulean", world.path("other"));
  const abroad = await open("ochre", undefined, { TZ: "Asia/Tokyo" });
  assert.deepEqual(await groupsOf(windows, first, second, abroad), [0, 0, 2]);

  await second.prompt("Hello");
  await first.prompt("Hello");
  assert.deepEqual(model.requests.map(({ headers }) => headers["x-api-key"]), [
    "sk-cerulean-0123456789",
    "sk-vermilion-0123456789",
  ]);
  const report = "echo $COLOUR $(cat name.txt) $MERCURY_HOSTED_SESSION";
  assert.equal(await shell(first, report), `vermilion first ${first.sessionId}`);
  assert.equal(await shell(second, report), `cerulean other ${second.sessionId}`);
  const [pid] = await pidsOf(windows, first);
  if (process.platform === "linux") assert.doesNotMatch(readFileSync(`/proc/${pid}/environ`, "utf8"), /vermilion/);
});

test("a cloud's library, and the helper that it starts, see their own session's environment", async () => {
  await using world = tempWorld();
  const signers = [];
  const bedrock = createServer((_request, response) => response.writeHead(400).end()).listen(0, "127.0.0.1").unref();
  await once(bedrock, "listening");
  await using windows = windowsOf(world);
  const keys = JSON.stringify({ Version: 1, AccessKeyId: "made-up", SecretAccessKey: "made-up" });
  world.write(join(world.home, ".aws", "config"), `[default]\ncredential_process = sh ${world.path("helper.sh")}\n`);
  world.write("helper.sh", `echo "$COLOUR" >> '${world.path("seen")}'; echo '${keys}'`);
  for (const COLOUR of ["vermilion", "cerulean"]) {
    const env = { COLOUR, AWS_REGION: "us-east-1", AWS_EC2_METADATA_DISABLED: "true" };
    const address = `http://127.0.0.1:${bedrock.address().port}`;
    const window = await windows.open({ env: { ...env, MERCURY_BEDROCK_API_BASE: address } });
    signers.push(await window.open({ model: "bedrock/us.anthropic.claude-sonnet-4-5" }));
    await signers.at(-1).prompt("Hello");
  }
  bedrock.close();
  assert.deepEqual(await groupsOf(windows, ...signers), [0, 0]);
  assert.deepEqual([...new Set(world.read("seen").trim().split("\n"))], ["vermilion", "cerulean"]);
});

test("only sessions that agree on all that is process-wide have one footing", () => {
  const usual = { command: ["mercury"], umask: 0o22, limits: { n: ["1024", "4096"] }, cwd: "/a", env: { HOME: "/h" } };
  const footing = ({ env, ...changes }) =>
    JSON.stringify(footingOf({ ...usual, ...changes, env: { ...usual.env, ...env } }, usual.limits, "linux"));
  const variables = (...names) => names.map((name) => ({ env: { [name]: "/x" } }));
  const alike = [{ cwd: "/b" }, ...variables("PATH", "TERM", "OPENAI_API_KEY", "AWS_PROFILE", "LC_TERMINAL")];
  assert.deepEqual(alike.filter((each) => footing(each) !== footing({})), []);
  const different = [
    {},
    { umask: 0o77 },
    { command: ["other"] },
    { limits: { n: ["256", "4096"] } },
    { env: { GOOGLE_APPLICATION_CREDENTIALS: "key.json" } },
    { env: { PATH: "/bin:node_modules/.bin" }, cwd: "/b" },
    ...variables("HOME", "TZ", "LC_ALL", "https_proxy", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "LD_PRELOAD"),
  ];
  assert.equal(new Set(different.map(footing)).size, different.length);
  assert.deepEqual([{ t: ["60", "60"] }, { n: ["1024", "8192"] }].map((limits) => footing({ limits })), [
    undefined,
    undefined,
  ]);
});

test("a process takes no more sessions than its limit on open files can serve", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  await using windows = windowsOf(world, model);
  await windows.open();
  const { cwd, env } = world.place(model.env);
  const link = await findDaemon(world.place());
  const opening = { cwd, env, options: {}, command: COMMAND, limits: { n: ["128", "128"] } };
  const sessions = [];
  while (sessions.length < 3) sessions.push({ sessionId: (await link.request("session/open", opening)).id });
  await link.close();
  assert.deepEqual(await groupsOf(windows, ...sessions), [0, 0, 2]);
});

test("parking a session frees its children, lock and descriptors, and no other's", async () => {
  await using world = tempWorld({ "a.txt": "a" });
  world.git("init");
  const change = [calls("Bash", { command: "touch b.txt" }), says("Done.")];
  await using model = await scriptedModel([...change, ...change, ...change]);
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  const staying = await window.open({});
  const stayingJob = await leaveJob(staying);
  const [pid] = await pidsOf(windows, staying);
  const descriptors = () => (process.platform === "linux" ? readdirSync(`/proc/${pid}/fd`).length : 0);
  let afterFirst;
  for (let round = 0; round < 3; round++) {
    const going = await window.open({ mode: "sovereign" });
    await going.prompt("Work");
    const job = await leaveJob(going);
    await window.park(going.sessionId);
    assert.equal(identityOf(job), undefined);
    assert.equal((await world.mercury(["sessions", "delete", going.sessionId, "--yes"])).code, 0);
    afterFirst ??= descriptors();
  }
  await eventually(() => descriptors() <= afterFirst);
  assert.ok(identityOf(stayingJob));
  await window.park(staying.sessionId);
  assert.deepEqual([stayingJob, pid].map(identityOf), [undefined, undefined]);
});

// The executable loads no code from outside, so Bun runs the source.
const PLANTER = join(ROOT, "tests/support/throw-on-cue.cjs");
const WITH_BUGS = {
  Bun: [[BUN, "--preload", PLANTER, join(ROOT, "cli/main.ts")], "throw-at-output"],
  Node: [BUILDS.node.toSpliced(1, 0, "--require", PLANTER)],
};

for (const [runtime, [command, ...ownCues]] of Object.entries(WITH_BUGS)) {
  test(`a session that throws where nothing catches it ends alone, on ${runtime}`, async () => {
    await using world = tempWorld();
    const reply = held(says("Unharmed."));
    await using model = await scriptedModel(({ messages }) =>
      /Carry on/.test(JSON.stringify(messages)) ? reply() : says("Hm.")
    );
    await using windows = windowsOf(world, model);
    const window = await windows.open({ command });
    const bystander = await window.open({});
    const outcome = bystander.prompt("Carry on");
    for (const cue of ["throw-in-a-timer", "reject-unheard", ...ownCues]) {
      const thrower = await window.open({ title: "Thrower" });
      assert.deepEqual(await groupsOf(windows, bystander, thrower), [0, 0]);
      const job = await leaveJob(thrower);
      await thrower.sendPrompt(cue).catch(() => {});
      const { why, message } = await thrower.closed;
      assert.deepEqual([why, /a planted bug/.test(message), identityOf(job)], ["failed", true, undefined]);
      await window.attach(thrower.sessionId);
    }
    reply.release();
    assert.equal((await outcome).answer, "Unharmed.");
  });
}

test("a session finishes its turns while others flood", async () => {
  await using world = tempWorld();
  const flood = says(Array(20_000).fill("word ".repeat(20)));
  await using model = await scriptedModel(({ messages }) =>
    /Talk/.test(JSON.stringify(messages)) ? flood : says("Here.")
  );
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  const [quiet, printer, talker] = [await window.open({}), await window.open({}), await window.open({})];
  await printer.sendShell("touch begun; yes");
  await eventually(() => existsSync(world.path("begun")));
  await talker.sendPrompt("Talk");
  assert.equal((await quiet.prompt("Anyone?")).answer, "Here.");
  assert.equal(await shell(quiet, "echo still"), "still");
  assert.deepEqual(await groupsOf(windows, quiet, printer, talker), [0, 0, 0]);
  assert.equal((await window.rowWhere(({ id }) => id === printer.sessionId)).state, "working");
});

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`after ${signal} to a shared process every session returns, and one that was working returns alone`, async () => {
    await using world = tempWorld();
    await using model = await scriptedModel([]);
    await using windows = windowsOf(world, model);
    const window = await windows.open();
    const sessions = [await window.open({ deny: ["WebFetch"] }), await window.open({}), await window.open({})];
    const [saved, unused, working] = sessions;
    const job = await leaveJob(saved);
    await saved.setMode("flow");
    await unused.setMode("implement");
    await working.sendShell("sleep 600");
    await eventually(() => String(window.board?.map(({ state }) => state)) === "idle,idle,working");
    const [pid] = await pidsOf(windows, saved);

    process.kill(pid, signal);
    for (const { closed } of sessions) assert.equal((await closed).why, "lost");
    await eventually(async () => (await pidsOf(windows, ...sessions)).every((each) => each && each !== pid));
    if (signal === "SIGKILL") assert.deepEqual(await groupsOf(windows, ...sessions), [0, 0, 2]);
    const facts = await Promise.all(
      [saved, unused].map(async ({ sessionId }) => (await window.attach(sessionId)).facts()),
    );
    assert.deepEqual(facts.map(({ permission_mode, rules }) => [permission_mode, rules.map(({ rule }) => rule)]), [
      ["flow", ["WebFetch"]],
      ["implement", []],
    ]);
    await eventually(() => !identityOf(job));
    assert.deepEqual(window.warnings, []);
  });
}

test("a session that blocks the process is moved out of it", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  await using windows = windowsOf(world, model);
  const window = await windows.open();
  const bystander = await window.open({});
  const config = world.path("pipe.json");
  execFileSync("mkfifo", [config]);
  const opening = window.open({ config });

  const { why, message } = await bystander.closed;
  assert.deepEqual([why, message], ["lost", "Mercury stopped answering"]);
  assert.equal(await shell(await window.attach(bystander.sessionId), "echo back"), "back");
  writeFileSync(config, "{}");
  assert.deepEqual(await groupsOf(windows, bystander, await opening), [0, 1]);
});
