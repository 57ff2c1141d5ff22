import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { tempWorld } from "../../support/world.ts";

test("/add-dir opens a folder to confined programs too, after the sandbox has been used", async () => {
  await using world = tempWorld({ "write.cjs": "require('fs').writeFileSync(process.argv[2], 'made')" });
  const file = join(world.home, "other", "new.txt");
  world.write(join(world.home, "other", "old.txt"), "");
  world.trust();
  const write = (path) => calls("Bash", { command: `node write.cjs ${path}` });
  await using model = await scriptedModel([write("inside.txt"), says("One"), write(file), says("Two")]);
  const stdin = ["First", "/add-dir ~/other", "Second"].map((content) =>
    `${JSON.stringify({ type: "prompt", content })}\n`
  );
  const args = ["run", "--mode", "flow", "--input", "rows", "--format", "rows"];
  assert.equal((await world.mercury(args, { env: model.env, stdin: stdin.join("") })).code, 0);
  assert.equal(world.read(file), "made");
});
