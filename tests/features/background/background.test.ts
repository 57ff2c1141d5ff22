import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { ServiceFolder } from "../../../lib/features/background/service-folder.ts";
import { logPage } from "../../../lib/features/background/service-report.ts";
import { calls, says, scriptedModel, stalls } from "../../../lib/testing/scripted-model.ts";
import { CleanStream } from "../../../lib/tools/shell/clean-stream.ts";
import { projectStore } from "../../../lib/workspace/project.ts";
import { runRows, startRows } from "../../support/run.ts";
import { insisting } from "../../support/script.ts";
import { eventually, isRunning } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";
import { freePort } from "./free-port.ts";

const SECRET = "made-up-secret-123";
const FLOW = ["Go", "--mode", "flow"];
const service = (op, more) => calls("Service", { op, name: "web", ...more });
const shell = (script, more) => service("start", { command: "sh", args: ["-c", script], ...more });
const anyPid = (text) => text.replace(/pid \d+/g, "pid N");

async function turn(world, steps, words = FLOW) {
  await using model = await scriptedModel(insisting([...steps, says("Done.")]));
  const run = await runRows(world, model, words, { env: { MY_TOKEN: SECRET } });
  assert.equal(run.stderr, "");
  const tasks = run.ofType("task").filter(({ state }) => state !== "progress");
  return {
    ...run,
    results: model.toolResults().map(anyPid),
    tasks: tasks.map(({ task_type, state, status }) => `${task_type} ${status ?? state}`),
    heard: model.requests.at(-1).messages.filter(({ role }) => role === "user").map(({ text }) => text).join("\n"),
  };
}

/** A call that ends once the session's journal holds a text. */
const untilJournal = (world, text) =>
  calls("Bash", { command: `until grep -qs '${text}' ${projectStore(world.place())}/*.jsonl; do sleep 0.02; done` });
const ENDED = "\"state\":\"ende[d]\"";

test("a background shell reports its end, and its file is masked", async () => {
  await using world = tempWorld();
  const command = "echo \"$MY_TOKEN $PAGER\" >&2; exit 3";
  const run = await turn(world, [calls("Bash", { command, run_in_background: true }), untilJournal(world, ENDED)]);
  assert.deepEqual(run.tasks, ["shell started", "shell failed"]);
  assert.equal(readFileSync(run.ofType("task")[0].output_file, "utf8"), "[masked:MY_TOKEN] cat\n");
  assert.match(run.heard, /Exit code 3\. .* It ends:\n\[masked:MY_TOKEN\] cat/);
});

test("shells, watches and session services end with the run, and TaskStop ends one sooner", async () => {
  await using world = tempWorld();
  const lasting = (name) => `echo $$ > ${name}; exec sleep 600`;
  const run = await turn(world, [
    calls("Bash", { command: lasting("a"), run_in_background: true }),
    calls("Monitor", { command: lasting("b"), description: "quiet", persistent: true }),
    shell(lasting("c"), { readiness: ["a", "b", "c"].map((path) => ({ kind: "file", path, contentRegex: "\\d" })) }),
    calls("TaskStop", { task_id: "quiet" }),
    calls("TaskStop", { task_id: "nothing" }),
  ]);
  assert.equal(run.results[2], "web is running (pid N) and ready. It ends with this session.");
  assert.match(run.results[4], /^Cannot stop "nothing": there is no such task. Running now: shell-.*, service-/);
  assert.deepEqual(run.tasks.slice(0, 4), ["shell started", "monitor started", "service started", "monitor stopped"]);
  assert.deepEqual(["a", "b", "c"].filter((name) => isRunning(world.read(name))), []);
  assert.equal(run.outcome.status, "completed");
  assert.equal(run.rows.at(-1).type, "outcome");
});

test("a watch reports stdout alone, and a flood ends it", async () => {
  await using world = tempWorld();
  const watch = (command) => [calls("Monitor", { command, description: "w" }), untilJournal(world, ENDED)];
  const quiet = await turn(world, watch("printf 'one\\ntwo\\n'; echo err$? >&2; sleep 0.5"));
  assert.match(quiet.heard, /one\ntwo/);
  assert.doesNotMatch(quiet.heard, /err0/);

  await using noisy = tempWorld();
  const flood = await turn(noisy, [calls("Monitor", { command: "yes", description: "w" }), untilJournal(noisy, ENDED)]);
  assert.deepEqual(flood.tasks, ["monitor started", "monitor stopped"]);
  assert.match(flood.heard, /prints too much[^]*\[and \d+ more lines\]/);
  assert.ok(flood.heard.length < 10_000);
});

