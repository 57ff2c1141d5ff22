// Real package managers under a rewind and in a worktree.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { bash, commitAll, rewindRun, savedRun } from "../support/rewinding.ts";
import { runRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";
import { cached, run } from "./support/cache.ts";

const PNPM = await cached("pnpm-9", (folder) => run("npm", ["install", "--prefix", folder, "pnpm@9"]));
const REGISTRY_SETTINGS = /^(NODE_EXTRA_CA_CERTS|PIP_(CERT|INDEX_URL)|npm_config_registry)$/;

async function installed(files, command) {
  const world = tempWorld({ ".gitignore": "node_modules\n.venv\n*.egg-info\n__pycache__\n", ...files });
  Object.assign(
    world.env,
    Object.fromEntries(Object.entries(process.env).filter(([name]) => REGISTRY_SETTINGS.test(name))),
    {
      PATH: `${world.path(".venv/bin")}:${join(PNPM, "node_modules/.bin")}:${world.env.PATH}`,
      npm_config_audit: "false",
    },
  );
  const sh = (line) => execSync(line, { cwd: world.project, env: world.env, encoding: "utf8", maxBuffer: 1e9 });
  sh(command);
  await commitAll(world);
  const listing = "find . -path ./.git -prune -o -printf '%p %y %m %l\\n' -type f -exec md5sum {} +";
  return Object.assign(world, { sh, tree: () => new Set(sh(listing).split("\n")) });
}

/** Each first install has more than 2,000 files, so that its folder is sealed. */
const CHANGES = {
  npm: [
    "npm install rxjs@7.8.0 ms@2.1.2 semver@7.5.0",
    "npm install semver@7.6.0 chalk@4.1.2 && npm uninstall ms",
    "npm ci",
  ],
  pnpm: ["pnpm add rxjs@7.8.0 ms@2.1.2 semver@7.5.0", "pnpm add semver@7.6.0 chalk@4.1.2 && pnpm remove ms"],
  pip: ["python3 -m venv .venv && .venv/bin/pip install six==1.15.0 pytz==2024.1", "pip install six==1.16.0 idna==3.7"],
};

for (const [manager, [first, ...commands]] of Object.entries(CHANGES)) {
  test(`what ${manager} adds, removes and upgrades is rewound`, async () => {
    await using world = await installed({ "package.json": { name: "app", version: "1.0.0" } }, first);
    const before = world.tree();
    for (const command of commands) {
      await savedRun(world, [bash(`${command} && touch done`)]);
      assert.equal(world.read("done"), "");
      assert.equal((await rewindRun(world)).stderr, "");
      assert.deepEqual([...world.tree().symmetricDifference(before)], []);
    }
  });
}

const workspace = (version, more) => ({
  "package.json": { name: "all", private: true, workspaces: ["packages/*"] },
  "packages/lib/package.json": { name: "lib", version: "1.0.0" },
  "packages/lib/index.js": "module.exports = 'main'",
  "packages/app/package.json": { name: "app", version: "1.0.0", dependencies: { lib: version, ms: "2.1.3" } },
  "packages/app/index.js": "console.log(require('lib'))",
  ...more,
});
const inNode = (again) =>
  `sed -i s/main/own/ packages/lib/index.js; node packages/app; ${again} > /dev/null; node packages/app`;

const WORKSPACES = {
  "an npm workspace": [workspace("1.0.0"), "npm install", inNode("npm ci")],
  "a pnpm workspace": [
    workspace("workspace:*", { "pnpm-workspace.yaml": "packages: [packages/*]" }),
    "pnpm install",
    inNode("CI=1 pnpm install --force"),
  ],
  "an editable Python install": [
    { "pyproject.toml": "[project]\nname = 'thing'\nversion = '1'\n", "src/thing.py": "print('main')" },
    "python3 -m venv .venv && .venv/bin/pip install -e .",
    "sed -i s/main/own/ src/thing.py; python -c 'import thing'; pip install -q -e . 2> /dev/null; python -c 'import thing'",
  ],
};

for (const [name, [files, install, command]] of Object.entries(WORKSPACES)) {
  test(`a worktree of ${name} runs its own code, and a fresh install leaves the main checkout alone`, async () => {
    await using world = await installed(files, install);
    const before = world.tree();
    await using model = await scriptedModel([bash(command), says("Done")]);
    const { ofType } = await runRows(world, model, ["Work", "-w", "--sovereign"]);
    assert.equal(ofType("tool_result")[0].output.trim(), "own\nown");
    assert.deepEqual([...world.tree().symmetricDifference(before)].filter((line) => !line.includes("./.mercury")), []);
  });
}
