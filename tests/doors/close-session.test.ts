import assert from "node:assert/strict";
import { test } from "node:test";
import { fails, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { bootWorld } from "../support/booting.ts";
import { answered } from "../support/chatting.ts";
import { openHost } from "../support/host.ts";
import { journalsOf } from "../support/run.ts";
import { eventually } from "../support/windows.ts";
import { tempWorld } from "../support/world.ts";

const REJECTION = fails(404, { message: "model: nope" });

test("a runner saves no session whose every prompt met a rejected model, and keeps any other", async () => {
  await using world = tempWorld();
  const journalsAfter = async (...script) => {
    await using model = await scriptedModel(script);
    const host = await openHost(world, model, { flags: ["--model", "nope"] });
    for (const index of script.keys()) {
      await host.prompt("Hi");
      await host.outcome(index + 1);
    }
    await host.close();
    return journalsOf(world).length;
  };
  assert.equal(await journalsAfter(REJECTION, REJECTION), 0);
  assert.equal(await journalsAfter(REJECTION, says("Hello")), 1);
  assert.equal(await journalsAfter(fails(400, { message: "Too long" }), REJECTION), 2);
});

test("a chat whose model was rejected is not offered for a resume, and is not saved", async () => {
  await using world = await bootWorld([REJECTION]);
  const terminal = world.boot(["--model", "nope", "Hello"]);
  await answered(terminal, "model: nope");
  assert.equal(journalsOf(world).length, 1);
  await terminal.submit("/exit");
  await terminal.exited;
  assert.doesNotMatch(terminal.text(), /Resume with/);
  await eventually(() => journalsOf(world).length === 0);
});
