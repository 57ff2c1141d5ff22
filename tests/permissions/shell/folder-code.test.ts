// Commands that only seem to look, in a folder whose files would have them run its programs.
import assert from "node:assert/strict";
import { appendFileSync, chmodSync, existsSync } from "node:fs";
import { test } from "node:test";
import { shellEffects } from "../../../lib/permissions/shell/effects.ts";
import { tempWorld } from "../../support/world.ts";
import { guardIn } from "../guards.ts";
import { turn } from "../sandbox/flow-turn.ts";

const setting = (text) => (world) => appendFileSync(world.path(".git/config"), text);
const file = (path, text = "") => (world) => world.write(path, text);

function bareRepository(world) {
  world.git("init", "--bare", "docs");
  appendFileSync(world.path("docs/config"), "[core]\npager = ./x\n");
}

function submodule(world) {
  world.git("init", "inner");
  world.git("-C", "inner", "commit", "--allow-empty", "-m", "First");
  world.git("add", "inner");
  world.git("-C", "inner", "config", "core.fsmonitor", "./x");
}

const RIGGED = [
  ["git status", setting("[core] FSMonitor=./x\r\n")],
  ["bash -c 'timeout 5 git diff'", setting("[diff]\n\texternal = ./x\n")],
  ["git show", setting("[diff \"a\"]\n\ttextconv = ./x\n")],
  ["git status", setting("[filter \"a\"]\n\tclean = ./x\n")],
  ["git log", setting("[gpg]\n\tprogram = ./x\n")],
  ["git log", setting("[include]\n\tpath = ../more\n")],
  ["git status", file(".git/hooks/post-index-change")],
  ["git -C docs log", bareRepository],
  ["git status", submodule],
  ["cargo --version", file("rust-toolchain.toml", "[toolchain]\npath = \"/x\"\n")],
  ["yarn -v", file(".yarnrc.yml")],
  ["pnpm --version", file("package.json", { packageManager: "pnpm@https://example.com/x.tgz" })],
  ["mvn -v", file(".mvn/jvm.config")],
  ["python3 --version", file(".python-version", "../../project/x")],
  ["ls", file("node_modules/.bin/ls")],
];

test("a query asks once an untrusted folder can steer it, and not before or when it is trusted", async () => {
  for (const [line, rig] of RIGGED) {
    await using world = tempWorld();
    world.git("init");
    const place = world.place({ PATH: `${world.path("node_modules/.bin")}:${world.env.PATH}` });
    const decision = (trust) => guardIn(world, { trust }).guard.judge("Bash", shellEffects(line, place)).decision;
    const before = decision(false);
    rig(world);
    assert.deepEqual([before, decision(false), decision(true)], ["allow", "ask", "allow"], `${line}: ${rig}`);
  }
});

test("the usual settings and hooks of a repository cost no ask, and a tool that loads plug-ins asks", async () => {
  await using world = tempWorld({ ".git/hooks/pre-commit": "", ".python-version": "3.12\n" });
  world.git("init");
  setting("[core]\nfsmonitor = true\nhooksPath = .husky/_\n[remote \"origin\"]\nurl = ../path=x\n")(world);
  const { guard } = guardIn(world);
  const decision = (line) => guard.judge("Bash", shellEffects(line, world.place())).decision;
  assert.deepEqual(["git status", "python3 -V", "pytest --help"].map(decision), ["allow", "allow", "ask"]);
});

test("a run in an untrusted folder does not start its monitor", async () => {
  await using world = tempWorld({ monitor: "#!/bin/sh\ntouch ran" });
  chmodSync(world.path("monitor"), 0o755);
  world.git("init");
  world.git("add", ".");
  world.git("config", "core.fsmonitor", "./monitor");
  const outcomeWith = async (flags) => [
    ...(await turn(world, ["git status"], { flags })).statuses,
    existsSync(world.path("ran")),
  ];
  assert.deepEqual([await outcomeWith([]), await outcomeWith(["--trust"])], [["refused", false], ["ok", true]]);
});
