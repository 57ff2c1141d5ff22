import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { identityOf } from "../../../lib/workspace/identity.ts";
import { shellQuote } from "../../../lib/workspace/shell-quote.ts";
import { digestOf, eventually, hostWorld, mockHub, STAND_IN_ENGINE } from "../../support/hosting.ts";
import { BUILDS, onLinux } from "../../support/world.ts";

const TINY = { engine: "llamacpp", model: "me/tiny", files: ["q4/tiny.gguf"], memoryGb: 0.1, downloadGb: 0.1 };

const engineOf = async (world) => JSON.parse((await world.host("logs")).stdout.split("\n")[0]);
const statusOf = async (world) => JSON.parse((await world.host("status", "--json")).stdout).boxes[0];

function worldWithHub(hub, programs) {
  const world = hostWorld(programs);
  world.env.HF_ENDPOINT = hub.url;
  world.recipes({ tiny: TINY });
  return world;
}

test("a Bank model is served to every session, from start to uninstall", async () => {
  await using world = hostWorld();
  const bank = world.path("it's a $(bank) `of` \"100%\"");
  world.stock(join(bank, "tuned"), "Hello there.");
  const started = await world.mercury(["host", "start", "this-computer", "tuned", "--bank", bank], {
    env: { ANTHROPIC_API_KEY: "made-up-key" },
  });
  assert.deepEqual(
    [started.code, started.stderr, started.stdout.split("\n")],
    [0, "", [
      `Checking the weights in "${bank}/tuned".`,
      "Starting llama.cpp on this-computer.",
      "It runs as a detached process, since there is no service manager: start it again after a reboot.",
      "Serving compat/box-this-computer/tuned",
      "",
    ]],
  );
  assert.equal((await world.mercury(["run", "Hi"])).stdout, "Hello there.\n");
  assert.equal(
    (await world.host()).stdout,
    "this-computer: running · llama.cpp · compat/box-this-computer/tuned · 1 of 4 slots busy · 12.5 tokens/s\n",
  );
  const { compatProvider } = world.saved("settings.json");
  const first = await engineOf(world);
  const { port } = new URL(compatProvider["box-this-computer"].baseUrl);
  assert.deepEqual([first.key, first.words.slice(-4)], [undefined, ["--host", "127.0.0.1", "--port", port]]);

  assert.equal((await world.host("restart")).code, 0);
  const second = await engineOf(world);
  assert.deepEqual([identityOf(first.pid), second.words], [undefined, first.words]);

  assert.equal((await world.host("stop", "this-computer")).stdout, "Stopped tuned on this-computer.\n");
  assert.deepEqual([identityOf(second.pid), (await statusOf(world)).state], [undefined, "stopped"]);
  assert.equal(world.saved("settings.json").compatProvider?.["box-this-computer"], undefined);

  assert.equal((await world.host("uninstall", "this-computer")).code, 0);
  assert.deepEqual(await statusOf(world), { box: "this-computer", state: "uninstalled" });
  assert.deepEqual(readdirSync(join(world.home, ".local/share/mercury-host")), []);
  assert.equal(world.read(join(bank, "tuned", "tuned.gguf")), "Hello there.");
});

test("the engine asks for a key, which is private, outlives a restart and goes at uninstall", async () => {
  await using world = hostWorld();
  world.stock(join(world.bank, "tuned"), "Hello.");
  const started = await world.host("start", "this-computer", "tuned");
  const stored = () => world.saved(".credentials.json")["compat/box-this-computer"];
  const { key } = stored();
  const { baseUrl } = world.saved("settings.json").compatProvider["box-this-computer"];
  const keyless = await fetch(`${baseUrl}/chat/completions`, { method: "POST" });
  assert.deepEqual([keyless.status, await keyless.text()], [401, ""]);
  assert.equal((await world.mercury(["run", "Hi"])).stdout, "Hello.\n");
  const shown = [started, await engineOf(world), await statusOf(world), world.saved("settings.json")];
  assert.equal(JSON.stringify(shown).includes(key), false);
  assert.equal(statSync(join(world.home, ".local/share/mercury-host/this-computer/engine.sh")).mode & 0o777, 0o600);

  assert.equal((await world.host("restart")).code, 0);
  assert.equal(stored().key, key);
  await world.host("uninstall", "this-computer");
  assert.equal(stored(), undefined);
});

