// The real Claude Code and Codex hold a conversation, each on a network of loopback alone, and Mercury goes on with it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { listOtherSessions } from "../../lib/features/import/conversations/find-conversations.ts";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { CONTENDERS } from "../bench/contenders.ts";
import { PROMPT } from "../bench/job.ts";
import { runIsolated } from "../bench/run-isolated.ts";
import { jobOf, turnOf } from "../bench/workloads.ts";
import { promptsIn, runRows } from "../support/run.ts";
import { jsonLines, tempWorld } from "../support/world.ts";

const COMMAND = "cat port.txt";

function hold(name, world) {
  const contender = CONTENDERS[name];
  for (const [path, content] of Object.entries(contender.files(world))) world.write(join(world.home, path), content);
  world.git("init", "--initial-branch", "main");
  runIsolated(world, jobOf(contender, world, turnOf(contender, [{ ...contender.shell(COMMAND), returns: ["8080"] }])));
}

for (const name of ["claude", "codex", "codex-direct"]) {
  test(`a conversation that ${name} has just held is carried over whole`, async () => {
    await using world = tempWorld({ "port.txt": "8080" });
    hold(name, world);
    const [{ id, prompt }] = listOtherSessions(world.place());
    await using model = await scriptedModel([says("Done.")]);
    const { stderr } = await runRows(world, model, ["Go on", "-r", id]);
    assert.doesNotMatch(stderr, /Passed over/);
    assert.deepEqual([prompt, ...promptsIn(model.requests[0])], [PROMPT, PROMPT, "Go on"]);
    assert.match(model.lastToolResult(), /8080/);
  });
}

test("an imported hook reads what it reads under Claude Code", async () => {
  await using world = tempWorld({ "port.txt": "8080" });
  const log = [{ hooks: [{ type: "command", command: "cat >> \"$CLAUDE_PROJECT_DIR/log\"; echo >> log" }] }];
  const events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"];
  world.write("../home/.claude/settings.json", { hooks: Object.fromEntries(events.map((event) => [event, log])) });
  function seen() {
    const inputs = jsonLines(world.read("log"));
    world.write("log", "");
    return inputs.map((each) => [
      each.hook_event_name,
      each.cwd,
      each.source ?? each.prompt ?? each.tool_name ?? each.stop_hook_active ?? each.reason,
      each.tool_input,
      each.tool_response?.stdout,
    ]);
  }
  hold("claude", world);
  const theirs = seen();
  await world.mercury(["import", "--yes"]);
  await using model = await scriptedModel([calls("Bash", { command: COMMAND }), says("Done.")]);
  await runRows(world, model, [PROMPT]);
  assert.equal(theirs.length, events.length);
  assert.deepEqual(seen(), theirs);
});
