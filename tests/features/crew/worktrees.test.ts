import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { calls, replies, says } from "../../../lib/testing/scripted-model.ts";
import { crewModel } from "../../support/crew.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

function repository(files) {
  const world = tempWorld(files);
  world.git("init", "-q");
  world.git("add", ".");
  world.git("commit", "-qm", "First");
  return world;
}

const isolated = (prompt, more) => calls("Crewmate", { description: "A job", prompt, isolation: "worktree", ...more });
const worktreesOf = (world) => readdirSync(world.path(".mercury/worktrees")).filter((name) => name.startsWith("crew-"));

test("a worktree is cut from the commit named, and is kept only when it holds work", async () => {
  await using world = repository({ "app/a.txt": "old" });
  world.write("app/a.txt", "new");
  world.git("commit", "-qam", "Second");
  await using model = await crewModel({
    Lead: [
      replies(
        isolated("Look", { worktree_at: "HEAD~1", cwd: "app" }),
        isolated("Make"),
        isolated("Lost", { worktree_at: "nowhere" }),
      ),
      says("Done"),
    ],
    Look: [calls("Read", { file_path: "a.txt" }), says("Seen")],
    Make: [calls("Write", { file_path: "b.txt", content: "made" }), says("Made")],
  });
  const run = await runRows(world, model, ["Lead", "--mode", "implement"]);

  const [kept, ...others] = worktreesOf(world);
  assert.deepEqual([run.code, others, world.read(`.mercury/worktrees/${kept}/b.txt`)], [0, [], "made"]);
  assert.equal(existsSync(world.path("b.txt")), false);
  assert.match(model.heardBy("Look"), /\bold$/m);
  assert.match(
    model.heardBy("Lead"),
    new RegExp(`on the branch worktree-${kept}: it holds untracked files[^]*no commit at "nowhere"`),
  );
});

const SERVER = `
const server = require("http").createServer((request, response) => response.end("Hello"));
server.listen(0, "127.0.0.1", () => {
  require("fs").writeFileSync("server.json", JSON.stringify({ pid: process.pid, port: server.address().port }));
  console.log("listening");
});`;

const isRunning = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout);

test("three background crewmates work in worktrees, and only the project's service outlives the run", async () => {
  await using world = repository({ "server.cjs": SERVER });
  const parts = ["Header", "Body", "Footer"];
  const service = {
    op: "start",
    name: "web",
    command: "node",
    args: ["server.cjs"],
    lifecycle: "project",
    readiness: [{ kind: "log", regex: "listening" }],
  };
  const leavesASleeper = calls("Bash", { command: "sleep 600 & echo $! > sleeper.pid" });
  await using model = await crewModel({
    Lead: [
      replies(...parts.map((name) => isolated(name, { name, run_in_background: true })), calls("Service", service)),
      leavesASleeper,
      says("Done"),
    ],
    ...Object.fromEntries(parts.map((part) => [
      part,
      [replies(calls("Write", { file_path: "part.txt", content: part }), leavesASleeper), says(`${part} is written`)],
    ])),
  });
  const run = await runRows(world, model, ["Lead", "--mode", "flow"]);
  const server = JSON.parse(world.read("server.json"));
  try {
    assert.equal(await (await fetch(`http://127.0.0.1:${server.port}`)).text(), "Hello");
    assert.deepEqual([run.code, run.ofType("outcome").length, run.outcome.denials], [0, 1, []]);
    for (const part of parts) assert.match(model.heardBy("Lead"), new RegExp(`${part} is written`));
    const folders = worktreesOf(world).map((name) => `.mercury/worktrees/${name}`);
    assert.deepEqual(folders.map((folder) => world.read(`${folder}/part.txt`)).sort(), parts.toSorted());
    const sleepers = [".", ...folders].map((folder) => world.read(`${folder}/sleeper.pid`).trim());
    assert.deepEqual([...sleepers, `${server.pid}`].filter(isRunning), [`${server.pid}`]);
  } finally {
    process.kill(server.pid);
  }
});

test("a crewmate's worktree sets off no filter that a pull request's checkout supplies", async () => {
  await using world = repository({ "a.txt": "old", ".gitattributes": "a.txt filter=tidy\n" });
  const checkout = ".mercury/worktrees/pr-7";
  world.git("worktree", "add", "-q", checkout);
  world.git("config", "filter.tidy.clean", "sh tidy.sh");
  world.write(`${checkout}/tidy.sh`, "touch ran; cat");
  world.write(`${checkout}/a.txt`, "new");
  await using model = await crewModel({ Lead: [isolated("Look"), says("Done")], Look: [says("Seen")] });
  await runRows(world, model, ["Lead", "--trust"], { cwd: world.path(checkout) });
  assert.match(model.heardBy("Look"), /which are in: a\.txt, tidy\.sh/);
  assert.equal(existsSync(world.path(`${checkout}/ran`)), false);
});
