import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { endStale } from "../../../lib/programs/health/end-stale.ts";
import { classify, listProcesses } from "../../../lib/programs/health/processes.ts";
import { scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { calls, says, stalls } from "../../../lib/testing/steps.ts";
import { identityOf, standingIn, standingOf } from "../../../lib/workspace/identity.ts";
import { registrations } from "../../../lib/workspace/registry.ts";
import { runRows, startRows } from "../../support/run.ts";
import { COMMAND, eventually, windowsOf } from "../../support/windows.ts";
import { tempWorld } from "../../support/world.ts";
import { health, rowOf } from "./checking.ts";

const silence = (file) => utimesSync(file, new Date(), new Date(Date.now() - 300_000));
const kindsIn = (world) => listProcesses(world.place()).entries.map(({ kind }) => kind).sort();

/** A process of our own under a registration that has long been silent. */
async function silentChild(world, { script = "", start } = {}) {
  const child = spawn("/bin/sh", ["-c", `${script}\necho ready; exec cat`]);
  await once(child.stdout, "data");
  const identity = identityOf(child.pid);
  const file = join(world.configHome, "processes", `${child.pid}-${start ?? identity.start}.json`);
  world.write(file, { kind: "runner" });
  silence(file);
  const closed = once(child, "close");
  return { pid: child.pid, identity, file, child, [Symbol.asyncDispose]: () => (child.kill("SIGKILL"), closed) };
}

/** Suspends a registered process, and makes its heartbeat old. */
async function freeze(registration) {
  process.kill(registration.pid, "SIGSTOP");
  await eventually(() => standingOf(registration) === "suspended");
  silence(registration.file);
}

test("each class has its grounds", () => {
  const classOf = (facts) =>
    classify({ kind: "runner", silentMs: 300_000, standing: "running", maySignal: true, ...facts })?.classification;
  const cases = [
    [{}, "stale"],
    [{ silentMs: 59_000 }, "running"],
    [{ standing: "gone" }, undefined],
    [{ standing: "replaced", silentMs: 0 }, "not-ours"],
    [{ standing: "unreadable" }, "cannot-end"],
    [{ maySignal: false }, "cannot-end"],
    [{ standing: "suspended", kind: "screen", isPaused: true }, "running"],
    [{ standing: "suspended", isPaused: false }, "stale"],
    [{ standing: "suspended", kind: "daemon", isPaused: true }, "stale"],
  ];
  assert.deepEqual(cases.map(([facts]) => [facts, classOf(facts)]), cases);
});

test("on macOS and Windows, only a start that can be read proves an identity", () => {
  const start = String(Date.UTC(2026, 2, 3, 10, 0, 0));
  const answers = {
    "Ss   Tue Mar  3 09:59:58 2026\n": "running",
    "T+   Tue Mar  3 09:59:58 2026\n": "suspended",
    "S+   Tue Mar  3 10:00:05 2026\n": "replaced",
    "Z+   Tue Mar  3 09:00:00 2026\n": "gone",
    "R 2026-03-03 09:59:58\r\n": "running",
    "R \r\n": "unreadable",
    "Error at line 1": "unreadable",
    "": "unreadable",
  };
  assert.deepEqual(Object.keys(answers).map((answer) => standingIn(answer, start)), Object.values(answers));
  assert.equal(standingIn("R 2026-03-03 09:59:58", ""), "unreadable");
});

test("servers are listed while they run, and leave nothing behind", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  const started = [["runner"], ["acp"], ["mcp", "serve"]].map((words) => world.start(words, { env: model.env }));
  await eventually(() => kindsIn(world).join() === "acp,mcp-server,runner");
  const { code, complete, counts, summary, entries, endings } = await health(world, ["processes"]);
  assert.deepEqual([code, complete, summary, endings], [0, true, "3 running", []]);
  assert.deepEqual(counts, { running: 3, stale: 0, "cannot-end": 0, "not-ours": 0 });
  assert.deepEqual(entries.map(({ pid }) => pid).sort(), started.map(({ child }) => child.pid).sort());
  await Promise.all(started.map(({ child, exited }) => (child.stdin.end(), exited)));
  assert.equal(existsSync(join(world.configHome, "processes")), false);

  world.write(join(world.configHome, "processes"), "");
  const broken = await health(world, ["processes", "--end-stale"]);
  assert.deepEqual([broken.code, broken.complete], [1, false]);
});

