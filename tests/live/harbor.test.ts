import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { calls, fails, replies, says, scriptedModel, stalls, thinks } from "../../lib/testing/scripted-model.ts";
import { releaseOf, releaseServer, scriptPayload } from "../support/releases.ts";
import { BUILDS, ROOT, tempWorld } from "../support/world.ts";
import { condaPrograms } from "./support/cache.ts";
import { harborRun, offlineTest } from "./support/harbor.ts";
import { workingModel } from "./support/llama.ts";
import { serveWorker, WORKER_SETTINGS } from "./support/worker.ts";

const test = (...rest) => offlineTest(import.meta.filename, ...rest);

const [EXECUTABLE] = BUILDS.executable;
const EXAMPLES = join(ROOT, "examples/harbor");
const MODEL = ["--model", "anthropic/claude-sonnet-4-5"];

/** What each reply uses, and so costs at $3, $0.30 and $15 for a million fresh, cached and output tokens. */
const USED = { usage: { input_tokens: 3000, cached_input_tokens: 1000, output_tokens: 100 } };
const spentBy = (count) => [3000 * count, 1000 * count, 100 * count, (0.0078 * count).toFixed(6)];
const spentIn = ({ result: { agent_result: spent } }) => [
  spent.n_input_tokens,
  spent.n_cache_tokens,
  spent.n_output_tokens,
  spent.cost_usd.toFixed(6),
];

const each = (trials, read) => Object.fromEntries(Object.entries(trials).map(([name, trial]) => [name, read(trial)]));
const bash = (command) => calls("Bash", { command }, USED);

const mentions = ({ messages }, words) => messages.some(({ text }) => text.includes(words));

/** A conversation gets the steps whose key is in its prompt, and the last of them again when they run out. */
const modelFor = (scripts) =>
  scriptedModel((request) => {
    const [, steps] = Object.entries(scripts).find(([words]) => mentions(request, words));
    const step = steps.length > 1 ? steps.shift() : steps[0];
    return typeof step === "function" ? step(request) : step;
  });

function addTask(world, name, { instruction = name, agent = "", check = "test -f done" } = {}) {
  world.write(`${name}/task.toml`, `[agent]\n${agent}\n[environment]\ndocker_image = "unused"\nworkdir = "/app"\n`);
  world.write(`${name}/environment/notes.txt`, "Nothing yet.\n");
  world.write(`${name}/instruction.md`, instruction);
  world.write(
    `${name}/tests/test.sh`,
    `#!/bin/bash\n(${check}) && echo 1 >/logs/verifier/reward.txt || echo 0 >/logs/verifier/reward.txt\n`,
  );
}

