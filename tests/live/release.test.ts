// Every way in, with the archives and packages that `npm run release` really writes.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { archiveName } from "../../lib/programs/install/names.ts";
import { VERSION } from "../../lib/protocol/version.ts";
import { packCommand } from "../../scripts/release/npm-packages.ts";
import { completesATurn, updatesAndRollsBack } from "../support/journey.ts";
import * as kit from "../support/releases.ts";
import { ROOT, tempWorld } from "../support/world.ts";
import { builtRelease } from "./support/built-releases.ts";
import { condaPrograms, run } from "./support/cache.ts";
import { debianPackages } from "./support/debian.ts";
import { npmRegistry } from "./support/npm-registry.ts";

const { launcherOf, runIn, TARGET } = kit;

const releases = {
  "1.0.0": await builtRelease("1.0.0"),
  "2.0.0": await builtRelease("2.0.0"),
  "3.0.0": await builtRelease("3.0.0"),
};
const first = releases["1.0.0"];

test("curl | sh, a turn, two updates at once, pruning and rollback", async () => {
  await using world = tempWorld();
  await using server = await kit.releaseServer(first);
  const mercury = (words, env) => runIn(world, [launcherOf(world), ...words], { env: { ...server.env, ...env } });

  assert.equal((await kit.curlInstall(world, server)).code, 0);
  await completesATurn(world, mercury);
  await updatesAndRollsBack(mercury, (version) => server.publish(releases[version]), { pruned: true });

  const notices = world.read(join(kit.versionsOf(world), "2.0.0/THIRD-PARTY-NOTICES.txt"));
  for (const name of ["Bun", "ripgrep", "valibot", "ky"]) assert.match(notices, new RegExp(`^${name} `, "m"));
  assert.doesNotMatch(notices, /^fast-check /m);
});

test("the executable, killed at each rename of an update, still starts and updates", async () => {
  await debianPackages("strace");
  await using world = tempWorld();
  await using server = await kit.releaseServer(first);
  await kit.curlInstall(world, server);
  server.publish(releases["2.0.0"]);
  const versions = kit.versionsOf(world);
  fs.cpSync(versions, join(world.root, "start"), { recursive: true });
  const mercury = (words, tracer = []) => runIn(world, [...tracer, launcherOf(world), ...words], { env: server.env });

  let kills = 0;
  while (true) {
    const tracer = ["strace", "-o", "/dev/null", "-e", `inject=/^rename:signal=KILL:when=${kills + 1}`];
    if ((await mercury(["update"], tracer)).code !== "SIGKILL") break;
    kills++;
    assert.equal((await mercury(["--version"])).stdout, "mercury 1.0.0\n");
    assert.equal((await mercury(["update"])).stdout, "Updated Mercury from 1.0.0 to 2.0.0.\n");
    fs.rmSync(versions, { recursive: true });
    fs.cpSync(join(world.root, "start"), versions, { recursive: true });
  }
  // The lock, the download, the payload and the two pointers.
  assert.equal(kills, 5);
});

