import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { commitAll } from "../../support/rewinding.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

async function inWorktree(world, command, env) {
  await using model = await scriptedModel([calls("Bash", { command }), says("Done")]);
  const { ofType, stderr } = await runRows(world, model, ["Work", "-w", "--sovereign"], { env });
  return { output: ofType("tool_result")[0].output.trim(), stderr };
}

test("a worktree runs its own workspace packages, and what it does to node_modules stays in it", async () => {
  await using world = tempWorld({
    ".gitignore": "node_modules\n",
    "packages/lib/index.js": "module.exports = 'main'",
    "packages/app/index.js": "console.log(require('lib'), require('near'), require('dep'))",
    "node_modules/dep/index.js": "module.exports = 'dep'",
  });
  symlinkSync("../packages/lib", world.path("node_modules/lib"));
  mkdirSync(world.path("packages/app/node_modules"));
  symlinkSync(world.path("packages/lib"), world.path("packages/app/node_modules/near"));
  await commitAll(world);
  const command =
    "sed -i.old s/main/own/ packages/lib/index.js; node packages/app; echo x > node_modules/dep/index.js; rm -r node_modules/*";
  assert.equal((await inWorktree(world, command)).output, "own own dep");
  assert.equal(world.read("node_modules/dep/index.js"), "module.exports = 'dep'");
});

test("an activated Python environment with an editable install runs the worktree's code", async () => {
  await using world = tempWorld({ ".gitignore": ".venv\n__pycache__\n", "src/thing.py": "print('main')" });
  const venv = world.path(".venv");
  execFileSync("python3", ["-m", "venv", "--without-pip", venv], { env: world.env });
  const packages = execFileSync(`${venv}/bin/python`, ["-c", "import site; print(site.getsitepackages()[0])"], {
    encoding: "utf8",
  });
  world.write(`${packages.trim()}/__editable__.thing.pth`, `${world.path("src")}\n`);
  await commitAll(world);
  const env = { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${world.env.PATH}` };
  assert.equal(
    (await inWorktree(world, "sed -i.old s/main/own/ src/thing.py; python -c 'import thing'", env)).output,
    "own",
  );
});

test("a commit on a detached head that was left keeps the worktree", async () => {
  await using world = tempWorld({ a: "0" });
  await commitAll(world);
  const commit = "git -c user.name=T -c user.email=t@example.invalid commit -qm Work --allow-empty";
  const { stderr } = await inWorktree(world, `git checkout -q --detach; ${commit}; git checkout -q -`);
  assert.match(stderr, /it holds commits made on a detached head/);
});

test("a crewmate in a worktree is told which of the lead's edits it lacks", async () => {
  await using world = tempWorld({ "a.txt": "0" });
  await commitAll(world);
  world.write("a.txt", "1");
  const launch = calls("Crewmate", { description: "Look", prompt: "Look", isolation: "worktree" });
  await using model = await scriptedModel([launch, says("Looked"), says("Done")]);
  await runRows(world, model, ["Work", "--sovereign"]);
  assert.match(
    model.requests[1].messages.map(({ text }) => text).join(),
    /lacks the lead's uncommitted edits, which are in: a\.txt/,
  );
});
