import * as fc from "fast-check";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, watch } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parseJsonc } from "../../lib/settings/jsonc.ts";
import { calls, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { openHost } from "../support/host.ts";
import { BUN } from "../support/releases.ts";
import { runRows } from "../support/run.ts";
import { onLinux, ROOT, tempWorld } from "../support/world.ts";
import * as check from "./support/checks.ts";
import { job, PROJECT, STEP_COUNT, WORK } from "./support/job.ts";
import { drawn, isLong } from "./support/plan.ts";

const KILLS_IN_A_HOME = 5;
const WRITES = 12;

/** A moment is an event's number, and a delay after it that is as likely to be 0.1 ms as 10 ms. */
const momentAmong = (events) =>
  fc.record({
    event: fc.nat(events),
    delayMs: fc.nat(1000).map((thousandths) => 0.05 * 600 ** (thousandths / 1000)),
  });

/** Timers are too coarse for the short delays. */
async function killAfter(child, delayMs) {
  if (delayMs >= 2) await new Promise((wake) => setTimeout(wake, delayMs));
  else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs);
  child.kill("SIGKILL");
}

/** Kills at each moment, several times in each home, since damage may show only when more is piled on it. */
async function killAt(context, moments, kill) {
  const wanted = moments.length;
  const tally = { kills: 0 };
  const note = (what, happened = true) => (tally[what] = (tally[what] ?? 0) + Number(happened));
  async function inOneHome(batch) {
    await using world = tempWorld(PROJECT);
    await using model = await scriptedModel(job);
    const sessionId = crypto.randomUUID();
    let isSaved = false;
    for (const [round, moment] of batch.entries()) {
      try {
        const flags = [isSaved ? "-r" : "--session-id", sessionId, "--sovereign"];
        const { signal, rows, assertKept } = await kill({ world, model, flags, round, note, ...moment });
        assert.equal(signal, "SIGKILL");
        note("kills");
        await check.assertNoProcessIsLeft(world);
        check.assertFilesAreWhole(world);
        note("inside a file write", check.filesUnder(world.root).some((file) => file.endsWith("mercury-tmp")));
        isSaved = check.assertShownIsSaved(world, sessionId, rows);
        if (isSaved) await check.assertResumes(world, model, sessionId, rows);
        else assert.equal((await runRows(world, model, ["Carry on", "--ephemeral"])).code, 0);
        await assertKept?.();
        check.assertNoStrayFiles(world);
      } catch (cause) {
        throw new Error(`After the kill at ${JSON.stringify({ round, ...moment })}`, { cause });
      }
    }
  }
  const lane = async () => {
    while (moments.length > 0) await inOneHome(moments.splice(0, KILLS_IN_A_HOME));
  };
  await Promise.all([lane(), lane()]);
  assert.equal(tally.kills, wanted);
  context.diagnostic(JSON.stringify(tally));
}

/** Its input stays open, so it is still there to be killed when its work is done. */
function startRun(world, model, flags, prompts) {
  const run = world.start(["run", "--input", "rows", "--format", "rows", ...flags], { env: model.env });
  for (const content of prompts) run.child.stdin.write(`${JSON.stringify({ type: "prompt", content })}\n`);
  return run;
}

/** Kills once the model has had so many more requests. None means during the start, which takes longer. */
async function killRun({ child, exited }, { model, event, delayMs }) {
  if (event > 0) await Promise.race([model.received(model.requests.length + event), exited]);
  await killAfter(child, event > 0 ? delayMs : delayMs + 20);
  const { signal, stdout } = await exited;
  return { signal, rows: check.wholeLines(stdout) };
}

test("a kill during a turn of edits and commands loses nothing", onLinux, async (context) => {
  await killAt(context, await drawn(momentAmong(STEP_COUNT), isLong ? 600 : 10), async (moment) => {
    const { world, model, flags, round, note } = moment;
    const killed = await killRun(startRun(world, model, flags, [`${WORK} R${round}`]), moment);
    const results = killed.rows.filter(({ type }) => type === "tool_result");
    assert.deepEqual(results.filter(({ status }) => status !== "ok" && status !== "aborted"), []);
    note("after a command", results.some(({ output }) => output.startsWith("started")));
    const changed = results.flatMap(({ details }) => (details?.diff ? details.paths : []));
    note("after an edit", changed.length > 0);
    for (const file of changed) assert.match(world.read(file), new RegExp(`^first R${round}\n`));
    return killed;
  });
});

