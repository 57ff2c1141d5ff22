import assert from "node:assert/strict";
import { chmodSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { verifyWeights } from "../../lib/programs/bank/verify.ts";
import { skyTask, termsFor } from "../../lib/programs/tune/train/sky-task.ts";
import { says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { shellQuote } from "../../lib/workspace/shell-quote.ts";
import { eventually, hostWorld } from "../support/hosting.ts";
import { tempWorld } from "../support/world.ts";
import { cached, condaPrograms, run } from "./support/cache.ts";
import { llamaPrograms } from "./support/llama.ts";
import { sshBox } from "./support/sshd.ts";

const TINY = ["--base", "HuggingFaceTB/SmolLM2-135M-Instruct", "--learning-rate", "1e-3", "--epochs", "3"];
const BRIEF = ["--brief", "You look after the harbour's services.", "--toolset", "Read"];
const SERVICES = ["ferry", "crane", "beacon", "tide", "cargo", "pilot"];
const ANSWER = "Ahoy! Ask the harbour master.";

/** Reaches the package index and the model hub as this machine does, and keeps what they send between runs. */
async function pythonEnv(world) {
  const passed = Object.entries(process.env).filter(([name]) => /^(HF_HUB_|HF_ENDPOINT|SSL_CERT_|UV_)/.test(name));
  const cache = await cached("tune", () => {});
  const python = (await run("python3", ["-c", "import sys; print(sys.base_prefix)"])).stdout.trim();
  const programs = [await condaPrograms("uv"), await llamaPrograms(), join(python, "bin"), world.env.PATH];
  return {
    HF_ENDPOINT: "https://huggingface.co",
    ...Object.fromEntries(passed),
    PATH: programs.join(delimiter),
    UV_CACHE_DIR: join(cache, "uv"),
    HF_HOME: join(cache, "hub"),
  };
}

async function recordSessions(world) {
  await using model = await scriptedModel(() => says(ANSWER));
  for (const service of SERVICES) {
    await world.mercury(["run", `Who restarts the ${service} service?`, ...BRIEF], { env: model.env });
  }
}

function assertLossFell({ code, stdout, stderr }) {
  assert.equal(code, 0, stderr);
  const [before, after] = /Held-out loss: (\S+) before, (\S+) after/.exec(stdout).slice(1).map(Number);
  assert.ok(after < before / 2, stdout);
}

/** Starts Mercury, and interrupts it once it has shown this text. */
async function interruptAt(text, world, words, env) {
  const { child, printed, exited } = world.start(words, { env });
  await Promise.race([
    exited,
    new Promise((resolve) => child.stderr.on("data", () => printed.stderr.includes(text) && resolve())),
  ]);
  process.kill(child.pid, "SIGINT");
  const { code, stderr } = await exited;
  assert.equal(code, 130, stderr);
}

test("sessions become an adapter with a lower held-out loss, and then a Bank model that host serves", async () => {
  await using world = hostWorld({});
  const env = await pythonEnv(world);
  await recordSessions(world);
  await world.mercury(["tune", "book"]);

  await interruptAt("Step 5/15", world, ["tune", "train", ...TINY], env);
  const tuned = await world.mercury(["tune", "--no-reason", "--name", "harbour", ...TINY], { env });
  assertLossFell(tuned);
  assert.doesNotMatch(tuned.stderr, /Step 1\//);

  const folder = join(world.home, "mercury-model-bank", "harbour");
  assert.deepEqual(readdirSync(folder).sort(), ["SHA256SUMS", "harbour.gguf"]);
  await verifyWeights(folder);

  const started = await world.mercury(["host", "start", "this-computer", "harbour"], { env });
  assert.equal(started.code, 0, started.stderr);
  const words = ["run", "Who restarts the dock service?", "--model", "compat/box-this-computer/harbour", ...BRIEF];
  const { stdout, stderr } = await world.mercury(words, { env: { MERCURY_MAX_OUTPUT_TOKENS: "100" } });
  assert.match(stdout, /harbour master/, stderr);
});

test("a box trains through a real sshd, stops when we do, and resumes", async () => {
  await using world = hostWorld({});
  const env = await pythonEnv(world);
  await using box = await sshBox(world, "attic");
  const variables = Object.entries(env).map(([name, value]) => shellQuote(`${name}=${value}`)).join(" ");
  const uv = join(box.home, ".local", "bin", "uv");
  world.write(uv, `#!/bin/sh\necho $$ > ~/pid\nexec env ${variables} uv "$@"\n`);
  chmodSync(uv, 0o755);
  await recordSessions(world);
  await world.mercury(["tune", "book"]);

  const words = ["tune", "train", "--on", "attic", ...TINY, "--epochs", "1"];
  await interruptAt("Step 3/5", world, words);
  const session = world.read(join(box.home, "pid")).trim();
  await eventually(() => run("pgrep", ["--session", session, "--runstates", "R,S,D"]).then(() => false, () => true));
  const trained = await world.mercury(words);
  assertLossFell(trained);
  assert.doesNotMatch(trained.stderr, /Step 1\//);
  assert.deepEqual(readdirSync(join(box.home, ".mercury-tune")), []);
});

/** Every use of the network fails before it starts, so that no cloud is asked anything. */
const PARSE_OFFLINE = `
import json, sys
def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise OSError("offline")
sys.addaudithook(refuse)
import sky
print(json.dumps(sky.Task.from_yaml("task.yaml").to_yaml_config()))`;

test("SkyPilot's own parser reads the task and its limits", async () => {
  await using world = tempWorld();
  const env = { ...world.env, ...await pythonEnv(world), SKYPILOT_DISABLE_USAGE_COLLECTION: "1" };
  async function parse(task) {
    world.write("task.yaml", task);
    const words = ["run", "--no-project", "--with", "skypilot==0.14.3", "python", "-c", PARSE_OFFLINE];
    const { stdout } = await run("uv", words, { cwd: world.project, env });
    return JSON.parse(stdout.trim().split("\n").at(-1));
  }

  const task = skyTask("L40S:1", termsFor(2, 10));
  const parsed = await parse(task);
  assert.equal(parsed.run, JSON.parse(task).run);
  assert.deepEqual(parsed.resources, {
    accelerators: { L40S: 1 },
    disk_size: 100,
    max_hourly_cost: 2.5,
    autostop: { idle_minutes: 10, down: true, wait_for: "jobs" },
  });
  assert.equal((await parse(skyTask("L40S:1"))).run, undefined);
  await assert.rejects(parse(task.replace("idle_minutes", "idle")), /Invalid/);
});
