// Commands that print files which they do not name.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { shellEffects } from "../../../lib/permissions/shell/effects.ts";
import { tempWorld } from "../../support/world.ts";
import { guardIn } from "../guards.ts";
import { turn } from "../sandbox/flow-turn.ts";

/** `secret` is in the first commit, the stash and the unstaged changes. The last commit holds only `src/a.txt`. */
function repositoryWith(secret) {
  const world = tempWorld({ [secret]: "SECRET=1\n", "src/a.txt": "plain 1\n" });
  for (const words of [["init"], ["add", "."], ["commit", "-m", "First"]]) world.git(...words);
  world.write("src/a.txt", "plain 2\n");
  world.git("commit", "-am", "Second");
  world.write(secret, "SECRET=2\n");
  world.git("stash");
  world.write(secret, "SECRET=3\n");
  return world;
}

const queries = (secret, blob) => [
  "git diff",
  "git diff --stat",
  "git diff --stat -p",
  "git diff --cached",
  "git diff -- src",
  `git diff -- . ':!${secret}'`,
  `git log -p -- ':(exclude)${secret}'`,
  "git diff -- ':!src/a.txt'",
  "git diff HEAD~1 HEAD",
  "git diff --word-diff HEAD~1",
  "cd src && git diff",
  "git status",
  "git status -vv",
  "git show",
  "git show HEAD~1",
  "git show --stat HEAD~1",
  "git show HEAD:src/a.txt",
  `git show :0:${secret}`,
  `cd src && git show HEAD:${secret}`,
  `git show ${blob}`,
  `git cat-file -p ${blob.slice(0, 8)}`,
  "git cat-file -p HEAD",
  "git cat-file --batch --batch-all-objects",
  "git log",
  "git log -p",
  "git log -p -1",
  "git log --oneline -p -- src",
  "git log -U1 --format=%h",
  `git log -L1,1:${secret}`,
  "git stash show -p",
  "git stash list -p",
  "git diff-tree -p --root HEAD~1",
  "git diff-files -p",
  "git grep SECRET",
  "git grep -n plain",
  "git grep -h -e SECRET HEAD~1",
  "git grep -l SECRET",
  "git grep --heading -A1 SECRET",
  `git blame ${secret}`,
  "git ls-files | xargs cat",
];

for (const [secret, options, stopped] of [["keys/a.pem", { deny: ["Read(*.pem)"] }, "deny"], ["prod.env", {}, "ask"]]) {
  test(`git's queries ${stopped} exactly when they would print ${secret}`, async () => {
    await using world = repositoryWith(secret);
    const { guard } = guardIn(world, options);
    const wrong = queries(secret, world.git("rev-parse", `HEAD:${secret}`).trim()).filter((line) => {
      const leaks = execFileSync("bash", ["--norc", "-c", line], { cwd: world.project, env: world.env }).includes(
        "SECRET=",
      );
      return guard.judge("Bash", shellEffects(line, world.place())).decision !== (leaks ? stopped : "allow");
    });
    assert.deepEqual(wrong, []);
  });
}

test("a denied file that git does not track is in no query's way, until the line adds it", async () => {
  await using world = repositoryWith("b.txt");
  world.write("a.pem", "SECRET=1");
  const steps = ["git diff", "git log -p", "git add -A && git diff --cached", "git grep --untracked SECRET"];
  const { statuses } = await turn(world, steps, { flags: ["--sovereign", "--block-tools", "Read(*.pem)"] });
  assert.deepEqual(statuses, ["ok", "ok", "refused", "refused"]);
});

test("a rule holds for git's queries when its file has the name of Mercury's own credentials", async () => {
  await using world = repositoryWith(".credentials.json");
  const rule = ["--block-tools", "Read(.credentials.json)"];
  const { statuses } = await turn(world, ["git diff", "git diff -- src"], { flags: ["--sovereign", ...rule] });
  assert.deepEqual(statuses, ["refused", "ok"]);
});

test("a search finds a .env file behind thousands of other entries", async () => {
  const many = Array.from({ length: 2100 }, (_, index) => [`many/${index}`, ""]);
  await using world = tempWorld({ ...Object.fromEntries(many), "many/deep/er/.env": "SECRET=1" });
  const { statuses } = await turn(world, ["grep -r SECRET .", "find . -type f | xargs cat"], { flags: [] });
  assert.deepEqual(statuses, ["refused", "refused"]);
});

test("implement mode asks before a recursive delete, and not before one of a file", async () => {
  await using world = tempWorld({ "src/a": "", "src/b": "", "src/c": "" });
  const steps = ["rm src/a", "rm -r src", "find src -name b -delete", "find . -name src | xargs rm -rf"];
  const { statuses } = await turn(world, steps, { flags: ["--mode", "implement"] });
  assert.deepEqual(statuses, ["ok", "refused", "refused", "refused"]);
});