test("a kill during memory writes keeps every fact that was taken", onLinux, async (context) => {
  await killAt(context, await drawn(momentAmong(WRITES), isLong ? 200 : 4), async (moment) => {
    const { world, model, flags, round } = moment;
    const before = check.memoryText(world).split("\n");
    const facts = Array.from({ length: WRITES }, (_, index) => `Carry on with part ${round}.${index} of it`);
    const prompts = facts.map((fact, index) => `${index % 3 ? "remember" : "pin this"}: ${fact}`);
    const killed = await killRun(startRun(world, model, flags, prompts), moment);
    const after = check.memoryText(world);
    const answered = killed.rows.filter(({ type }) => type === "outcome").length;
    assert.deepEqual([...before, ...facts.slice(0, answered)].filter((line) => !after.includes(line)), []);
    assert.deepEqual(after.split("\n").filter((line) => !/^(|# .*|- .* -->)$/.test(line)), []);
    return killed;
  });
});

test("a kill during settings writes keeps every rule that was saved, and the comments", onLinux, async (context) => {
  await killAt(context, await drawn(momentAmong(WRITES - 1), isLong ? 200 : 4), async (moment) => {
    const { world, model, flags, round, event, delayMs } = moment;
    const file = join(world.configHome, "settings.json");
    if (!existsSync(file)) world.write(file, `// Mine\n{ "guardrails": { "deny": ["Bash(first)"] } }\n`);
    const denied = () => parseJsonc(world.read(file), file).guardrails.deny;
    const save = (host, command) =>
      host.ask("session/update_permissions", { updates: [denying(command)] }).then(() => `Bash(${command})`);

    const hello = { attended: true };
    const kept = denied();
    const host = await openHost(world, model, { flags, hello });
    for (let index = 0; index < event; index++) kept.push(await save(host, `task ${round}.${index}`));
    const last = [1, 2, 3].map((index) => save(host, `last ${round}.${index}`).then((rule) => kept.push(rule)));
    const settled = Promise.allSettled(last);
    await killAfter(host.child, delayMs);
    const { signal } = await host.exited;
    await settled;
    async function assertKept() {
      const next = await openHost(world, model, { hello });
      kept.push(await save(next, `next ${round}`));
      await next.close();
      assert.deepEqual(kept.filter((rule) => !denied().includes(rule)), []);
      assert.match(world.read(file), /^\/\/ Mine\n/);
    }
    return { signal, rows: host.rows(), assertKept };
  });
});

const denying = (command) => ({
  type: "addRules",
  behavior: "deny",
  destination: "userSettings",
  rules: [{ toolName: "Bash", ruleContent: command }],
});

/** Kills Mercury as soon as its command has made the file "started". */
async function killOnceStarted(world, command) {
  await using model = await scriptedModel([calls("Bash", { command })]);
  const { child, exited } = startRun(world, model, ["--sovereign"], ["Start it"]);
  const watcher = watch(world.project, () => existsSync(world.path("started")) && child.kill("SIGKILL"));
  await exited;
  watcher.close();
}

test("a command that has only just started does not outlive a kill", onLinux, async () => {
  await using world = tempWorld();
  await killOnceStarted(world, "setsid sleep 600 & touch started; sleep 600");
  await check.assertNoProcessIsLeft(world);
});

test("a job that a command starts while it is being ended does not outlive a kill", onLinux, async () => {
  await using world = tempWorld();
  await killOnceStarted(
    world,
    "exec &>/dev/null; trap 'set -m; sleep 600 & >late; exit' TERM; >started; sleep 600 & wait",
  );
  await check.assertNoProcessIsLeft(world);
  assert.ok(existsSync(world.path("late")));
});

test("a job is found by its mark when its command ended before we learnt its number", onLinux, async () => {
  await using world = tempWorld();
  const mark = crypto.randomUUID();
  const script = `import { execSync } from "node:child_process";
    import { startWatchdog, tellWatchdog } from ${JSON.stringify(join(ROOT, "lib/workspace/watchdog.ts"))};
    await startWatchdog();
    tellWatchdog([], ["${mark}"]);
    execSync("MERCURY_PROCESS_MARK=${mark} setsid -w sh -c 'sleep 600 &'", { stdio: "ignore" });`;
  execFileSync(BUN, ["-e", script], { cwd: world.project, env: world.env });
  await check.assertNoProcessIsLeft(world);
});
