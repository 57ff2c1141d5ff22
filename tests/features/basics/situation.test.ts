import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { openHost } from "../../support/host.ts";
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

test("the opening picture sets off no filter that a pull request's checkout supplies", async () => {
  await using world = tempWorld({ "a.txt": "old", ".gitattributes": "a.txt filter=tidy\n" });
  const checkout = ".mercury/worktrees/pr-7";
  world.git("init");
  world.git("add", ".");
  world.git("commit", "-m", "First");
  world.git("worktree", "add", checkout);
  world.git("config", "filter.tidy.clean", "sh tidy.sh");
  world.write(`${checkout}/tidy.sh`, "touch ran; cat");
  world.write(`${checkout}/a.txt`, "new");
  await using model = await scriptedModel([says("Done")]);
  const host = await openHost(world, model, {
    flags: ["--trust"],
    cwd: world.path(checkout),
    hello: { attended: true },
  });
  await host.prompt("Look");
  await host.outcome();
  await host.close();
  assert.match(JSON.stringify(model.requests[0].messages), /Uncommitted changes: M a\.txt/);
  assert.equal(existsSync(world.path(`${checkout}/ran`)), false);
});