test("on a terminal, an update draws a bar and clears it", async () => {
  await using world = tempWorld();
  await using server = await kit.releaseServer(first);
  await kit.curlInstall(world, server);
  server.publish(releases["2.0.0"]);
  const { stdout } = await runIn(world, ["script", "-qec", `${launcherOf(world)} update`, "/dev/null"], {
    env: server.env,
  });
  const [bar, last] = stdout.split("\r\x1b[K").slice(-2);
  assert.match(bar, /^Downloading \[#{24}\] 100% ([\d.]+) of \1 MB$/);
  assert.equal(last, "Updated Mercury from 1.0.0 to 2.0.0.\r\n");
});

/** A world whose npm has a prefix of its own, and a registry that holds ripgrep and some versions of Mercury. */
async function npmWorld(versions = ["1.0.0"]) {
  const world = tempWorld();
  const registry = await npmRegistry();
  for (const name of ["ripgrep", `ripgrep-${process.platform}-${process.arch}`]) {
    const folder = join(ROOT, "node_modules/@vscode", name);
    const { stdout } = await runIn(world, ["npm", "pack", "--ignore-scripts", folder], { cwd: world.root });
    registry.publish(join(world.root, stdout.trim()));
  }
  const publish = (version) => ["", `-${TARGET}`].forEach((each) => registry.publish(releases[version].tarball(each)));
  versions.forEach(publish);
  const prefix = join(world.home, "npm");
  world.write(join(world.home, ".npmrc"), `registry=${registry.url}\nprefix=${prefix}\nupdate-notifier=false\n`);
  return {
    world,
    registry,
    publish,
    mercury: (words, env) => runIn(world, [join(prefix, "bin/mercury"), ...words], { env }),
    async install(...words) {
      const { code, stderr } = await runIn(world, ["npm", "install", "-g", "--ignore-scripts", ...words]);
      assert.equal(code, 0, stderr);
    },
    [Symbol.asyncDispose]: () => Promise.all([world, registry].map((each) => each[Symbol.asyncDispose]())),
  };
}

const folderOf = async (mercury) => JSON.parse((await mercury(["update", "--status", "--json"])).stdout).folder;

test("the same journey through npm, which also refuses another publisher's package", async () => {
  await using npm = await npmWorld();
  const { world, mercury } = npm;
  await npm.install("mercury-cli");
  assert.match(await folderOf(mercury), new RegExp(`mercury-cli-${TARGET}$`));
  await completesATurn(world, mercury);
  await updatesAndRollsBack(mercury, npm.publish, { pruned: false });

  world.write("other/mercury.mjs", "console.log('mercury 9.0.0')");
  await packCommand(world.path("other"), kit.stampOf("9.0.0", kit.newKey()), world.project);
  npm.registry.publish(world.path("mercury-cli-9.0.0.tgz"));
  assert.match((await mercury(["update", "--allow-unsigned"])).stderr, /unrecognized-key/);
  assert.equal((await mercury(["--version"])).stdout, "mercury 2.0.0\n");
});

test("without its executable, the npm package runs the bundle, and survives a kill at each step of an update", async () => {
  await using npm = await npmWorld([]);
  const { world, mercury } = npm;
  await npm.install(first.tarball());
  const root = await folderOf(mercury);
  assert.match(root, /mercury-cli$/);
  await completesATurn(world, mercury);

  npm.registry.publish(releases["2.0.0"].tarball());
  fs.cpSync(root, join(world.root, "start"), { recursive: true });
  const seen = new Set();
  for (let step = 1, code; code !== 0; step++) {
    fs.rmSync(root, { recursive: true });
    fs.cpSync(join(world.root, "start"), root, { recursive: true });
    const killer = { NODE_OPTIONS: `-r ${join(ROOT, "tests/support/kill-at-step.cjs")}`, KILL_AT_STEP: String(step) };
    let stderr;
    ({ code, stderr } = await mercury(["update"], killer));
    assert.equal(stderr, "");
    seen.add(`${code} ${(await mercury(["--version"])).stdout}`);
  }
  assert.deepEqual([...seen], ["SIGKILL mercury 1.0.0\n", "SIGKILL mercury 2.0.0\n", "0 mercury 2.0.0\n"]);
});

test("a copy that npm installed under a one-off --prefix updates itself", async () => {
  await using npm = await npmWorld();
  const prefix = npm.world.path("elsewhere");
  await npm.install("--prefix", prefix, "mercury-cli");
  npm.publish("2.0.0");
  const mercury = (word) => runIn(npm.world, [join(prefix, "bin/mercury"), word]);
  assert.equal((await mercury("update")).stdout, "Updated Mercury from 1.0.0 to 2.0.0.\n");
  assert.equal((await mercury("--version")).stdout, "mercury 2.0.0\n");
});

test("npm installs the packed tarballs", async () => {
  await using npm = await npmWorld([]);
  await npm.install(first.tarball(), first.tarball(`-${TARGET}`));
  assert.match(await folderOf(npm.mercury), new RegExp(`mercury-cli-${TARGET}$`));
  await completesATurn(npm.world, npm.mercury);
  npm.publish("2.0.0");
  assert.equal((await npm.mercury(["update"])).stdout, "Updated Mercury from 1.0.0 to 2.0.0.\n");
  assert.equal((await npm.mercury(["--version"])).stdout, "mercury 2.0.0\n");
});

test("the SDK installs with no dependencies, has its types, and drives the installed Mercury", async () => {
  await using npm = await npmWorld();
  const { world } = npm;
  await npm.install("mercury-cli");
  world.write("package.json", { type: "module" });
  await runIn(world, ["npm", "install", first.tarball("-sdk")]);
  assert.deepEqual(fs.readdirSync(world.path("node_modules")), [".package-lock.json", "mercury-cli-sdk"]);
  world.write(
    "main.ts",
    `import { run, type Status } from "mercury-cli-sdk";
    import { says, startFixtureServer } from "mercury-cli-sdk/testing";
    const model = await startFixtureServer([says("Hello")]);
    const outcome = await run({ prompt: "Hi", env: { ...process.env, ...model.env } }).outcome;
    // @ts-expect-error: the types are the real ones, and not any.
    const wrong: Status = "nonsense";
    console.log(outcome.status, outcome.answer);
    await model.close();`,
  );
  const tsc = ["node", join(ROOT, "node_modules/typescript/bin/tsc"), "main.ts", "--strict", "--module", "nodenext"];
  const nodeTypes = ["--target", "esnext", "--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  assert.deepEqual(await runIn(world, [...tsc, ...nodeTypes]), { code: 0, stdout: "", stderr: "" });
  const env = { PATH: `${world.home}/npm/bin:${world.env.PATH}` };
  assert.deepEqual(await runIn(world, ["node", "main.js"], { env }), {
    code: 0,
    stdout: "completed Hello\n",
    stderr: "",
  });
});

test("npm installs the last commit from a git URL", async () => {
  await using world = tempWorld();
  const words = ["install", "-g", `--prefix=${world.home}`, `git+file://${ROOT}`];
  await run("npm", words, { cwd: world.project });
  const mercury = (words, env) => runIn(world, [join(world.home, "bin/mercury"), ...words], { env });
  assert.equal((await mercury(["--version"])).stdout, `mercury ${VERSION}\n`);
  await completesATurn(world, mercury);
  assert.match((await mercury(["update"])).stderr, /npm install -g <git URL>/);
});

test("the formula, the shell scripts and the workflows pass their checkers", async () => {
  await debianPackages("ruby", "shellcheck");
  const formula = join(first.folder, "mercury.rb");
  assert.equal((await run("ruby", ["-c", formula])).stdout, "Syntax OK\n");
  const [digest] = (await run("sha256sum", [join(first.folder, archiveName("1.0.0", TARGET))])).stdout.split(" ");
  const url = `https://github.com/example/mercury/releases/download/v1.0.0/${archiveName("1.0.0", TARGET)}`;
  assert.ok(fs.readFileSync(formula, "utf8").includes(`url "${url}"\n      sha256 "${digest}"`));

  assert.match(
    fs.readFileSync(join(first.folder, "install.sh"), "utf8"),
    /published='https:\/\/github.com\/example\/mercury\/releases'/,
  );
  await run("shellcheck", [join(first.folder, "install.sh"), join(ROOT, ".ci/run")]);
  const workflows = [".github/workflows/test.yml", ".github/workflows/release.yml", "examples/ci/github-actions.yml"];
  await run(join(await condaPrograms("actionlint"), "actionlint"), workflows, { cwd: ROOT });
});