test("a bare start asks once, then installs the engine and downloads the best recipe", async () => {
  await using hub = await mockHub({ "q4/tiny.gguf": "Downloaded." });
  await using world = worldWithHub(hub, { "new-engine": STAND_IN_ENGINE, ollama: "" });
  world.program("brew", `cd ${shellQuote(world.bin)} && echo "$*" >brewed && cp new-engine llama-server`);
  world.recipes({ huge: { ...TINY, memoryGb: 1e6 }, tiny: TINY });
  assert.match((await world.host("recipes")).stdout, /^huge .* no\n(.*\n)*tiny .* yes, best$/m);

  const unasked = await world.host("start", "tiny");
  assert.deepEqual([unasked.code, hub.ranges, existsSync(world.bank)], [2, [], false]);
  assert.equal(
    unasked.stderr,
    "To serve tiny on this-computer, install llama.cpp with `brew install llama.cpp` and download me/tiny (0.1 GB) into "
      + `"${world.bank}"?\nThere is no terminal to ask on: pass --yes to agree\n`,
  );

  assert.equal((await world.host("start", "--yes")).code, 0);
  assert.equal(world.read(join(world.bin, "brewed")), "install llama.cpp\n");
  assert.equal(world.read(join(world.bank, "me--tiny/SHA256SUMS")), `${digestOf("Downloaded.")}  q4/tiny.gguf\n`);
  assert.equal((await world.mercury(["run", "Hi"])).stdout, "Downloaded.\n");
});

test("on a terminal, setup lists its choices, asks again after a slip, and draws a progress bar", onLinux, async () => {
  await using hub = await mockHub({ "q4/tiny.gguf": "Hello!" });
  await using world = worldWithHub(hub);
  const command = [...BUILDS.executable, "host", "setup"].map(shellQuote).join(" ");
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd: world.project, env: world.env });
  const answers = ["y", "99", "1", "2", "y", "y", "y", "n"];
  let screen = "";
  child.stdout.on("data", (text) => /\] $/.test(screen += text) && child.stdin.write(`${answers.shift()}\n`));
  assert.deepEqual([await once(child, "close"), answers], [[0, null], []], screen);
  assert.match(screen, /1\. tiny \(llama.cpp, 0.1 GB\)[^]*There is no "99"[^]*q4\/tiny.gguf \[#+\] 100%/);
  assert.match(screen, /has a window of 16384 tokens, and replied: Hello!/);
});

test("a download that was killed resumes, and only then enters the Bank", async () => {
  await using hub = await mockHub({ "q4/tiny.gguf": "0123456789" });
  await using world = worldWithHub(hub);
  hub.stallAt = 4;
  const { child, exited } = world.start(["host", "start", "--yes"]);
  const part = join(world.bank, ".me--tiny.partial/q4/tiny.gguf.part");
  await eventually(() => statSync(part, { throwIfNoEntry: false })?.size === 4);
  assert.match((await world.host("stop")).stderr, new RegExp(`process ${child.pid} is at work on it`));
  child.kill("SIGKILL");
  await exited;
  assert.equal(existsSync(join(world.bank, "me--tiny")), false);

  hub.stallAt = undefined;
  assert.equal((await world.host("start", "--yes")).code, 0);
  assert.deepEqual([hub.ranges, readdirSync(world.bank)], [[0, 4], ["me--tiny"]]);
});

test("a wrong checksum, a full disk and a recipe that does not fit leave the Bank and the served model alone", async () => {
  await using hub = await mockHub({ "q4/tiny.gguf": "Downloaded." });
  await using world = worldWithHub(hub);
  world.recipes({ tiny: TINY, huge: { ...TINY, memoryGb: 1e6 }, lost: { ...TINY, files: ["lost.gguf"] } });
  world.stock(join(world.bank, "good"), "Still here.");
  world.stock(join(world.bank, "rotten"), "as it was");
  world.write(join(world.bank, "rotten/rotten.gguf"), "as it is");
  await world.host("start", "good");

  for (
    const [words, claims, cause] of [
      [["rotten"], {}, /the SHA-256 of "rotten.gguf" is \w{64}, but SHA256SUMS says/],
      [["tiny"], { sha256: digestOf("other") }, /its SHA-256 is \w{64}, not/],
      [["tiny"], { size: 1e15 }, /it takes 1000000 GB, and the disk of ".*" has [\d.]+ GB free; make room/],
      [["tiny", "--bank", world.bank], {}, /has no SHA256SUMS that lists it/],
      [["lost"], {}, /the hub answered 404/],
      [["huge"], {}, /it needs 1000000 GB of memory, and this-computer has [\d.]+ GB; try tiny/],
    ]
  ) {
    hub.claims = claims;
    const { code, stderr } = await world.host("start", ...words, "--yes");
    assert.match(stderr, cause);
    assert.equal(code, 1);
  }
  assert.deepEqual(readdirSync(world.bank).filter((name) => !name.startsWith(".")).sort(), ["good", "rotten"]);
  assert.equal((await world.mercury(["run", "Hi"])).stdout, "Still here.\n");
});

test("--download replaces damaged weights", async () => {
  await using hub = await mockHub({ "q4/tiny.gguf": "Sound." });
  await using world = worldWithHub(hub);
  world.stock(world.path("weights/me--tiny"), "Sound.", "q4/tiny.gguf");
  world.write("weights/me--tiny/q4/tiny.gguf", "Damaged.");
  assert.equal((await world.host("start", "tiny", "--download", "weights", "--yes")).code, 0);
  assert.equal(world.read("weights/me--tiny/q4/tiny.gguf"), "Sound.");
  assert.equal(world.saved("bank.json").folder, world.path("weights"));
});

