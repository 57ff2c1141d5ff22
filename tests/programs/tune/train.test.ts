import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { addBox } from "../../../lib/programs/host/boxes.ts";
import { lossCurve } from "../../../lib/programs/tune/train/loss-curve.ts";
import { IDLE_MINUTES, skyTask, SPARE_MINUTES, termsFor } from "../../../lib/programs/tune/train/sky-task.ts";
import { says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { standInWorld } from "./stand-ins.ts";

const RENT = ["--on", "rent", "--yes"];
const PRICED = "launch --cluster C --dryrun --yes";
const RENTED = [PRICED, "launch --cluster C --yes", "down C --yes"];
const TRAINED = /^Held-out loss: 3\.000 before, 1\.500 after\.\nAdapter: /;

const stockConverter = (world) => world.write(join(world.configHome, "tune", "llama_cpp_python-0.3.38", "here"), "");

test("a bare tune runs every stage, and goes on without reasoning when there is no model", async () => {
  await using world = standInWorld();
  await using model = await scriptedModel([says("Hello")]);
  await world.mercury(["run", "Hi"], { env: model.env });
  stockConverter(world);
  const { code, stdout, stderr } = await world.mercury(["tune"], { env: { ANTHROPIC_API_KEY: "" } });
  assert.equal(code, 0, stderr);
  assert.match(stderr, /^Going on without reasoning\./);
  assert.match(stdout, /^Sessions[^]*\nHeld-out loss[^]*\nInstalled project-[0-9a-f]{8} in /);
});

test("training shows its curve and losses, and is not done twice", async () => {
  await using world = standInWorld();
  const { stdout, stderr } = await world.train([]);
  assert.match(stdout, TRAINED);
  assert.match(stderr, /Step 2\/2 {2}loss 1\.000 {2}█▁\n/);
  assert.equal((await world.train([], { FAULT: "crash" })).stdout, stdout);
  assert.match((await world.train(["--epochs", "3"], { FAULT: "crash" })).stderr, /uv exited 1[^]*CUDA out of memory/);
});

test("a long curve is averaged into 40 bars", () => {
  assert.equal(lossCurve([...Array(200).fill(3), ...Array(200).fill(1)]), "█".repeat(20) + "▁".repeat(20));
});

test("wrong options are refused by name", async () => {
  await using world = standInWorld();
  const cases = [
    [["--on", "attic"], /Cannot find the box "attic"/],
    [["--base", "qwen"], /Cannot use "qwen" as the base/],
    [["--budget", "5"], /--budget without --on rent/],
    [["--learning-rate", "fast"], /between 0 and 1/],
  ];
  for (const [flags, cause] of cases) {
    const { code, stderr } = await world.train(flags);
    assert.equal(code, 2);
    assert.match(stderr, cause);
  }
  assert.match((await world.train([], { PATH: world.project })).stderr, /there is no "uv" on PATH; install uv/);
});

test("a box that is unreachable is named, and one that trains is left clean", async () => {
  await using world = standInWorld();
  await addBox("attic", { host: "127.0.0.1", os: "linux" }, world.place());
  assert.match((await world.train(["--on", "attic"])).stderr, /Cannot train on "attic": ssh exited 255\n.*refused/);
  mkdirSync(world.machine);
  assert.match((await world.train(["--on", "attic"])).stdout, TRAINED);
  assert.deepEqual(readdirSync(join(world.machine, ".mercury-tune")), []);
});

test("renting shows the price, the limit and the upload, and waits for a yes", async () => {
  await using world = standInWorld();
  const { code, stderr } = await world.train(["--on", "rent"]);
  assert.equal(code, 2);
  assert.match(stderr, /L40S:1 at AWS \(us-east-1\) g6e\.xlarge\nPrice +\$2\.00 an hour, or up to \$2\.50/);
  assert.match(stderr, /\$10\.00: training stops after 210 minutes/);
  const uploads = stderr.match(/\S+(?= \([\d,]+ bytes\))/g);
  assert.deepEqual(uploads, ["book.jsonl", "job.json", "merge.py", "requirements.txt", "train.py"]);
  assert.deepEqual(world.skyCalls(), [PRICED]);
});

test("a budget that leaves no time rents nothing", async () => {
  await using world = standInWorld();
  assert.match((await world.train([...RENT, "--budget", "1"])).stderr, /no time to train; pass --budget 1\.71/);
  assert.deepEqual(world.skyCalls(), [PRICED]);
});

test("the machine holds itself to the budget, without us", () => {
  for (const [price, budget] of [[0.37, 3], [2, 10], [31.5, 100]]) {
    const { resources, run } = JSON.parse(skyTask("H100:1", termsFor(price, budget)));
    const minutes = Number(/^timeout \S+ (\d+)m /.exec(run)[1]);
    assert.ok((minutes + SPARE_MINUTES) / 60 * resources.max_hourly_cost <= budget);
    assert.deepEqual(resources.autostop, { idle_minutes: IDLE_MINUTES, down: true, wait_for: "jobs" });
  }
});

test("the machine is deleted after a failure and after a success, and the second resumes from the first", async () => {
  await using world = standInWorld();
  const failed = await world.train(RENT, { FAULT: "crash" });
  assert.deepEqual([failed.code, world.skyCalls(), existsSync(world.machine)], [1, RENTED, false]);
  assert.match(failed.stderr, /Fetched its checkpoints[^]*CUDA out of memory/);

  const { code, stdout, stderr } = await world.train(RENT);
  assert.deepEqual([code, existsSync(world.machine)], [0, false]);
  assert.match(stdout, TRAINED);
  assert.doesNotMatch(stderr, /Step 1/);
});

for (const [signal, code] of [["SIGINT", 130], ["SIGHUP", 129]]) {
  test(`the machine is deleted on ${signal}`, async () => {
    await using world = standInWorld();
    const words = ["tune", "train", "--book", "book.jsonl", ...RENT];
    const { child, printed, exited } = world.start(words, { env: { FAULT: "hang" } });
    while (!printed.stderr.includes("Step 1")) await once(child.stderr, "data");
    process.kill(child.pid, signal);
    assert.deepEqual([(await exited).code, world.skyCalls(), existsSync(world.machine)], [code, RENTED, false]);
  });
}

test("a machine that could not be deleted is named, and the adapter is kept", async () => {
  await using world = standInWorld();
  const { stdout, stderr } = await world.train(RENT, { FAULT: "down" });
  assert.match(stderr, /may still cost money: run sky down mercury-tune-/);
  assert.match(stdout, TRAINED);
});

test("an install that fails leaves the Bank whole, and a model is replaced only after a yes", async () => {
  await using world = standInWorld();
  stockConverter(world);
  await world.train([]);
  const bank = join(world.home, "mercury-model-bank");
  const contents = () => readdirSync(bank, { recursive: true }).sort();
  const install = (flags, env) => world.mercury(["tune", "install", "--name", "mine", ...flags], { env });

  assert.match((await install([])).stdout, /^Installed mine in /);
  assert.match((await install([])).stderr, /The Bank has "mine".* pass --yes/);
  assert.match((await install(["--yes"], { FAULT: "full" })).stderr, /Cannot convert the model[^]*No space left/);
  assert.deepEqual(contents(), ["mine", "mine/SHA256SUMS", "mine/mine.gguf"]);
  assert.deepEqual(Object.keys(JSON.parse(world.read(join(world.configHome, "bank.json"))).models), ["mine"]);
});