// Each of these waits out a heartbeat or more, so they run side by side.
const SLOW = {
  async "a long run and a project service are listed, and an ephemeral run is not"() {
    await using world = tempWorld();
    const service = { op: "start", name: "idle", command: "cat", lifecycle: "project" };
    await using first = await scriptedModel([stalls()]);
    await using model = await scriptedModel([
      calls("Service", service),
      stalls(),
      calls("Service", { op: "stop", name: "idle" }),
      says("Stopped"),
    ]);
    startRows(world, first, ["Wait", "--ephemeral"]);
    await eventually(() => first.requests.length === 1);
    startRows(world, model, ["Serve", "--mode", "flow"]);
    await eventually(() => model.requests.length === 2 && kindsIn(world).includes("run"));
    assert.deepEqual(kindsIn(world), ["run", "service"]);
    await runRows(world, model, ["Stop it", "--mode", "flow"]);
  },

  async "--end-stale escalates, and signals nothing whose identity is other or unknown"() {
    await using world = tempWorld();
    await using gentle = await silentChild(world);
    await using stubborn = await silentChild(world, { script: "trap '' TERM" });
    await using stranger = await silentChild(world, { start: "1" });
    await using unread = await silentChild(world, { start: "" });
    const { code, entries, endings } = await health(world, ["processes", "--end-stale"]);
    const of = (rows, { pid }) => rows.find((row) => row.pid === pid);
    const all = [gentle, stubborn, stranger, unread];
    assert.deepEqual(all.map((each) => [of(entries, each).classification, of(endings, each)?.steps]), [
      ["stale", ["SIGTERM"]],
      ["stale", ["SIGTERM", "SIGKILL"]],
      ["not-ours", undefined],
      ["cannot-end", undefined],
    ]);
    assert.deepEqual(
      [code, ...all.map(({ identity }) => standingOf(identity))],
      [0, "gone", "gone", "running", "running"],
    );
    assert.deepEqual(registrations(world.place()).map(({ pid }) => pid), [unread.pid]);
    assert.equal((await rowOf(world, "processes")).status, "warn");
  },

  async "a runner in a new home is listed, and is ended once it is stopped with no terminal"() {
    await using world = tempWorld();
    await using model = await scriptedModel([]);
    const [program, ...words] = COMMAND;
    const options = { cwd: world.project, env: { ...world.env, ...model.env }, detached: true };
    const runner = spawn(program, [...words, "runner"], options);
    const closed = once(runner, "close");
    try {
      await eventually(() => kindsIn(world).join() === "runner");
      await freeze(registrations(world.place())[0]);
      const { endings } = await health(world, ["processes", "--end-stale"]);
      assert.deepEqual(endings.map(({ pid, outcome }) => [pid, outcome]), [[runner.pid, "ended"]]);
    } finally {
      runner.kill("SIGKILL");
      await closed;
    }
  },

  async "a process that beats again after the listing is spared, as after a computer's sleep"() {
    await using world = tempWorld();
    await using sleeper = await silentChild(world);
    const { entries } = listProcesses(world.place());
    utimesSync(sleeper.file, new Date(), new Date());
    assert.deepEqual((await endStale(world.place(), entries)).map(({ outcome }) => outcome), ["spared"]);
    assert.equal(standingOf(sleeper.identity), "running");
  },

  async "the daemon is asked first to end a hung session, and --fix does so only with --yes"() {
    await using world = tempWorld();
    await using model = await scriptedModel([]);
    await using windows = windowsOf(world, model);
    await (await windows.open()).open({});
    await eventually(() => kindsIn(world).join() === "daemon,session");
    const session = registrations(world.place()).find(({ kind }) => kind === "session");
    await freeze(session);
    const refused = await health(world, ["--fix", "--only", "processes"]);
    assert.deepEqual([refused.fixes, refused.after.verdict, standingOf(session)], [[], "caution", "suspended"]);
    const { endings: [{ outcome, steps }] } = await health(world, ["processes", "--end-stale"]);
    assert.deepEqual([outcome, steps[0], kindsIn(world)], ["ended", "daemon", ["daemon"]]);
  },

  async "the daemon's row turns with another build and with a hang, which --fix --yes ends"() {
    await using world = tempWorld();
    assert.equal((await rowOf(world, "daemon")).status, "off");
    const { printed } = world.start(["daemon", "run"], { build: "executable" });
    await eventually(() => printed.stdout && kindsIn(world).length === 1);
    const statusIn = async (build) =>
      (await health(world, ["--only", "daemon"], { build })).sections[0].checks[0].status;
    assert.equal(await statusIn("executable"), "ok");
    assert.equal(await statusIn("deno"), "stale");

    await freeze(registrations(world.place())[0]);
    const [status, { fixes }] = await Promise.all([
      statusIn("executable"),
      health(world, ["--fix", "--yes", "--only", "processes"]),
    ]);
    assert.deepEqual([status, fixes[0].verified], ["warn", true]);
    assert.equal(readdirSync(world.configHome).includes("processes"), false);
  },
};

let running;
for (const name of Object.keys(SLOW)) {
  test(name, async () => {
    running ??= new Map(Object.entries(SLOW).map(([each, run]) => [each, Promise.allSettled([run()])]));
    const [{ status, reason }] = await running.get(name);
    if (status === "rejected") throw reason;
  });
}