test("an engine that will not load, or dies later, is failed", async () => {
  await using world = hostWorld();
  world.stock(join(world.bank, "bad"), "crash");
  const { code, stderr } = await world.host("start", "bad");
  assert.match(
    stderr,
    /^Cannot start bad on this-computer: the engine exited\. Its log ends:\n[^]*failed to load model/,
  );
  assert.deepEqual([code, (await statusOf(world)).state], [1, "failed"]);

  world.stock(join(world.bank, "good"), "Fine.");
  await world.host("start", "good");
  const { pid } = await engineOf(world);
  process.kill(pid, "SIGKILL");
  await eventually(() => !identityOf(pid));
  assert.equal((await statusOf(world)).problem, "the engine is not running; see mercury host logs this-computer");
});

test("under systemd the unit is enabled at start, and gone after a stop", onLinux, async () => {
  await using world = hostWorld({
    "llama-server": STAND_IN_ENGINE,
    systemctl: `echo "$*" >>~/calls
case $2 in
  enable) setsid sh ~/.local/share/mercury-host/this-computer/engine.sh & echo $! >~/pid ;;
  is-*) [ -f ~/pid ] ;;
  stop) kill $(cat ~/pid); rm ~/pid ;;
esac`,
  });
  world.stock(join(world.bank, "tuned"), "Fine.");
  const [units, unit] = [join(world.home, ".config/systemd/user"), "ai.mercury-cli.host.this-computer.service"];
  assert.match((await world.host("start", "tuned")).stdout, /It runs as a systemd user service, and starts at login/);
  assert.deepEqual(readdirSync(units), [unit]);
  await world.host("stop");
  assert.deepEqual(
    [readdirSync(units), world.read(join(world.home, "calls")).match(/^--user (?!is-|show).*/gm)],
    [[], ["--user daemon-reload", `--user enable --now ${unit}`, `--user disable ${unit}`, `--user stop ${unit}`]],
  );
});

test("Ctrl+C while the model loads leaves no engine behind", async () => {
  await using world = hostWorld({ "llama-server": "echo $$ >~/new; mv ~/new ~/pid; exec sleep 600" });
  world.stock(join(world.bank, "slow"), "Slow.");
  const { child, exited } = world.start(["host", "start", "slow"]);
  await eventually(() => existsSync(join(world.home, "pid")));
  assert.equal((await statusOf(world)).state, "starting");
  process.kill(child.pid, "SIGINT");
  const { code, stderr } = await exited;
  assert.deepEqual([code, stderr], [130, ""]);
  assert.equal(identityOf(Number(world.read(join(world.home, "pid")))), undefined);
});

test("an unreachable box stops with what ssh said, and ssh is handed no user text but its own options", async () => {
  await using world = hostWorld({ ssh: "printf '%s\\n' \"$@\" >~/words; echo 'Connection refused' >&2; exit 255" });
  world.write("my key", "");
  await world.host("add", "gpu", "--ssh", "ada@localhost", "--os", "linux", "--port", "2222", "--key", "my key");
  const { code, stderr } = await world.host("start", "gpu", "qwen35-4b", "--download", "$(weights)", "--yes");
  assert.deepEqual(
    [code, stderr],
    [
      1,
      "Cannot reach the box \"gpu\": Connection refused; check that ssh logs in to localhost without asking anything\n",
    ],
  );
  assert.deepEqual(world.read(join(world.home, "words")).trimEnd().split("\n").slice(8), [
    ...["-l", "ada", "-p", "2222", "-o", "IdentitiesOnly=yes", "-i", world.path("my key")],
    ...["-T", "--", "localhost", "sh", "-s"],
  ]);
});

test("wrong words exit 2 and say what would be right", async () => {
  await using world = hostWorld();
  const add = (name, ...flags) => ["add", name, "--os", "linux", "--ssh", "localhost", ...flags];
  await Promise.all([
    [add("Big_Box"), /1 to 28 of a-z, 0-9 and -/],
    [add("this-computer"), /that name is taken/],
    [add("a", "--ssh=-V"), /host: expected a name such as gpu.example.com, not "-V"/],
    [add("a", "--user", "a b"), /user: expected a name/],
    [add("a", "--port", "70000"), /port: /],
    [add("a", "--key", "nowhere"), /there is no key at/],
    [["stop", "gpu"], /Cannot find the box "gpu": choose one of this-computer/],
    [["start", "nothing"], /Cannot find the recipe "nothing": see mercury host recipes/],
    [["start", "--bank", "a", "--download", "b"], /cannot be used with/],
  ].map(async ([words, cause]) => {
    const { code, stderr } = await world.host(...words);
    assert.match(stderr, cause);
    assert.equal(code, 2);
  }));
  world.recipes({ mine: { ...TINY, files: ["../up.gguf"] } });
  assert.match((await world.host("recipes")).stderr, /recipes.json": mine.files.0: expected a file inside/);
});
