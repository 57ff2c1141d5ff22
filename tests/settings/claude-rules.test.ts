import assert from "node:assert/strict";
import { test } from "node:test";
import { ourRule } from "../../lib/settings/claude-rules.ts";
import { tempWorld } from "../support/world.ts";
import { open } from "./open.ts";

test("Claude Code's rules take our spelling", () => {
  const pairs = {
    "Bash(git push:*)": "Bash(git push:*)",
    "Bash(python -c \"f\\(1\\)\")": "Bash(python -c \"f(1)\")",
    "bash(rm *)": "Bash(rm *)",
    "MultiEdit(src/**)": "Edit(src/**)",
    "Read(*)": "Read",
    "Task(Explore)": "Crewmate(mercury-scout)",
    "SlashCommand(/deploy:*)": "Skill(deploy*)",
    "WebFetch(https://example.com/*)": "WebFetch(domain:example.com)",
    "mcp__plugin_kit_db__drop": "mcp__ext_kit_db__drop",
  };
  assert.deepEqual(Object.keys(pairs).map(ourRule), Object.values(pairs));
});

test("its deny and ask rules hold in place, trusted or not, and its allow rules do not", async () => {
  await using world = tempWorld({
    "../home/.claude/settings.json": { permissions: { deny: ["Read(~/.aws/**)"], allow: ["Bash(sudo *)"] } },
    ".claude/settings.json": "\uFEFF{\r\n// Shared\r\n\"permissions\": {\"deny\": [\"Edit(/dist/**)\",]}}",
    ".claude/settings.local.json": { permissions: { ask: ["Bash(npm install:*)"] } },
  });
  const decision = async (call, ...flags) =>
    JSON.parse((await world.mercury(["permissions", "check", call, "--mode", "flow", "--json", ...flags])).stdout)
      .decision;
  const calls = [
    "Bash(cat ~/.aws/credentials)",
    "Write(dist/a.js)",
    "Bash(npm install x)",
    "Bash(sudo ls)",
    "Write(a.js)",
  ];
  assert.deepEqual(await Promise.all(calls.map((call) => decision(call))), ["deny", "deny", "ask", "ask", "allow"]);
  assert.equal(await decision("Write(dist/a.js)", "--config-layers", "user"), "allow");
});

test("a fault in its file stops no launch, and costs only what cannot be made out", async () => {
  await using world = tempWorld({
    ".claude/settings.json": `{"permissions": {"deny": ["Read(a)" "Read(b)", "rm -rf /", "Agent(model:opus)"]}`,
  });
  const { settings, warnings } = open(world, { trust: false });
  assert.deepEqual(settings.values, { guardrails: { deny: ["Read(a)", "Read(b)"] } });
  assert.deepEqual(warnings.map((text) => /comma expected|not written as Tool|one field/.exec(text)?.[0]), [
    "comma expected",
    "not written as Tool",
    "one field",
  ]);
  world.write(".claude/settings.json", { permissions: { deny: ["Read(c)"] } });
  settings.refresh();
  assert.deepEqual(settings.values.guardrails.deny.sort(), ["Read(a)", "Read(b)", "Read(c)"]);
});
