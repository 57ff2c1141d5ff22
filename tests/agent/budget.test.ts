import assert from "node:assert/strict";
import { test } from "node:test";
import { says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { tempWorld } from "../support/world.ts";

test("--budget refuses a model that has no price, until settings give it one", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Done")], { wire: "chat" });
  const compatProvider = { own: { baseUrl: `${model.url}/v1`, models: ["unheard-of"] } };
  const run = () => world.mercury(["run", "Go", "--model", "compat/own/unheard-of", "--budget", "1"]);
  world.settings({ compatProvider });
  const { code, stderr } = await run();
  assert.deepEqual([code, model.requests.length], [2, 0]);
  assert.match(stderr, /it has no price; set models\.<id>\.prices/);

  world.settings({ compatProvider, models: { "compat/own/unheard-of": { prices: { input: 0, output: 0 } } } });
  assert.equal((await run()).stdout, "Done\n");
});
