import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync } from "node:fs";
import { test } from "node:test";
import { CHUNKS_FOLDER, VERSION } from "../../lib/protocol/version.ts";
import { copyBundle } from "../support/copy-bundle.ts";
import { runIn } from "../support/releases.ts";
import { BUILDS, tempWorld } from "../support/world.ts";

function bundleIn(world) {
  copyBundle(world.path("tools"));
  return async (...words) => (await runIn(world, [BUILDS.node[0], "tools/mercury.mjs", ...words])).stdout;
}

test("the Node bundle gives its version without reading any large part of the program", async () => {
  await using world = tempWorld();
  const mercury = bundleIn(world);
  const files = readdirSync(world.path("tools"), { recursive: true }).map((name) => world.path(`tools/${name}`));
  const large = files.filter((file) => file.endsWith(".mjs") && statSync(file).size > 10_000);
  for (const file of large) rmSync(file);
  assert.equal(await mercury("--version"), `mercury ${VERSION}\n`);
});

test("the chunks of the running bundle are guarded as its entry is", async () => {
  await using world = tempWorld();
  world.trust();
  const mercury = bundleIn(world);
  const decisionOn = async (file) =>
    (await mercury("permissions", "check", `Write(tools/${file})`, "--mode", "flow")).split(":")[0];
  const decisions = await Promise.all(["mercury.mjs", `${CHUNKS_FOLDER}/a.mjs`, "other.mjs"].map(decisionOn));
  assert.deepEqual(decisions, ["deny", "deny", "allow"]);
});
