// Permissions as a whole `mercury run` shows them.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { runRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";
import { withBubblewrap } from "./policies.ts";

const writing = (file_path) => calls("Write", { file_path, content: "made" });
const running = (command, more) => calls("Bash", { command, ...more });

/** Runs a turn of these steps. `statuses` are those of its tool results, and `results` what the model read. */
async function turn(world, flags, steps, options) {
  await using model = await scriptedModel([...steps, says("Done.")]);
  const run = await runRows(world, model, ["Go", ...flags], options);
  const statuses = run.ofType("tool_result").map(({ status }) => status);
  return { ...run, statuses, results: model.toolResults(), session: run.ofType("session")[0] };
}

test("each mode runs or refuses an edit, a command and an outside write", async () => {
  const table = {
    default: ["refused", "refused", "refused"],
    implement: ["ok", "refused", "refused"],
    flow: ["ok", "ok", "refused"],
    sovereign: ["ok", "ok", "ok"],
    dontAsk: ["refused", "refused", "refused"],
  };
  for (const [mode, expected] of Object.entries(table)) {
    await using world = tempWorld({ "make.sh": "touch b" });
    const { statuses, session, outcome } = await turn(
      world,
      ["--mode", mode],
      [writing("a"), running("sh make.sh"), writing("~/c")],
    );
    const made = ["a", "b", join(world.home, "c")].map((file) => (existsSync(world.path(file)) ? "ok" : "refused"));
    assert.deepEqual([session.mode, statuses, made], [mode, expected, expected]);
    assert.equal(outcome.denials.length, expected.filter((status) => status === "refused").length);
  }
});

test("an ask with nobody to answer blocks the run, unless later work succeeds", async () => {
  await using world = tempWorld();
  const blocked = await turn(world, ["--mode", "flow"], [running("git push")]);
  const [{ call_id }] = blocked.ofType("tool_call");
  assert.deepEqual([blocked.code, blocked.outcome.status], [1, "blocked"]);
  assert.deepEqual(blocked.outcome.denials, [{ tool: "Bash", call_id, input: { command: "git push" } }]);
  assert.match(blocked.results[0], /git that publishes or rewrites history/);

  const recovered = await turn(world, ["--mode", "flow"], [running("git push"), writing("a")]);
  assert.deepEqual([recovered.code, recovered.outcome.status, recovered.outcome.denials.length], [0, "completed", 1]);
});

test("flags add rules and folders, and a bare deny withholds its tool", async () => {
  await using world = tempWorld({ "../home/extra/a": "outside" });
  const flags = [
    "--allowed-tools",
    "Edit(src/**), Bash(node *)",
    "--block-tools",
    "Grep",
    "Edit(src/lock)",
    "--add-dir",
    "../home/extra",
  ];
  const { statuses, session } = await turn(world, flags, [
    writing("src/a"),
    running("node -p 1"),
    calls("Read", { file_path: "~/extra/a" }),
    writing("src/lock"),
    calls("Grep", { pattern: "a" }),
  ]);
  assert.deepEqual(statuses, ["ok", "ok", "ok", "refused", "refused"]);
  assert.deepEqual(session.tools_withheld, [{ tool: "Grep", rule: "Grep", source: "--block-tools" }]);
  assert.equal(session.tools.includes("Grep"), false);
});

test("a denied file reaches the model by no tool, even in Sovereign", async () => {
  await using world = tempWorld({ "keys/hidden.pem": "needle private", "notes.txt": "needle public" });
  const { statuses, results } = await turn(
    world,
    ["--sovereign", "--block-tools", "Read(*.pem)"],
    [
      calls("Grep", { pattern: "needle", output_mode: "content" }),
      calls("Glob", { pattern: "**/*" }),
      calls("Read", { file_path: "keys/hidden.pem" }),
      running("cat keys/*"),
      running("grep -r needle ."),
    ],
  );
  assert.deepEqual(statuses, ["ok", "ok", "refused", "refused", "refused"]);
  assert.match(results[0], /needle public/);
  assert.equal(results[1].trim(), "notes.txt");
  assert.doesNotMatch(results.join(), /needle private/);
});

test("a HOME that one call exports is gone by the next, which is judged on the real one", async () => {
  await using world = tempWorld({ "../home/notes.txt": "kept" });
  const steps = [
    running("export HOME=\"$TMPDIR\""),
    running("echo \"$HOME\""),
    running("echo lost > \"$HOME/notes.txt\""),
  ];
  const { statuses, results } = await turn(world, ["--mode", "flow"], steps);
  assert.deepEqual([statuses, results[1].trim()], [["ok", "ok", "refused"], world.home]);
  assert.equal(world.read("../home/notes.txt"), "kept");
});

test("a deny saved in mid-run holds at once, and an allow waits for the next launch", async () => {
  await using world = tempWorld({ "a": "text" });
  const reading = calls("Read", { file_path: "a" });
  const afterEdit = () => (world.settings({ guardrails: { deny: ["Read(a)"], allow: ["Edit(b)"] } }), reading);
  assert.deepEqual((await turn(world, [], [reading, afterEdit, writing("b")])).statuses, ["ok", "refused", "refused"]);
  assert.deepEqual((await turn(world, [], [writing("b")])).statuses, ["ok"]);
});

test("a resumed session keeps its own mode", async () => {
  await using world = tempWorld();
  await turn(world, ["--mode", "implement"], []);
  const { session, statuses } = await turn(world, ["--continue"], [writing("a")]);
  assert.deepEqual([session.mode, statuses], ["implement", ["ok"]]);
});

test(
  "the sandbox stops a write that no parser sees, and leaving it is Flow's outside ask",
  withBubblewrap,
  async () => {
    await using world = tempWorld();
    const script = (folder) => `node -e 'fs.writeFileSync(${folder} + "/a", "made")'`;
    const outside = script("process.env[\"HO\" + \"ME\"]");
    const steps = [running(script("\".\"")), running(outside), running(outside, { unconfined: true })];
    const { statuses, results } = await turn(world, ["--mode", "flow", "--sandbox"], steps);
    assert.deepEqual(statuses, ["ok", "error", "refused"]);
    assert.match(results[1], /The sandbox seems to have stopped this command/);
    assert.deepEqual([world.read("a"), existsSync(join(world.home, "a"))], ["made", false]);
  },
);

test("a disabled mode or a missing sandbox stops the launch before any request", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  const table = [
    [["--sovereign", "--config", "{\"guardrails\":{\"disableSovereignMode\":true}}"], /disableSovereignMode/],
    [["--config", "{\"guardrails\":{\"sandbox\":true}}"], /Cannot start the sandbox/],
  ];
  for (const [flags, complaint] of table) {
    const { code, stderr } = await world.mercury(["run", "Go", ...flags], { env: { ...model.env, PATH: world.home } });
    assert.equal(code, 2);
    assert.match(stderr, complaint);
  }
});
