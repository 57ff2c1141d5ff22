import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { test } from "node:test";
import { openWorktree } from "../../../lib/features/worktrees/open-worktree.ts";
import { removeWorktree } from "../../../lib/features/worktrees/remove-worktree.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { promptsIn, runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

function repository() {
  const world = tempWorld({ "app/a.txt": "one\n", "docs/b.txt": "two\n", ".gitignore": "node_modules/\n*.log\n" });
  world.write("node_modules/lib/index.js", "kept");
  world.git("init", "-b", "main");
  world.git("add", ".");
  world.git("commit", "-m", "Start");
  return world;
}

const bash = (command) => [calls("Bash", { command }), says("Done")];
const branches = (world) => world.git("branch", "--format=%(refname:short)").trim().split("\n");
const cwdOf = ({ ofType }) => ofType("session")[0].cwd;
const outputOf = ({ ofType }) => ofType("tool_result")[0].output.trim();
const COMMIT = "git -c user.name=T -c user.email=t@example.invalid commit -qm Work";

test("-w takes no value, starts in the same subfolder, and a worktree without work goes", async () => {
  await using world = repository();
  await using model = await scriptedModel([...bash("git status -s; cat ../node_modules/lib/index.js"), says("Hi")]);
  const ran = await runRows(world, model, ["-w", "fix", "--mode", "flow"], { cwd: world.path("app") });
  await runRows(world, model, ["--worktree", "fix the bug"]);

  assert.match(cwdOf(ran), /project\/\.mercury\/worktrees\/work-\w+\/app$/);
  assert.deepEqual([outputOf(ran), ran.stderr, existsSync(cwdOf(ran))], ["kept", "", false]);
  assert.deepEqual([0, 2].flatMap((index) => promptsIn(model.requests[index])), ["fix", "fix the bug"]);
  assert.deepEqual(
    [branches(world), world.git("status", "-s"), world.read("node_modules/lib/index.js")],
    [["main"], "", "kept"],
  );
});

for (
  const [command, why] of [
    ["echo new > new.txt", "untracked files"],
    ["git update-index --assume-unchanged app/a.txt; echo new > app/a.txt", "files that git was told not to watch"],
    ["echo new > run.log", "ignored files"],
    ["echo new > app/a.txt", "uncommitted changes"],
    [`${COMMIT} --allow-empty`, "unmerged commits"],
    [`git checkout -q --detach; ${COMMIT} --allow-empty`, "unmerged commits"],
    [`${COMMIT} --allow-empty; git checkout -q --detach HEAD~`, "unmerged commits"],
  ]
) {
  test(`a worktree and its branch are kept after: ${command.replace(COMMIT, "commit")}`, async () => {
    await using world = repository();
    await using model = await scriptedModel(bash(command));
    const { stderr } = await runRows(world, model, ["Work", "--worktree", "job", "--mode", "flow"]);
    const folder = world.path(".mercury/worktrees/job");
    assert.equal(stderr, `Kept the worktree "${folder}" and its branch worktree-job: it holds ${why}\n`);
    assert.deepEqual(
      [existsSync(folder), branches(world), world.git("status", "-s")],
      [true, ["main", "worktree-job"], ""],
    );
  });
}

test("a resumed session returns to its worktree, which goes once it is merged and comes back on demand", async () => {
  await using world = repository();
  await using model = await scriptedModel([
    says("Hi"),
    ...bash(`touch new; git add -A; ${COMMIT}`),
    says("Hi"),
    says("Hi"),
  ]);
  const folder = world.path(".mercury/worktrees/feature+x");
  await runRows(world, model, ["Start here"]);
  await runRows(world, model, ["Move", "-c", "--worktree", "feature/x", "--mode", "flow"]);
  world.git("merge", "worktree-feature+x");
  assert.equal(world.git("show", "--name-only", "--format="), "new\n");
  for (const prompt of ["Merged", "Again"]) {
    assert.deepEqual([cwdOf(await runRows(world, model, [prompt, "-c"])), existsSync(folder)], [folder, false]);
  }
});

test("a pull request is cut from its head, by number or link, and prepare is not run on it", async () => {
  await using world = repository();
  await using model = await scriptedModel([...bash("cat app/a.txt"), ...bash("cat app/a.txt")]);
  world.git("clone", "--bare", ".", "../remote.git");
  world.git("remote", "add", "origin", world.path("../remote.git"));
  world.write("app/a.txt", "proposed\n");
  world.git("commit", "-am", "Propose");
  world.git("push", "origin", "HEAD:refs/pull/7/head");
  world.git("reset", "--hard", "HEAD~");
  world.settings({ workspace: { worktree: { prepare: "exit 1" } } });

  for (const name of ["#7", "https://forge.invalid/owner/name/pull/7/files"]) {
    const ran = await runRows(world, model, ["Review", "--worktree", name, "--trust"]);
    assert.deepEqual([outputOf(ran), branches(world)], ["proposed", ["main"]]);
    assert.match(ran.stderr, /^Skipped workspace.worktree.prepare.*\n$/);
  }
  assert.match((await runRows(world, model, ["Review", "--worktree", "#8"])).stderr, /find remote ref refs\/pull\/8/);
});

