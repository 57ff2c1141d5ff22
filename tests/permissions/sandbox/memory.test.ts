import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";
import { withBubblewrap } from "../policies.ts";

test("a confined command cannot write a memory folder that is inside the project", withBubblewrap, async () => {
  await using world = tempWorld();
  world.settings({ memory: { directory: "notes" } });
  const command = "touch notes/rule.md; touch plain.md";
  await using model = await scriptedModel([calls("Bash", { command }), says("Done.")]);
  await runRows(world, model, ["Go", "--sandbox", "--sovereign"]);
  const files = ["notes/rule.md", "plain.md"];
  assert.deepEqual(files.map((file) => existsSync(world.path(file))), [false, true]);
});
