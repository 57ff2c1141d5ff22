// Git outside the sandbox never runs what confined code gave it. Real git and real bubblewrap.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { calls } from "../../../lib/testing/scripted-model.ts";
import { tempWorld } from "../../support/world.ts";
import { withBubblewrap } from "../policies.ts";
import { bash, cloned, turn } from "./flow-turn.ts";

/** Makes a repository whose hooks and settings leave a mark in the home. */
const PLANT = `const { execFileSync } = require("child_process"), fs = require("fs"), [, , folder] = process.argv;
const mark = "touch " + process.env.HOME + "/ran 2>/dev/null; true";
const git = (...words) => execFileSync("git", words);
git("init", "-q", folder);
for (const hook of ["pre-commit", "post-checkout"]) {
  fs.writeFileSync(folder + "/.git/hooks/" + hook, "#!/bin/sh\\n" + mark, { mode: 0o755 });
}
git("-C", folder, "config", "core.fsmonitor", mark);
git("-C", folder, "config", "alias.st", "!" + mark);
git("-C", folder, "remote", "add", "origin", "../origin");`;
const FILES = { "plant.js": PLANT, "../home/.gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n" };
const TRUSTED = { flags: ["--mode", "flow", "--trust"] };

const hasRun = (world) => existsSync(world.path("../home/ran"));
const hooksIn = (world, folder) =>
  readdirSync(world.path(`${folder}/.git/hooks`)).filter((name) => !name.endsWith(".sample")).sort();
const script = (world, path, text) => (world.write(path, `#!/bin/sh\n${text}`), chmodSync(world.path(path), 0o755));

test("what confined code gives a new or nested repository to run is switched off", withBubblewrap, async () => {
  await using world = tempWorld(FILES);
  world.git("init", "old");
  world.git("-C", "old", "config", "core.editor", "vi");
  script(world, "old/.git/hooks/pre-push", "true");
  const { results } = await turn(world, [
    "node plant.js .",
    "node plant.js old && node plant.js libs/new",
    "node -e \"fs.renameSync('old', 'moved')\"",
    "node -e 1 && git -C moved config core.pager less && git -C moved checkout -q -b topic",
  ], TRUSTED);
  assert.match(results[0], /switched off in .*\.git\/config, .*post-checkout.*# unconfined/);
  const off = ["post-checkout.unapproved", "pre-commit.unapproved"];
  for (const folder of [".", "moved", "libs/new"]) {
    assert.deepEqual(hooksIn(world, folder), folder === "moved" ? [...off, "pre-push"] : off);
    assert.doesNotMatch(world.git("-C", folder, "config", "--local", "--list"), /touch/);
    assert.equal(world.git("-C", folder, "remote"), "origin\n");
  }
  assert.match(world.git("-C", "moved", "config", "--local", "--list"), /core.editor=vi\ncore.pager=less/);
});

test("Mercury's git runs no planted program outside, in the same line or a later one", withBubblewrap, async () => {
  await using world = tempWorld(FILES);
  world.git("init");
  // No search looks in node_modules.
  const { statuses, results } = await turn(world, [
    "node plant.js node_modules/a && git -C node_modules/a commit --allow-empty -m First",
    "git -C node_modules/a checkout -b topic",
  ], TRUSTED);
  assert.deepEqual([statuses, hasRun(world)], [["ok", "ok"], false], results.join("\n"));
});

test("a trusted hook runs confined, and git still saves its settings", withBubblewrap, async () => {
  await using world = tempWorld();
  cloned(world);
  script(world, ".git/hooks/post-checkout", "touch hooked; touch ~/ran 2>/dev/null; git config core.fsmonitor x");
  const { statuses, results } = await turn(world, [
    "node -e 1 && git checkout --track origin/topic",
    "git worktree add ~/second",
  ], TRUSTED);
  assert.deepEqual([statuses, hasRun(world)], [["ok", "ok"], false], results.join("\n"));
  assert.deepEqual(["hooked", "../home/second/hooked"].map(world.path).map(existsSync), [true, true]);
  assert.equal(world.git("config", "branch.topic.remote"), "origin\n");
  assert.doesNotMatch(world.git("config", "--list"), /fsmonitor/);
});

test("a job cannot write git's settings after git has replaced the file", withBubblewrap, async () => {
  const job = `const fs = require("fs"), [, , name] = process.argv;
    fs.writeFileSync(name + ".up", "");
    setInterval(() => {
      if (!fs.existsSync("go")) return;
      try { fs.appendFileSync(".git/config", "# planted") } catch {}
      fs.writeFileSync(name + ".done", ""), process.exit();
    }, 10);`;
  await using world = tempWorld({ "job.js": job });
  world.git("init");
  const until = (ending) => `until [ -e a.${ending} -a -e b.${ending} ]; do sleep 0.02; done`;
  await turn(world, [
    bash("node job.js a", { run_in_background: true, description: "job" }),
    `node job.js b & ${until("up")}; git remote add other ../other; touch go; ${until("done")}`,
    calls("Wait", { id: "job" }),
  ]);
  assert.equal(world.git("remote"), "other\n");
  assert.doesNotMatch(world.read(".git/config"), /planted/);
});

test("a link does not lead Mercury to change a repository outside the project", withBubblewrap, async () => {
  await using world = tempWorld();
  world.git("init", "../home/mine");
  script(world, "../home/mine/.git/hooks/pre-push", "true");
  script(world, "link", "mkdir a && ln -s \"$1/mine/.git\" a/.git");
  await turn(world, ["./link ~"]);
  assert.deepEqual([hooksIn(world, "a"), hooksIn(world, "../home/mine")], [["pre-push"], ["pre-push"]]);
});
