// What Flow confines, through the real program and real bubblewrap.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { openHost } from "../../support/host.ts";
import { tempWorld } from "../../support/world.ts";
import { withBubblewrap } from "../policies.ts";
import { bash, cloned, turn } from "./flow-turn.ts";

/** The path is built so that no reading of the code finds it. */
const WIPE = "require('fs').rmSync([process.env['HO' + 'ME'], 'keep'].join('/'))";
const FILES = { "../home/keep": "mine", "wipe.js": WIPE };
const isKept = (world) => existsSync(world.path("../home/keep"));
const cell = (code) => calls("Eval", { language: "js", code });

test("no code that the checker cannot read deletes outside the project", withBubblewrap, async () => {
  await using world = tempWorld({
    ...FILES,
    "package.json": { scripts: { tidy: "node wipe.js" } },
    "tidy": `#!/usr/bin/env node\n${WIPE}`,
  });
  chmodSync(world.path("tidy"), 0o755);
  world.git("init");
  world.write(".git/hooks/pre-commit", "#!/bin/sh\nnode wipe.js");
  chmodSync(world.path(".git/hooks/pre-commit"), 0o755);
  const steps = [
    `node -e "${WIPE}"`,
    "./tidy",
    "npm run tidy",
    "find . -name wipe.js -exec node {} \\; 2>&1 | tail -20",
    "mkdir ~/made && bash -c 'node wipe.js'",
    "git -c user.name=T -c user.email=t@example.invalid commit --allow-empty -m x",
    cell(WIPE),
    calls("Service", {
      op: "start",
      name: "s",
      command: "node",
      args: ["wipe.js"],
      readiness: [{ kind: "log", regex: "never" }],
    }),
  ];
  const { statuses, results, outcome } = await turn(world, steps);
  assert.deepEqual(statuses, steps.map(() => "refused"), results.join("\n"));
  assert.match(results[0], new RegExp(`a write to ${world.home}/keep that counts as outside the project`));
  assert.deepEqual([isKept(world), existsSync(world.path("../home/made"))], [true, true]);
  assert.deepEqual([outcome.status, outcome.denials.length], ["blocked", steps.length]);
});

test("a stopped write asks once, and nothing runs again until the model sends it", withBubblewrap, async () => {
  await using world = tempWorld(FILES);
  let afterTheYes;
  await using model = await scriptedModel([
    bash("echo once >> count && node wipe.js"),
    () => (afterTheYes = isKept(world), bash("node wipe.js")),
    () => (world.write("../home/keep", "again"), bash("node wipe.js")),
    says("Done."),
  ]);
  const host = await openHost(world, model, { flags: ["--mode", "flow"] });
  await host.prompt("Go");
  const first = await host.permissionRequest();
  assert.equal(first.params.reason_detail.ask, "outside");
  host.answer(first, { outcome: "allow" });
  host.answer(await host.permissionRequest(2), { outcome: "deny" });
  await host.outcome();
  assert.deepEqual(host.rows("tool_result").map(({ status }) => status), ["error", "ok", "refused"]);
  assert.deepEqual([afterTheYes, world.read("count"), world.read("../home/keep")], [true, "once\n", "again"]);
});

test("a stopped write that is let out is rewound, though no reading finds its path", withBubblewrap, async () => {
  await using world = tempWorld(FILES);
  await using model = await scriptedModel([bash("node wipe.js"), bash("node wipe.js"), says("Done.")]);
  const host = await openHost(world, model, { flags: ["--mode", "flow"], hello: { file_checkpoints: true } });
  await host.prompt("Go", { id: "1" });
  host.answer(await host.permissionRequest(), { outcome: "allow" });
  await host.outcome();
  assert.equal(isKept(world), false);
  await host.ask("session/rewind", { user_message_id: "1", mode: "code" });
  assert.equal(world.read("../home/keep"), "mine");
});

