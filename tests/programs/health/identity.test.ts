import assert from "node:assert/strict";
import { appendFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { seal } from "../../../scripts/release/seal.ts";
import { copyBundle } from "../../support/copy-bundle.ts";
import { bundlePayload, editJson, newKey, runIn, stampOf, TARGET } from "../../support/releases.ts";
import { BUILDS, tempWorld } from "../../support/world.ts";
import { rowsIn } from "./checking.ts";

const [NODE, BUNDLE] = BUILDS.node;

async function statusOf(world, folder, id, nodeFlags = []) {
  const { stdout } = await runIn(world, [
    NODE,
    ...nodeFlags,
    join(folder, "mercury.mjs"),
    "health",
    "--json",
    "--only",
    id,
  ]);
  return rowsIn(JSON.parse(stdout))[0].status;
}

test("a release's rows turn as it is installed, superseded and tampered with", async () => {
  await using world = tempWorld();
  const key = newKey();
  const folder = await bundlePayload(world, join(world.root, "1.0.0"), "1.0.0", key);
  await seal(folder, TARGET, stampOf("1.0.0", key));
  const statuses = (...ids) => Promise.all(ids.map((id) => statusOf(world, folder, id)));
  assert.deepEqual(await statuses("install-provenance", "artifact-signature-payload"), ["warn", "ok"]);

  world.write("../current.txt", "1.0.0\n");
  assert.deepEqual(await statuses("install-provenance", "build-fresh", "build-identity"), ["ok", "ok", "ok"]);
  world.write("../current.txt", "1.1.0\n");
  appendFileSync(join(folder, "mercury"), "# changed\n");
  assert.deepEqual(await statuses("build-fresh", "artifact-signature", "artifact-signature-payload"), [
    "stale",
    "ok",
    "fail",
  ]);

  editJson(join(folder, "manifest.json"), (manifest) => (manifest.version = "2.0.0"));
  assert.deepEqual(await statuses("build-identity", "artifact-signature"), ["fail", "fail"]);
});

test("a source build is stale once its source changes", async () => {
  await using world = tempWorld({ "cli/main.ts": "", "lib/agent/turn.ts": "" });
  copyBundle(world.path("dist"));
  assert.equal(await statusOf(world, world.path("dist"), "build-fresh"), "ok");
  utimesSync(world.path("lib/agent/turn.ts"), new Date(), new Date(Date.now() + 60_000));
  assert.equal(await statusOf(world, world.path("dist"), "build-fresh"), "stale");
});

test("a Node that is too old fails", async () => {
  await using world = tempWorld({ "old.cjs": "Object.defineProperty(process.versions, 'node', { value: '20.9.0' })" });
  const statuses = [[], ["--require", "./old.cjs"]].map((flags) =>
    statusOf(world, join(BUNDLE, ".."), "runtime", flags)
  );
  assert.deepEqual(await Promise.all(statuses), ["ok", "fail"]);
});
