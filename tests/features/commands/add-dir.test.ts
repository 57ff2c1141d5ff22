import assert from "node:assert/strict";
import { rmSync } from "node:fs";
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

test("a resumed session keeps the folders of /add-dir that still exist, and a new one has none", async () => {
  await using world = tempWorld();
  const [kept, gone] = ["kept", "gone"].map((name) => join(world.home, name));
  for (const folder of [kept, gone]) world.write(join(folder, "old.txt"), "");
  await using model = await scriptedModel([
    calls("Write", { file_path: join(kept, "new.txt"), content: "made" }),
    says("Done"),
  ]);
  const run = (...args) => world.mercury(["run", "--mode", "implement", ...args], { env: model.env });
  await run("/add-dir ~/kept");
  await run("-c", "/add-dir ~/gone");
  rmSync(gone, { recursive: true });
  assert.equal((await run("-c", "Write it")).code, 0);
  assert.equal(world.read(join(kept, "new.txt")), "made");
  assert.doesNotMatch((await run("/add-dir")).stdout, /kept/);
});