test("a project service outlives a killed session, and a later one manages it from another folder", async () => {
  const port = await freePort();
  await using world = tempWorld({
    "sub/server.cjs": `require("http").createServer((_, r) => r.end("fine")).listen(${port}, "127.0.0.1");
      process.stdin.on("data", (d) => console.log("got " + String(d).trim(), process.env.MY_TOKEN));
      console.log("up");`,
  });
  world.git("init", "-q");
  const url = `http://127.0.0.1:${port}/`;
  const readiness = [
    { kind: "tcp", port, host: "" },
    { kind: "http", url, bodyRegex: "fine" },
    { kind: "log", regex: "^up$" },
  ];
  const start = service("start", {
    command: "node",
    args: ["server.cjs"],
    cwd: "sub",
    lifecycle: "project",
    readiness,
  });
  await using model = await scriptedModel([start, stalls()]);
  const first = startRows(world, model, FLOW, { env: { MY_TOKEN: SECRET } });
  await first.shown("and ready. It is a project service: it outlives this session");
  await eventually(() => model.requests.length === 2);
  first.child.kill("SIGKILL");
  await first.exited;
  assert.equal(await (await fetch(url)).text(), "fine");

  const folder = join(projectStore(world.place()), "services", "web");
  const { keeper } = new ServiceFolder(folder).state();
  const { results } = await turn(world, [
    calls("Service", { op: "list" }),
    start,
    service("input", { text: "hello" }),
    calls("Bash", { command: `until grep -q got ${folder}/log-0; do sleep 0.02; done` }),
    service("logs", { cursor: 3 }),
    service("restart"),
    service("stop"),
    service("logs", { filterRegex: "^up" }),
  ]);
  assert.equal(results[0], "web [project] running (pid N): node server.cjs");
  assert.match(results[1], /^Cannot start "web": it exists/);
  assert.equal(results[4], "got hello [masked:MY_TOKEN]\n[web is running (pid N). Next cursor: 31]");
  assert.match(results[5], /and ready/);
  assert.deepEqual(results.slice(6), ["web is stopped.", "up\nup\n[web is stopped. Next cursor: 34]"]);
  await assert.rejects(fetch(url));
  await eventually(() => !isRunning(keeper.pid));
  assert.ok(readdirSync(folder).every((name) => !readFileSync(join(folder, name), "utf8").includes(SECRET)));
});

test("a service restarts on failure, and says why it is not ready or did not start", async () => {
  await using world = tempWorld();
  const never = { kind: "log", regex: "never" };
  const { results } = await turn(world, [
    shell("[ -e once ] || { touch once; exit 4; }; printf 'ready> '; sleep 600", {
      restart: "on-failure",
      readinessMode: "any",
      readiness: [never, { kind: "log", regex: "ready> " }],
    }),
    shell("sleep 600", { name: "slow", timeoutMs: 50, readiness: [never, { kind: "stable", ms: 0 }] }),
    shell("echo bad port; exit 2", { name: "broken", readiness: [never] }),
    service("start", { name: "absent", command: "no-such-program" }),
    service("describe", { name: "other" }),
    shell("exit 1", { name: "odd", readiness: [{ kind: "tcp", port: 80, host: "localhost#" }] }),
  ]);
  assert.match(results.pop(), /host.*Give a bare name or address/);
  assert.match(results.splice(3, 1)[0], /^absent is failed[^]*no-such-program"?: no such (program|file)/i);
  assert.deepEqual(results, [
    "web is running (pid N, restarts: 1) and ready. It ends with this session.",
    `slow was not ready after 50 ms. Unmet: [${
      JSON.stringify(never)
    }]. So it was stopped: mend it or its checks, or raise timeout.`,
    "broken is failed (Exit code 2).\nbad port",
    "There is no service named \"other\". Those that exist: absent, broken, slow, web.",
  ]);
});

test("input to a shell service is judged as a script", async () => {
  await using world = tempWorld();
  const run = await turn(world, [
    service("start", { command: "bash" }),
    service("input", { text: "git commit --amend" }),
    service("input", { text: "echo fine" }),
  ]);
  assert.deepEqual(run.ofType("tool_result").map(({ status }) => status), ["ok", "refused", "ok"]);
});

test(
  "a service runs in the sandbox",
  { skip: process.platform !== "linux" || !existsSync("/usr/bin/bwrap") },
  async () => {
    await using world = tempWorld({ "write.sh": "echo x > \"$(printenv HOME)/.mercury/settings.local\"" });
    world.settings({ guardrails: { sandbox: true } });
    const start = {
      command: "sh",
      args: ["write.sh"],
      lifecycle: "project",
      readiness: [{ kind: "log", regex: "never" }],
    };
    const { results } = await turn(world, [service("start", start)]);
    assert.match(results[0], /Read-only file system[^]*The sandbox/);
  },
);

test("a log stays bounded, and a cursor into what was dropped says so", async () => {
  await using world = tempWorld();
  const folder = new ServiceFolder(world.path("service"));
  folder.prepare();
  for (let line = 0; line < 100; line++) folder.log(`${line} ${"x".repeat(100_000)}\n`);
  const sizes = readdirSync(folder.path).map((name) => statSync(join(folder.path, name)).size);
  assert.ok(sizes.length === 2 && sizes.every((size) => size < 2_300_000));
  assert.match(logPage(folder, { cursor: 0, limitLines: 1 }).text, /^\[\d+ bytes are no longer kept\]\n63 x+$/);
  assert.equal(logPage(folder, { limitLines: 1 }).cursor, folder.logEnd);
});

test("a secret is masked wherever a chunk ends, and a prompt is not held back", () => {
  for (let cut = 1; cut < SECRET.length; cut++) {
    let text = "";
    const stream = new CleanStream(new Map([["KEY", SECRET]]), (piece) => (text += piece));
    for (const piece of [`a ${SECRET.slice(0, cut)}`, `${SECRET.slice(cut)} > `]) {
      stream.push(new TextEncoder().encode(piece));
    }
    assert.equal(text, "a [masked:KEY] > ");
  }
});
