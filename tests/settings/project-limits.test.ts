import assert from "node:assert/strict";
import { test } from "node:test";
import { listHooks } from "../../lib/features/hooks/list-hooks.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import { bootWorld } from "../support/booting.ts";
import { tempWorld } from "../support/world.ts";

const switches = (on) => ({ sandbox: on, disableSovereignMode: on, disableFlowMode: on });
const hooks = (run) => ({ "tool.before": [{ run }] });

test("a trusted project turns off none of the user's safety switches or hooks", async () => {
  for (const name of ["settings.json", "settings.local.json"]) {
    const events = { disabled: true, hooks: hooks("project") };
    await using world = tempWorld({ [`.mercury/${name}`]: { guardrails: switches(false), events } });
    world.settings({ guardrails: switches(true), events: { hooks: hooks("user") } });
    world.trust();
    const settings = openSettings(world.place(), { warn() {} });
    assert.deepEqual(settings.values.guardrails, switches(true));
    assert.deepEqual(listHooks(settings, [], assert.fail).map(({ text }) => text), ["user"]);

    const { code, stderr } = await world.mercury(["permissions", "check", "--mode", "sovereign", "Bash(ls)"]);
    assert.equal(code, 2);
    assert.match(stderr, /disableSovereignMode turns it off/);
  }
});

test("the trust dialog and mercury trust list what the project allows", async () => {
  await using world = await bootWorld([], { trusted: false });
  const guardrails = { mode: "flow", allow: ["Bash(git push *)"], deny: ["Read(a)"], sandbox: true };
  world.write(".mercury/settings.json", { guardrails, events: { hooks: hooks("./check.sh") } });
  const lines = ["guardrails.mode: flow", "guardrails.allow: Bash(git push *)", "events.hooks.tool.before: ./check.sh"];

  const screen = await world.boot().waitFor("Do you trust this folder?");
  assert.deepEqual([...lines, "❯ 2. No"].filter((line) => !screen.includes(line)), []);
  const { stdout } = await world.mercury(["trust"]);
  assert.deepEqual(stdout.trim().split(/\n */).slice(1), ["Its settings allow more:", ...lines]);
});
