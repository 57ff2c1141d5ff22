import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { openSandbox } from "../../../lib/permissions/sandbox/sandbox.ts";
import { seatbeltArguments } from "../../../lib/permissions/sandbox/seatbelt.ts";
import { tempWorld } from "../../support/world.ts";
import { withBubblewrap } from "../policies.ts";

function confinedShell(world, addDirs = []) {
  const sandbox = openSandbox({ place: world.place(), scratch: join(world.root, "scratch"), addDirs });
  return (script) => {
    const [program, ...words] = sandbox.confine(["/bin/sh", "-c", script], world.project);
    const { status, stdout, stderr } = spawnSync(program, words, { env: world.env, encoding: "utf8" });
    return { ok: status === 0, stdout, explained: sandbox.explain(stderr) !== undefined };
  };
}

const STOPPED = { ok: false, stdout: "", explained: true };

test("a confined command writes the project, worktrees, scratch, temp and caches", withBubblewrap, async () => {
  await using world = tempWorld({ "a.txt": "a" });
  const [added, worktree] = ["added", "worktree"].map((name) => join(world.home, name));
  mkdirSync(added);
  world.git("init");
  const shell = confinedShell(world, [added]);
  assert.ok(shell("git add a.txt && git -c user.name=T -c user.email=t@example.invalid commit -m first").ok);
  world.git("worktree", "add", worktree);
  world.git("worktree", "add", ".mercury/worktrees/own");
  const folders = [
    ".",
    ".mercury/worktrees/own",
    worktree,
    added,
    "../scratch",
    world.env.TMPDIR,
    `${world.home}/.npm`,
  ];
  for (const folder of folders) {
    assert.deepEqual(shell(`echo made > ${folder}/made`), { ok: true, stdout: "", explained: false }, folder);
    assert.equal(world.read(`${folder}/made`), "made\n");
  }
});

test("it cannot write the home, settings or git's hooks, and the result says why", withBubblewrap, async () => {
  await using world = tempWorld();
  world.git("init");
  const shell = confinedShell(world);
  const config = world.read(".git/config");
  for (const file of [
    `${world.home}/a`,
    `${world.configHome}/settings.json`,
    ".mercury/settings.json",
    ".git/hooks/pre-commit",
  ]) {
    assert.deepEqual(shell(`node -e 'fs.writeFileSync("${file}", "x")'`), STOPPED, file);
    assert.equal(existsSync(world.path(file)), false, file);
  }
  for (const script of ["git config core.hooksPath x", "mv .git .moved", "mv .mercury .moved"]) {
    assert.deepEqual(shell(script), STOPPED, script);
  }
  assert.equal(world.read(".git/config"), config);
  assert.deepEqual(shell("cat missing"), { ...STOPPED, explained: false });
});

test("it cannot read credentials, even those stored after it opened", withBubblewrap, async () => {
  await using world = tempWorld();
  const shell = confinedShell(world);
  world.write(join(world.configHome, ".credentials.json"), "made-up-key");
  world.write(join(world.configHome, "spill.txt"), "output");
  assert.deepEqual(shell("cat ~/.mercury/.credentials.json"), { ...STOPPED, explained: false });
  assert.equal(shell("cat ~/.mercury/spill.txt").stdout, "output");
  assert.equal(readFileSync(join(world.configHome, ".credentials.json"), "utf8"), "made-up-key");
});

test("a sandbox that cannot be had is an error with a remedy", { skip: process.platform === "win32" }, async () => {
  await using world = tempWorld({
    "bin/bwrap": "#!/bin/sh\n",
    "../bin/bwrap": "#!/bin/sh\necho no namespaces >&2; exit 1",
  });
  for (const file of ["bin/bwrap", "../bin/bwrap"]) chmodSync(world.path(file), 0o755);
  const opening = (platform, PATH) => () =>
    openSandbox({ place: { ...world.place({ PATH }), platform }, scratch: world.env.TMPDIR });
  assert.throws(opening("linux", world.path("bin")), /bwrap is not on the PATH; install the bubblewrap package/);
  assert.throws(opening("linux", world.path("../bin")), /bwrap failed with "no namespaces"/);
  assert.throws(opening("win32", ""), /Windows has none/);
});

test("a Seatbelt profile takes its paths as parameters, in the plan's order", () => {
  const plan = [{ path: "/a \"b\"", access: "write" }, { path: "/a \"b\"/key", access: "none" }];
  const [flag, profile, ...rest] = seatbeltArguments(plan);
  assert.deepEqual(
    [flag, ...rest],
    ["-p", "-D", "PATH_0=/a \"b\"", "-D", "PATH_1=/a \"b\"/key"],
  );
  assert.deepEqual(profile.split("\n").filter((line) => /subpath|^\(deny file-write\*\)/.test(line)), [
    "(deny file-write*)",
    "(allow file-write* (subpath (param \"PATH_0\")))",
    "(deny file-read* file-write* (subpath (param \"PATH_1\")))",
  ]);
});