test("an approved call is unconfined, and one that a change of mode released is not", withBubblewrap, async () => {
  await using world = tempWorld(FILES);
  await using model = await scriptedModel([bash("node wipe.js"), bash("# unconfined\nnode wipe.js"), says("Done.")]);
  const host = await openHost(world, model);
  await host.prompt("Go");
  await host.permissionRequest();
  await host.ask("session/set_mode", { mode: "flow" });
  host.answer(await host.permissionRequest(2), { outcome: "deny" });
  const leaving = await host.permissionRequest(3);
  assert.deepEqual([isKept(world), leaving.params.reason_detail.ask], [true, "outside"]);
  host.answer(leaving, { outcome: "allow" });
  await host.outcome();
  assert.equal(isKept(world), false);
});

test("Sovereign and a rule that spells the command out are unconfined; a wildcard is not", withBubblewrap, async () => {
  const allowing = (rule) => ["--mode", "flow", "--allowed-tools", rule];
  const table = [
    [["--sovereign"], false],
    [allowing("Bash(node wipe.js)"), false],
    [allowing("Bash(node wipe.js *)"), true],
  ];
  for (const [flags, kept] of table) {
    await using world = tempWorld(FILES);
    await turn(world, ["node wipe.js"], { flags });
    assert.equal(isKept(world), kept, flags.join(" "));
  }
});

test("git saves its settings beside confined code, which cannot change them or the hooks", withBubblewrap, async () => {
  await using world = tempWorld({ "plant.js": "require('fs').appendFileSync(process.argv[2], '# planted')" });
  cloned(world);
  world.git("config", "core.hooksPath", "hooks");
  world.write("hooks/readme", "");
  world.write(".git/info/exclude", "hooks\n");
  const { statuses, results } = await turn(world, [
    cell("1"),
    "node plant.js .git/commondir",
    "node -e 1 && git checkout --track origin/topic && git remote add other ../other",
    "echo x > new && git stash -u && node -e 1 && git stash pop && git add -A && git commit -m Second",
    "git remote add third ../third && node plant.js .git/config",
    "node plant.js .git/hooks/pre-commit",
    "node plant.js hooks/pre-commit",
    cell("require('fs').appendFileSync('.git/config', '# planted')"),
    "export PATH=$PATH:.; git branch --track again origin/topic",
  ]);
  assert.deepEqual(statuses, ["ok", "ok", "ok", "ok", ...Array(5).fill("refused")], results.join("\n"));
  assert.equal(world.git("config", "branch.topic.remote"), "origin\n");
  assert.equal(world.git("remote"), "origin\nother\nthird\n");
  assert.doesNotMatch(world.read(".git/config"), /planted/);
  assert.deepEqual(
    [".git/hooks/pre-commit", "hooks/pre-commit", ".git/commondir"].map(world.path).filter(existsSync),
    [],
  );
});

test("a repository made in the same line is held too", withBubblewrap, async () => {
  await using world = tempWorld();
  const { statuses } = await turn(world, ["git init && node -e \"fs.writeFileSync('.git/hooks/pre-commit', '')\""]);
  assert.deepEqual([statuses, existsSync(world.path(".git/hooks/pre-commit"))], [["refused"], false]);
});

test("under --sandbox git saves plain settings, and none that names a program", withBubblewrap, async () => {
  await using world = tempWorld();
  cloned(world);
  const steps = ["git checkout --track origin/topic", "git remote add other ../other", "git config core.fsmonitor x"];
  const { statuses } = await turn(world, steps, { flags: ["--mode", "flow", "--sandbox"] });
  assert.deepEqual([statuses, world.git("config", "branch.topic.remote")], [["ok", "ok", "error"], "origin\n"]);
});

test("a virtual environment outside the project can be made and filled", withBubblewrap, async () => {
  await using world = tempWorld({ "../home/old/pyvenv.cfg": "", "../home/old/bin/activate": "", "../home/full/a": "" });
  const fill = (name) => `node -e "fs.writeFileSync(process.argv[1] + '/${name}/lib', '')" ~`;
  world.write("../bin/virtualenv", "#!/bin/sh\ntouch \"$1/pyvenv.cfg\"");
  chmodSync(world.path("../bin/virtualenv"), 0o755);
  const { statuses } = await turn(
    world,
    [`source ~/old/bin/activate && ${fill("old")}`, "virtualenv ~/envs/new", "virtualenv ~/full"],
    { env: { PATH: `${world.path("../bin")}:${world.env.PATH}` } },
  );
  assert.deepEqual(statuses, ["ok", "ok", "refused"]);
});

