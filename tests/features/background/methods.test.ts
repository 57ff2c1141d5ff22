import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { held, openHost } from "../../support/host.ts";
import { eventually } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";

const FLOW = { flags: ["--mode", "flow"], env: { MY_TOKEN: "made-up-secret-123" } };

async function moveWhenRunning(host) {
  while ((await host.ask("turn/background", {})).moved === 0);
}

test("turn/background frees the turn from a command, which an interrupt then spares, and task/output shows it", async () => {
  await using world = tempWorld();
  const command = "echo $MY_TOKEN; touch up; until [ -e go ]; do sleep 0.02; done; echo after";
  await using model = await scriptedModel([calls("Bash", { command }), says("Later."), says("It ended.")]);
  const host = await openHost(world, model, FLOW);
  assert.deepEqual(await host.ask("turn/background", {}), { moved: 0 });
  await host.prompt("Go");
  await eventually(() => existsSync(world.path("up")));
  await moveWhenRunning(host);
  await host.outcome();
  await host.ask("turn/interrupt", {});
  const { task_id } = host.rows("task")[0];
  assert.match(model.toolResults()[0], new RegExp(`The user stopped waiting .* as ${task_id}`));
  assert.deepEqual(await host.ask("task/output", { task_id }), { text: "[masked:MY_TOKEN]", status: "running" });
  writeFileSync(world.path("go"), "");
  await host.outcome(2);
  assert.deepEqual(await host.ask("task/output", { task_id }), {
    text: "[masked:MY_TOKEN]\nafter",
    status: "completed",
  });
  await assert.rejects(host.ask("task/output", { task_id: "none" }), /no such work/);
  await host.close();
});

test("turn/background frees the turn from a crewmate, whose report comes later", async () => {
  await using world = tempWorld();
  const report = held(says("Found it."));
  const launch = calls("Crewmate", { description: "look", prompt: "Look" });
  await using model = await scriptedModel([launch, report, says("Later."), says("Thanks.")]);
  const host = await openHost(world, model, FLOW);
  await host.prompt("Go");
  await eventually(() => model.requests.length === 2);
  await moveWhenRunning(host);
  assert.equal((await host.outcome()).answer, "Later.");
  report.release();
  await host.outcome(2);
  assert.match(model.requests.at(-1).messages.at(-1).text, /Found it\./);
  const { task_id } = host.rows("task")[0];
  assert.deepEqual(await host.ask("task/output", { task_id }), { text: "Found it.", status: "completed" });
  await host.close();
});
