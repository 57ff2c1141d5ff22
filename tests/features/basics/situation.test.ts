import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

test("the model is told the branch, unless briefs.git is off", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel(() => says("Yes"));
  async function noteIn(cwd) {
    await runRows(world, model, ["Hello"], { cwd });
    return /Folder: \S+( \(.*?\))? on /.exec(model.requests.at(-1).text)[1];
  }
  const linked = join(world.root, "linked");
  world.git("init", "-b", "trunk");
  world.git("commit", "--allow-empty", "-m", "First");
  world.git("worktree", "add", "-b", "fix/one", linked);

  assert.equal(await noteIn(world.project), " (git branch trunk)");
  assert.equal(await noteIn(linked), " (git branch fix/one)");
  world.git("checkout", "--detach");
  assert.equal(await noteIn(world.project), " (in git)");
  world.settings({ briefs: { git: false } });
  assert.equal(await noteIn(linked), undefined);
});