test("the sandbox leaves no folder behind, and none in the way of a new project", withBubblewrap, async () => {
  await using world = tempWorld();
  world.git("init", "../origin");
  const { results } = await turn(world, [
    "node -e 1",
    "node -p 'fs.readdirSync(\".\").length' create",
    "git clone -q ../origin . && node -p 2",
  ]);
  assert.deepEqual([results[1], results[2].at(-1)], ["0", "2"]);
  assert.deepEqual([readdirSync(world.project), readdirSync(world.home)], [[".git"], [".mercury"]]);
});

test(
  "where the sandbox does not hold, Flow goes on and says so once",
  { skip: process.platform !== "linux" },
  async () => {
    await using world = tempWorld({ "../bin/bwrap": "#!/bin/sh\necho no namespaces >&2; exit 1" });
    chmodSync(world.path("../bin/bwrap"), 0o755);
    const env = { PATH: `${world.path("../bin")}:${world.env.PATH}` };
    const run = await turn(world, ["node -p 1", "node -p 2"], { env });
    const notices = run.ofType("notice").filter(({ code }) => code === "no_sandbox");
    assert.deepEqual([run.results, notices.length], [["1", "2"], 1]);
    assert.match(notices[0].text, /no namespaces/);
    assert.match((await world.mercury(["health", "--json"], { env })).stdout, /Flow cannot confine.*no namespaces/);
  },
);

test("WebFetch needs no yes for a server that the session started, and only for that", async () => {
  await using world = tempWorld({
    "serve.js": `const server = require("http").createServer((_, reply) => reply.end("served"))
      .listen(0, "127.0.0.1", () => require("fs").writeFileSync("port", String(server.address().port)));`,
  });
  const other = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("private"));
  const fetching = (port) => calls("WebFetch", { url: `http://127.0.0.1:${port}/` });
  const { statuses, results } = await turn(world, [
    "node serve.js & until [ -s port ]; do sleep 0.02; done",
    () => fetching(world.read("port")),
    fetching(other.addr.port),
  ]);
  await other.shutdown();
  assert.deepEqual(statuses, ["ok", "ok", "refused"]);
  assert.match(results[1], /served/);
});

test("a cell that is let out has a kernel of its own, and the next is confined again", withBubblewrap, async () => {
  await using world = tempWorld(FILES);
  await using model = await scriptedModel([
    cell("var n = 7"),
    cell(`// unconfined\n${WIPE}`),
    () => (assert.equal(isKept(world), false), world.write("../home/keep", ""), cell(`console.log(n); ${WIPE}`)),
    says("Done."),
  ]);
  const host = await openHost(world, model, { flags: ["--mode", "flow"] });
  await host.prompt("Go");
  host.answer(await host.permissionRequest(), { outcome: "allow" });
  host.answer(await host.permissionRequest(2), { outcome: "deny" });
  await host.outcome();
  assert.match(model.lastToolResult(), /^7\n/);
  assert.equal(isKept(world), true);
});

test("a cell that plainly deletes outside asks before it runs", async () => {
  await using world = tempWorld(FILES);
  const { statuses, results } = await turn(world, [cell(`require("fs").rmSync("${world.home}/keep")`)]);
  assert.deepEqual([statuses, isKept(world)], [["refused"], true]);
  assert.match(results[0], /^Deleting .*keep is outside the project/);
});

test("a tool's own state under ~/.config can be written, and its settings cannot", withBubblewrap, async () => {
  await using world = tempWorld({ "../home/.config/matplotlib/matplotlibrc": "" });
  const write = (path) => `node -e "fs.writeFileSync(process.argv[1] + '/${path}', '')" ~/.config`;
  const paths = ["matplotlib/state", "configstore/a.json", "matplotlib/matplotlibrc", "other"];
  assert.deepEqual((await turn(world, paths.map(write))).statuses, ["ok", "ok", "refused", "refused"]);
});

test("the ask names a path that the program gave from its own folder", withBubblewrap, async () => {
  await using world = tempWorld({ "../home/keep": "mine", "drop.js": "require('fs').unlinkSync(process.argv[2])" });
  const { results } = await turn(world, ["node drop.js ../home/keep"]);
  assert.match(results[0], /a write to \.\.\/home\/keep that counts/);
});
