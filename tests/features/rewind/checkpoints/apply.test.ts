import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { applyChanges, backUp } from "../../../../lib/features/rewind/checkpoints/apply.ts";
import { Backups } from "../../../../lib/features/rewind/checkpoints/backups.ts";
import { ABSENT, stateAt } from "../../../../lib/features/rewind/checkpoints/state.ts";
import { treeOf } from "../../../support/rewinding.ts";
import { tempWorld } from "../../../support/world.ts";

test("when the last change fails, those before it are taken back", async () => {
  await using world = tempWorld({ "changed": "old", "folder/removed": "old", "last": "old" });
  const backups = new Backups(join(world.root, "backups"), 1e6);
  const file = { kind: "file", content: backups.save(new TextEncoder().encode("new")), mode: 0o600 };
  const wanted = {
    "changed": file,
    "created": file,
    "folder": { kind: "link", target: "changed" },
    "folder/removed": ABSENT,
    "last": { ...file, content: "never-saved" },
  };
  const changes = Object.entries(wanted)
    .map(([name, after]) => ({ path: world.path(name), before: stateAt(world.path(name)), after }));
  const before = treeOf(world.project);

  backUp(changes, backups);
  assert.throws(() => applyChanges(changes, backups), /is gone; no file was changed/);
  assert.deepEqual(treeOf(world.project), before);
});
