import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { OTHER_AGENTS, projectFiles, usersFiles } from "../../lib/settings/other-agents.ts";
import { tempWorld } from "../support/world.ts";

test("each of a project's files is found when it is the only one there", async () => {
  await using world = tempWorld();
  const rows = Object.entries(OTHER_AGENTS).flatMap(([agent, { project }]) =>
    Object.entries(project).flatMap(([kind, names]) => names.map((name) => ({ agent, kind, name })))
  );
  for (const [index, { agent, kind, name }] of rows.entries()) {
    const folder = world.path(String(index));
    world.write(join(folder, name), "");
    assert.deepEqual(projectFiles(folder, kind), [{ agent, kind, path: join(folder, name) }]);
  }
});

test("an agent's home is where its own variable says", async () => {
  await using world = tempWorld({ "a/CLAUDE.md": "", "b/AGENTS.md": "", "../home/.claude/CLAUDE.md": "" });
  const place = world.place({ CLAUDE_CONFIG_DIR: world.path("a"), CODEX_HOME: world.path("b") });
  assert.deepEqual(usersFiles(place, "guides").map(({ path }) => path), ["a/CLAUDE.md", "b/AGENTS.md"].map(world.path));
});