test("settings set a worktree up, and what that leaves is not work until it is changed", async () => {
  await using world = repository();
  await using model = await scriptedModel([...bash("ls; cat setup.log"), ...bash("echo mine >> setup.log")]);
  world.write("cache/data", "");
  const worktree = {
    sparsePaths: ["app"],
    symlinkDirectories: ["cache"],
    prepare: "env | grep -c API_KEY > setup.log; true",
  };
  world.write("launch.json", { workspace: { worktree } });
  const words = ["Work", "--worktree", "job", "--trust", "--mode", "flow", "--config", "launch.json"];

  const untouched = await runRows(world, model, words);
  assert.deepEqual([outputOf(untouched), untouched.stderr], ["app\ncache\nnode_modules\nsetup.log\n0", ""]);
  assert.match((await runRows(world, model, words)).stderr, /it holds ignored files/);
  assert.equal(readlinkSync(world.path(".mercury/worktrees/job/cache")), world.path("cache"));
});

test("a launch that is refused leaves no worktree", async () => {
  await using world = repository();
  await using model = await scriptedModel([]);
  const refusal = async (words, options) => (await runRows(world, model, ["Hi", ...words], options)).stderr;
  assert.match(await refusal(["-w"], { cwd: world.home }), /not in a git repository/);
  assert.match(await refusal(["--worktree", "../out"]), /Cannot name a worktree "..\/out"/);
  assert.match(await refusal(["-w", "--mode", "apollo"]), /apollo/);
  world.settings({ workspace: { worktree: { prepare: "echo broken; exit 3" } } });
  assert.match(await refusal(["-w", "--trust"]), /prepare exited 3.*\nbroken/);
  assert.deepEqual([branches(world), readdirSync(world.path(".mercury/worktrees"))], [["main"], [".locks"]]);
});

test("many are cut at once, and one that is shared stays until the last has left", async () => {
  await using world = repository();
  const names = ["a", "b", "c", "d", "same", "same"];
  const opened = await Promise.all(
    names.map((name) => openWorktree(world.place(), { name, ref: "main", trusted: false })),
  );
  const last = opened.pop();
  const leave = (worktree) => (worktree.release(), removeWorktree(worktree));
  assert.deepEqual(await Promise.all(opened.map(leave)), [...Array(4).fill(undefined), "another session is in it"]);
  assert.deepEqual([await leave(last), branches(world)], [undefined, ["main"]]);
});

const hasTmux = ["/usr/bin", "/usr/local/bin"].some((folder) => existsSync(`${folder}/tmux`));

test(
  "--multiplex runs in tmux with this terminal's environment, and no key in a command line",
  { skip: !hasTmux },
  async () => {
    await using world = repository();
    await using model = await scriptedModel(bash("echo \"$MINE/$STALE\"; ps -eww -o args > ../../../../processes"));
    const env = { ...world.env, TMUX_TMPDIR: world.root };
    const tmux = (...words) => execFileSync("tmux", words, { env: { ...env, STALE: "old" }, encoding: "utf8" });
    const key = `sk-${crypto.randomUUID()}`;
    const options = { env: { ...env, ...model.env, ANTHROPIC_API_KEY: key, MINE: "it's $new" } };
    const words = ["run", "-w", "--multiplex", "--sovereign", "Say '$(hi)';"];
    tmux("new-session", "-d", "-s", "earlier", "cat");
    try {
      assert.equal((await world.mercury(words, { ...options, stdin: "more" })).code, 2);
      const { code, stderr } = await world.mercury(words, options);
      const [, name] = /tmux attach -t (\S+)/.exec(stderr);
      while (!tmux("capture-pane", "-p", "-t", name).includes("Mercury exited")) {
        await new Promise((wake) => setTimeout(wake, 20));
      }

      assert.match(tmux("capture-pane", "-p", "-t", name), /Done\n\nMercury exited 0/);
      assert.deepEqual([code, promptsIn(model.requests[0])], [0, ["Say '$(hi)';"]]);
      assert.match(model.requests[1].text, /it's \$new\/(\\n)?"/);
      assert.equal((world.read("../processes") + tmux("show-environment", "-t", name)).includes(key), false);
      assert.deepEqual(readdirSync(world.env.TMPDIR, { recursive: true }).filter((path) => path.endsWith(name)), []);
    } finally {
      tmux("kill-server");
    }
  },
);