function descendantsOf(pid) {
  const children = spawnSync("pgrep", ["-P", pid], { encoding: "utf8" }).stdout.split("\n").filter(Boolean);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

test("the example tasks earn their rewards, with an executable from a release address", async () => {
  await using world = tempWorld();
  cpSync(EXECUTABLE, world.path("payload/mercury"));
  await using releases = await releaseServer(await releaseOf(world.path("payload"), "0.1.0"));
  const server = { command: "python3", args: ["-m", "http.server", "8123", "-b", "127.0.0.1", "-d", "site"] };
  const service = {
    op: "start",
    name: "web",
    ...server,
    lifecycle: "project",
    readiness: [{ kind: "tcp", port: 8123 }],
  };
  await using model = await modelFor({
    "max_connections": [
      replies(thinks("One line."), says("Editing."), bash("sed -i s/50/200/ server.ini && echo edited")),
      says("Raised.", USED),
    ],
    "basket.py": [
      bash("sed -i 's/(price for/(price * quantity for/' basket.py; env; cat /proc/$PPID/environ; touch /usr/x /etc/x"),
      says("Fixed.", USED),
    ],
    "port 8123": [calls("Service", service, USED), says("It is up.", USED)],
  });

  const release = `release=${releases.url}/download/v0.1.0`;
  const { trials, job, printed } = await harborRun(world, ["--path", EXAMPLES, ...MODEL, "--ak", release, "--debug"], {
    env: model.env,
  });

  const solved = [1, "completed", undefined, ...spentBy(2)];
  assert.deepEqual(
    each(trials, (trial) => [trial.reward, trial.status, trial.message, ...spentIn(trial)]),
    { "raise-a-limit": solved, "fix-a-total": solved, "serve-a-page": solved },
  );
  assert.equal(releases.downloads.filter((name) => name.endsWith(".tar.gz")).length, 1);

  const { result, trajectory: { steps: [asked, worked, answered], final_metrics } } = trials["raise-a-limit"];
  assert.equal(`mercury ${result.agent_info.version}\n`, (await world.mercury(["--version"])).stdout);
  assert.deepEqual([asked.message, answered.message], ["Set max_connections to 200 in server.ini.\n", "Raised."]);
  assert.deepEqual(
    [
      worked.reasoning_content,
      worked.message,
      worked.tool_calls[0].function_name,
      worked.observation.results[0].content,
    ],
    ["One line.", "Editing.", "Bash", "edited"],
  );
  assert.equal(final_metrics.total_cost_usd, result.agent_result.cost_usd);

  const looked = trials["fix-a-total"].trajectory.steps[1].observation.results[0].content;
  assert.equal(looked.match(/Read-only file system/g).length, 2);
  const key = model.env.ANTHROPIC_API_KEY;
  assert.equal(model.requests[0].headers["x-api-key"], key);
  assert.equal(spawnSync("grep", ["-rlF", key, job]).status, 1);
  assert.ok(![printed, ...model.requests.map(({ text }) => text)].some((text) => text.includes(key)));
});

test("however a run ends, its cost and trajectory are kept", async () => {
  await using world = tempWorld();
  const instruction = `/health says '$(touch oops)' and "\`touch oops\`"\n--help \u2028 é ${"word ".repeat(30_000)}end`;
  addTask(world, "text", {
    instruction,
    agent: "user = \"nobody\"",
    check: "test $(stat -c %U done) = nobody -a ! -e oops",
  });
  for (const name of ["turn-limit", "bad-key", "crash", "with-crew"]) addTask(world, name);
  addTask(world, "too-slow", {
    agent: "timeout_sec = 30",
    check: "test -f done && ! pgrep -x mercury && ! pgrep sleep",
  });
  let harbor;
  function crash() {
    const isMercury = (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").startsWith("/usr/local/bin/mercury\0run");
    process.kill(Number(descendantsOf(String(harbor.pid)).find(isMercury)), "SIGKILL");
    return stalls();
  }
  const work = bash("touch done");
  await using model = await modelFor({
    "/health": [work, says("Done.", USED)],
    "turn-limit": [work, bash("ls"), bash("pwd"), says("Out of turns.", USED)],
    "bad-key": [work, fails(401, { message: "The key was revoked" })],
    "crash": [work, crash],
    "too-slow": [bash("touch done; sleep 500")],
    "with-crew": [calls("Crewmate", { description: "Help", prompt: "mate-job" }, USED), says("Done.", USED)],
    "mate-job": [work, says("Touched.", USED)],
  });

  const words = ["--path", ".", ...MODEL, "--ak", `release=${EXECUTABLE}`, "--ak", "flags=--max-turns 3"];
  const { trials } = await harborRun(world, words, { env: model.env, onStart: (child) => (harbor = child) });

  assert.deepEqual(
    each(
      trials,
      (trial) => [trial.reward, trial.status, trial.error, trial.trajectory.steps.length, ...spentIn(trial)],
    ),
    {
      "text": [1, "completed", undefined, 3, ...spentBy(2)],
      "turn-limit": [1, "turn_limit", undefined, 5, ...spentBy(4)],
      "bad-key": [undefined, "failed", "AgentAuthenticationError", 2, ...spentBy(1)],
      "crash": [1, "killed", "NonZeroAgentExitCodeError", 2, ...spentBy(1)],
      "too-slow": [1, "interrupted", "AgentTimeoutError", 2, ...spentBy(1)],
      "with-crew": [1, "completed", undefined, 3, ...spentBy(4)],
    },
  );
  assert.ok(model.requests.some((request) => mentions(request, instruction)));
  const { steps, subagent_trajectories: [mate] } = trials["with-crew"].trajectory;
  assert.deepEqual(steps[1].observation.results[0].subagent_trajectory_ref, [{ trajectory_id: mate.trajectory_id }]);
  assert.deepEqual(mate.steps.map(({ message }) => message), ["", "Touched."]);
});

test("another provider gets its own key at the address that Harbor was given, and no other key goes along", async () => {
  await using world = tempWorld();
  addTask(world, "task");
  await using model = await scriptedModel([bash("touch done; tr '\\0' '\\n' </proc/$PPID/environ"), says("Done.")], {
    wire: "responses",
  });

  const words = ["--model", "openai/gpt-5.5", "--base-url", model.env.MERCURY_OPENAI_API_BASE, "--effort", "low"];
  const options = ["--ak", `release=${EXECUTABLE}`, "--ak", "disable_web_search=true"];
  const env = { OPENAI_API_KEY: "made-up-openai-key", XAI_API_KEY: "made-up-other-key" };
  const { trials, printed } = await harborRun(world, ["--path", "task", ...words, ...options], { env });

  assert.deepEqual(each(trials, ({ reward, message }) => [reward, message]), { task: [1, undefined] }, printed);
  const [{ headers, body, text }] = model.requests;
  assert.deepEqual([headers.authorization, body.reasoning.effort], ["Bearer made-up-openai-key", "low"]);
  assert.doesNotMatch(text, /WebFetch|WebSearch/);
  assert.deepEqual(model.lastToolResult().match(/^\w+_API_KEY/gm), ["OPENAI_API_KEY"]);
});

test("the archive is chosen by the machine's processor and C library, and checked", async () => {
  await using world = tempWorld();
  addTask(world, "task");
  const payload = scriptPayload(world.path("payload"), "echo mercury 7.7.7");
  const { folder } = await releaseOf(payload, "7.7.7", { target: "linux-arm64-musl" });
  const uname = join(scriptPayload(world.path("uname"), "echo aarch64"), "mercury");
  const ldd = join(scriptPayload(world.path("ldd"), "echo 'musl libc (aarch64)' >&2; exit 1"), "mercury");
  const alpineOnArm = ["--ek", `walls=--ro-bind ${uname} /usr/local/bin/uname --ro-bind ${ldd} /usr/local/bin/ldd`];
  const install = (release, ...words) =>
    harborRun(world, ["--path", "task", "--install-only", "--ak", `release=${release}`, ...words]);

  const { result, message } = (await install(folder, ...alpineOnArm)).trials.task;
  assert.deepEqual([message, result.agent_info.version], [undefined, "7.7.7"]);
  assert.match((await install(folder)).trials.task.message, /has no archive for linux-(x64|arm64); build one/);

  appendFileSync(join(folder, readdirSync(folder).find((name) => name.endsWith(".tar.gz"))), "more");
  assert.match((await install(folder, ...alpineOnArm)).trials.task.message, /does not match its checksum/);
  const missing = await install("nowhere");
  assert.notEqual(missing.code, 0);
  assert.match(missing.printed, /Cannot find the release "nowhere"/);
});

test("SmolLM3-3B under Ollama earns a reward", async ([ollama, weights]) => {
  await using world = tempWorld();
  await using server = await serveWorker(ollama, weights, world.home);

  const { trials, printed } = await harborRun(world, [
    ...["--path", EXAMPLES, "--exclude-task-name", "serve-a-page", "--agent-timeout-multiplier", "2"],
    ...["--model", "local/worker:latest", "--ae", `MERCURY_LOCAL_PROBE_TARGETS=ollama=${server.url}`],
    ...["--ak", `release=${EXECUTABLE}`, "--ak", `flags=--max-turns 8 --config '${JSON.stringify(WORKER_SETTINGS)}'`],
  ]);

  const figures = each(
    trials,
    ({ reward, message, result }) => [reward, message, result.agent_result, result.agent_execution],
  );
  console.log(printed, JSON.stringify(figures));
  assert.deepEqual(each(trials, ({ result }) => result.agent_result.n_output_tokens > 0), {
    "raise-a-limit": true,
    "fix-a-total": true,
  });
  assert.ok(Object.values(trials).some(({ reward }) => reward === 1), JSON.stringify(trials));
}, async () => [join(await condaPrograms("ollama", "ollama=*=cpu*"), "ollama"), await workingModel()]);
