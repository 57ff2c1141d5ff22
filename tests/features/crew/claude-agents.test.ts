import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const FILES = {
  "../home/.claude/agents/planner.md": "---\ndescription: Plans\npermissionMode: plan\n---\nPlan it.",
  ".claude/agents/NOTES.md": "How we write agents.",
  ".claude/agents/fixer.md": `\uFEFF---
name: fixer
description: Fixes bugs. Examples:
<example>
user: "It is broken"
</example>
<example>
user: "So is this"
</example>
tools: Read, MultiEdit, LS, Bash(git diff:*)
model: opus
permissionMode: bypassPermissions
---
Fix it.`.replaceAll("\n", "\r\n"),
};

test("Claude Code's agents are read in place, a project's once it is trusted", async () => {
  await using world = tempWorld(FILES);
  assert.doesNotMatch((await world.mercury(["roster"])).stdout, /fixer/);
  world.trust();
  const { stdout } = await world.mercury(["roster"], { env: { ANTHROPIC_API_KEY: "made-up" } });
  assert.match(stdout, /user:\n {2}planner · inherit\n\nproject:\n {2}fixer · opus · permissionMode has no effect\n$/);
});

test("one runs on the session's model when its own cannot be had, and gains no permission", async () => {
  await using world = tempWorld(FILES);
  await using model = await scriptedModel([calls("Bash", { command: "touch x" }), says("No.")], { wire: "chat" });
  const { outcome } = await runRows(world, model, ["Go", "--trust", "--agent", "fixer"]);
  assert.deepEqual(model.requests[0].tools.filter((name) => !name.startsWith("Tool")).sort(), [
    "Bash",
    "Edit",
    "Glob",
    "Read",
  ]);
  assert.equal(outcome.status, "blocked");
});
