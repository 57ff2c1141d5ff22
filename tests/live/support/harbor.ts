// Real `harbor run`, with loopback as the only network.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { runIn, startIn } from "../../support/releases.ts";
import { ROOT } from "../../support/world.ts";
import { cached, condaPrograms, run } from "./cache.ts";
import { debianPackages } from "./debian.ts";

const VERSION = "0.26.0";
const IS_OFFLINE = Boolean(process.env.HARBOR_TEST_OFFLINE);

/** Installs Harbor and our adapter as the manual says. Tests import the adapter from the checkout, ahead of that copy. */
async function harborPrograms() {
  const folder = await cached(`harbor-${VERSION}`, async (folder) => {
    await run(join(await condaPrograms("python-3.12", "python=3.12"), "python"), ["-m", "venv", folder]);
    cpSync(join(ROOT, "integrations/harbor"), join(folder, "adapter"), { recursive: true });
    await run(join(folder, "bin/pip"), ["install", "-q", join(folder, "adapter"), `harbor==${VERSION}`]);
  });
  return join(folder, "bin");
}

/** Installs what a test needs, and then runs that one test again in a network namespace of its own. */
export function offlineTest(file, name, body, install = () => {}) {
  test(name, async (context) => {
    await debianPackages("openssh-server", "openssh-client", "bubblewrap", "iproute2");
    await harborPrograms();
    const installed = await install();
    if (IS_OFFLINE) return await body(installed);
    const onlyLoopback = ["--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"];
    const again = [Deno.execPath(), "test", "-A", "--no-check", "--filter", name, file];
    const env = { ...process.env, HARBOR_TEST_OFFLINE: "1", NO_COLOR: "1" };
    const { stdout } = await run("unshare", [...onlyLoopback, ...again], { env })
      .catch((error) => assert.fail(error.stdout + error.stderr));
    assert.match(stdout, /\b1 passed/);
    context.diagnostic(stdout);
  });
}

const readJson = (path) => existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;

/** Runs a job to its end, one trial at a time. Gives each task's result and its trajectory, which Harbor has validated. */
export async function harborRun(world, words, { env = {}, onStart } = {}) {
  const programs = await harborPrograms();
  const job = join(world.root, "jobs", crypto.randomUUID());
  const own = {
    PYTHONPATH: ["integrations/harbor", "tests/live/support"].map((folder) => join(ROOT, folder)).join(":"),
    PYTHONDONTWRITEBYTECODE: "1",
    HARBOR_TELEMETRY: "0",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
  };
  const { child, exited } = startIn(world, [
    join(programs, "harbor"),
    ...["run", "--agent", "mercury_harbor:Mercury", "--env", "ssh_environment:SshEnvironment", "--yes", "-n", "1"],
    ...["--jobs-dir", job, "--job-name", "job", "--ae", "MERCURY_CATALOGUE_URL=none"],
    ...words.some((word) => word.includes("PROBE_TARGETS")) ? [] : ["--ae", "MERCURY_LOCAL_PROBE_TARGETS=none"],
    ...words,
  ], { env: { ...own, ...env } });
  onStart?.(child);
  const { code, stdout, stderr } = await exited;

  const trials = {};
  for (const name of code === 0 ? readdirSync(join(job, "job")).filter((name) => name.includes("__")) : []) {
    const [result, file] = [
      readJson(join(job, "job", name, "result.json")),
      join(job, "job", name, "agent/trajectory.json"),
    ];
    if (existsSync(file)) {
      const validated = await runIn(world, [join(programs, "python"), "-m", "harbor.utils.trajectory_validator", file]);
      assert.equal(validated.code, 0, validated.stdout + validated.stderr);
    }
    trials[result.task_name] = {
      result,
      trajectory: readJson(file),
      reward: result.verifier_result?.rewards.reward,
      status: result.agent_result?.metadata?.status,
      error: result.exception_info?.exception_type,
      message: result.exception_info?.exception_message,
    };
  }
  return { code, printed: stdout + stderr, job, trials };
}
