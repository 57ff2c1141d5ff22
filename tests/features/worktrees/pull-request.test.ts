import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

test("a pull request's worktree runs none of its own code: no hook script, MCP server or language server", async () => {
  await using world = tempWorld({ "hook.sh": "touch ~/main-hook", "serve.sh": "touch ~/main-server", "a.ts": "1" });
  const commit = () => (world.git("add", "."), world.git("commit", "-m", "Work"));
  world.git("init", "-b", "main");
  commit();
  const server = "node_modules/.bin/typescript-language-server";
  for (const file of ["hook.sh", "serve.sh", server]) world.write(file, "#!/bin/sh\ntouch ~/stranger");
  chmodSync(world.path(server), 0o755);
  commit();
  world.git("init", "--bare", "../remote.git");
  world.git("remote", "add", "origin", world.path("../remote.git"));
  world.git("push", "origin", "HEAD:refs/pull/12/head");
  world.git("reset", "--hard", "HEAD~");
  world.trust();
  world.settings({ events: { hooks: { "tool.before": [{ run: "sh hook.sh" }] } }, kit: { graceMs: 60_000 } });
  world.write(join(world.configHome, "mcp.json"), { mcpServers: { own: { command: "sh", args: ["serve.sh"] } } });

  const edit = calls("Edit", { file_path: "a.ts", old_string: "1", new_string: "2" });
  await using model = await scriptedModel([edit, says("Done")]);
  await runRows(world, model, ["Review", "--worktree", "#12", "--mode", "implement"]);
  assert.equal(world.read(".mercury/worktrees/pr-12/a.ts"), "2");
  const ran = ["main-hook", "main-server", "stranger"].filter((name) => existsSync(join(world.home, name)));
  assert.deepEqual(ran, ["main-hook", "main-server"]);
});
