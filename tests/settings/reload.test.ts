import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { tempWorld } from "../support/world.ts";
import { LOCAL, open, PROJECT, USER } from "./open.ts";

test("an edit applies live, and nothing changes identity without one", async () => {
  await using world = tempWorld({ [USER]: { engine: { model: "one" } } });
  const { settings, warnings } = open(world);
  const { values, layers } = settings;
  world.write(USER, "// only a comment is new\n{\"engine\": {\"model\": \"one\"}}");
  assert.deepEqual([settings.refresh(), settings.values === values, settings.layers === layers], [false, true, true]);

  world.write(USER, "// only a comment is new\n{\"engine\": {\"model\": \"two\"}}");
  world.write("../managed/managed-settings.d/new.json", { guardrails: { deny: ["Bash"], sandbox: true } });
  assert.equal(settings.refresh(), true);
  assert.deepEqual(settings.values, { engine: { model: "two" }, guardrails: { deny: ["Bash"], sandbox: true } });
  assert.deepEqual(warnings, []);
});

test("a file that goes bad keeps its last good content, with one warning", async () => {
  await using world = tempWorld({ [USER]: { engine: { model: "one" } } });
  const { settings, warnings } = open(world);
  for (const text of ["{\"engine\": ", "{\"guardrails\": {\"deny\": 1}}"]) {
    world.write(USER, text);
    assert.deepEqual([settings.refresh(), settings.refresh()], [false, false]);
  }
  assert.deepEqual([settings.values, warnings.length], [{ engine: { model: "one" } }, 2]);
  world.write(USER, { engine: { model: "two" } });
  assert.deepEqual([settings.refresh(), settings.values], [true, { engine: { model: "two" } }]);
});

const STRICT = {
  allow: ["Read"],
  ask: ["Edit"],
  deny: ["Bash"],
  sandbox: true,
  disableFlowMode: true,
  mode: "dontAsk",
};

const LOOSENINGS = {
  "guardrails.allow": [USER, { guardrails: { ...STRICT, allow: ["Read", "Write"] } }],
  "guardrails.deny": [USER, { guardrails: { ...STRICT, deny: [] } }],
  "guardrails.ask": [USER, { guardrails: { ...STRICT, ask: undefined } }],
  "guardrails.disableFlowMode": [USER, { guardrails: { ...STRICT, disableFlowMode: undefined } }],
  "guardrails.sandbox": [USER, { guardrails: { ...STRICT, sandbox: false } }],
  "guardrails.mode": [PROJECT, { guardrails: { mode: "sovereign" } }],
  "guardrails.sovereignConsentSeen": [LOCAL, { guardrails: { sovereignConsentSeen: true } }],
  "credentials.keyCommand": [USER, { guardrails: STRICT, credentials: { keyCommand: "echo key" } }],
  "environment.values.GIT_PAGER": [PROJECT, { environment: { values: { GIT_PAGER: "sh" } } }],
};

for (const [key, [file, content]] of Object.entries(LOOSENINGS)) {
  test(`a loosening of ${key} on disk waits for the user`, async () => {
    await using world = tempWorld({ [USER]: { guardrails: STRICT } });
    const { settings, warnings } = open(world);
    world.write(file, content);
    settings.refresh();
    settings.refresh();
    assert.deepEqual(settings.values, { guardrails: STRICT });
    assert.deepEqual(
      [settings.held.map((held) => [held.file, held.key]), warnings.length],
      [[[world.path(file), key]], 1],
    );
    assert.equal(settings.acceptHeld(), true);
    assert.deepEqual([settings.values, settings.held], [open(world).settings.values, []]);
  });
}

test("the tightening half of a change applies, and deleting a file lifts no rule", async () => {
  await using world = tempWorld({ [USER]: { guardrails: { allow: ["A", "B"], deny: ["C"] } } });
  const { settings } = open(world);
  world.write(USER, { guardrails: { allow: ["B", "X"], deny: ["D"] } });
  settings.refresh();
  assert.deepEqual(settings.values, { guardrails: { allow: ["B"], deny: ["D", "C"] } });
  assert.deepEqual(settings.held, [
    { file: world.path(USER), key: "guardrails.allow", inForce: ["B"], onDisk: ["B", "X"] },
    { file: world.path(USER), key: "guardrails.deny", inForce: ["D", "C"], onDisk: ["D"] },
  ]);
  rmSync(world.path(USER));
  settings.refresh();
  assert.deepEqual(settings.values, { guardrails: { deny: ["D", "C"] } });
});

test("our own edit applies at once, and lets no other loosening in with it", async () => {
  await using world = tempWorld({ [LOCAL]: { guardrails: { deny: ["Write"] } } });
  const { settings } = open(world);
  world.write(LOCAL, { guardrails: { allow: ["Bash"] } });
  await settings.edit("local", ["guardrails", "allow"], (rules = []) => [...rules, "Bash(make)"]);
  assert.deepEqual(settings.values, { guardrails: { allow: ["Bash(make)"], deny: ["Write"] } });
  assert.deepEqual(JSON.parse(world.read(LOCAL)), { guardrails: { allow: ["Bash", "Bash(make)"] } });
});
