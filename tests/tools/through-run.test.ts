// The tools inside the whole program.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { calls, cut, replies, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { eventually, isRunning } from "../support/workbench.ts";
import { BUILDS, tempWorld } from "../support/world.ts";

const RUN = ["run", "--sovereign", "--format", "rows", "Go"];

async function resultsOf(world, steps, { env, build } = {}) {
  await using model = await scriptedModel([...steps, says("Done")]);
  const { code, stderr } = await world.mercury(RUN, { env: { ...model.env, ...env }, build });
  assert.equal(code, 0, stderr);
  return model.toolResults();
}

for (const build of Object.keys(BUILDS)) {
  test(`the ${build} build searches, and its background jobs end with the run`, async () => {
    await using world = tempWorld({ "src/a.txt": "needle\n" });
    const searches = [calls("Glob", { pattern: "*.txt" }), calls("Grep", { pattern: "need", output_mode: "content" })];
    const job = calls("Bash", { command: "sleep 600 & echo $!" });
    const [found, matched, pid] = await resultsOf(world, [replies(...searches, job)], { build });
    assert.deepEqual([found, matched], ["src/a.txt", "src/a.txt:1:needle"]);
    assert.match(pid, /^\d+$/);
    await eventually(() => !isRunning(pid));
  });
}

test("the calls of one reply take effect in order", async () => {
  await using world = tempWorld({ "sub/f": "a" });
  const edits = ["ab", "bc", "cd"].map(([old_string, new_string]) =>
    calls("Edit", { file_path: "sub/f", old_string, new_string })
  );
  const commands = ["cd sub", "cat f"].map((command) => calls("Bash", { command }));
  assert.equal((await resultsOf(world, [replies(...edits, ...commands)])).at(-1), "d");
});

test("a command sees no provider key, and other secrets are masked", async () => {
  await using world = tempWorld();
  const command = "echo \"${ANTHROPIC_API_KEY:-unset} $DEPLOY_TOKEN\"";
  const results = await resultsOf(world, [calls("Bash", { command })], { env: { DEPLOY_TOKEN: "made-up-12345" } });
  assert.deepEqual(results, ["unset [masked:DEPLOY_TOKEN]"]);
});

test("a gigabyte of output takes little memory", { skip: !existsSync("/proc") }, async () => {
  await using world = tempWorld();
  let peakKib;
  await using model = await scriptedModel([
    calls("Bash", { command: "yes \"$(seq -f 'line %090g' 2)\" | head -c 1000000000" }),
    () => {
      peakKib = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${mercury.child.pid}/status`, "utf8"))[1]);
      return says("Done");
    },
  ]);
  const mercury = world.start(RUN, { env: model.env });
  mercury.child.stdin.end();
  assert.equal((await mercury.exited).code, 0);
  assert.match(
    model.lastToolResult(),
    /\[9999\d{5} characters left out, in \d+ lines\. Search or read the first 64 MiB in /,
  );
  assert.ok(model.lastToolResult().length < 31_000);
  assert.ok(peakKib < 300_000, `${peakKib} KiB`);
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`no command outlives a run that gets ${signal}`, async () => {
    await using world = tempWorld();
    await using model = await scriptedModel([calls("Bash", { command: "sh -c 'echo $$ >&2; exec sleep 600' | cat" })]);
    const { child, printed, exited } = world.start(RUN, { env: model.env });
    child.stdin.end();
    const [, pid] = await eventually(() => /"line":"(\d+)"/.exec(printed.stdout));
    assert.equal(isRunning(pid), true);
    child.kill(signal);
    await exited;
    await eventually(() => !isRunning(pid));
  });
}

test("a Read in a reply that was dropped does not let a Write replace the file (D2)", async () => {
  await using world = tempWorld({ "a.txt": "mine" });
  const dropped = cut(replies(calls("Read", { file_path: "a.txt" }), says("And"), says("then"), { pauseMs: 30 }));
  await using model = await scriptedModel([
    dropped,
    calls("Write", { file_path: "a.txt", content: "x" }),
    says("Oh"),
    says("It failed"),
  ]);

  await world.mercury(RUN, { env: model.env });

  assert.match(model.lastToolResult(), /it has not been read/);
  assert.equal(world.read("a.txt"), "mine");
});

test("instructions and settings in UTF-16 are read, and no tool rewrites such a file", async () => {
  const saved = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  await using world = tempWorld({ "AGENTS.md": saved("Say héllo\r\n") });
  world.settings(saved(JSON.stringify({ guardrails: { deny: ["Grep"] } })));
  const edit = calls("Edit", { file_path: "AGENTS.md", old_string: "S", new_string: "語" });
  await using model = await scriptedModel([edit, says("Oh"), says("It failed")]);
  world.trust();

  await world.mercury(RUN, { env: model.env });

  assert.match(model.requests[0].text, /Say héllo/);
  assert.equal(model.requests[0].tools.includes("Grep"), false);
  assert.match(model.lastToolResult(), /it is UTF-16/);
  assert.deepEqual(readFileSync(world.path("AGENTS.md")), saved("Say héllo\r\n"));
});
