// Gives each small job to Mercury on a real model, and prints a JSON line for it. Run it where loopback is the only network.
import { spawnSync } from "node:child_process";
import process from "node:process";
import { tempWorld } from "../../support/world.ts";
import jobs from "./small-jobs.mjs";
import { serveWorker, WORKER_SETTINGS } from "./worker.ts";

const [ollama, model, mercury] = process.argv.slice(2);
const JOB_MS = 240_000;

await using host = tempWorld();
await using server = await serveWorker(ollama, model, host.home);

for (const [name, { files, prompt, answer, check = "true" }] of Object.entries(jobs)) {
  await using world = tempWorld(files);
  world.settings(WORKER_SETTINGS);
  for (const words of [["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]]) world.git(...words);
  // A real model chooses the commands, and writes the code that the check runs.
  const walls = ["--ro-bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
  const confined = (...words) =>
    spawnSync("bwrap", [...walls, "--bind", world.root, world.root, "--chdir", world.project, ...words], {
      env: { ...world.env, MERCURY_LOCAL_PROBE_TARGETS: `ollama=${server.url}` },
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
      timeout: JOB_MS,
    });
  const { stdout } = confined(
    mercury,
    "run",
    prompt,
    "--mode",
    "flow",
    "--trust",
    "--max-turns",
    "12",
    "--format",
    "json",
  );
  const outcome = JSON.parse(stdout || "{}");
  const solved = outcome.status === "completed" && (answer?.test(outcome.answer) ?? true)
    && confined("sh", "-c", check).status === 0;
  console.log(
    JSON.stringify({
      name,
      solved,
      status: outcome.status,
      steps: outcome.steps,
      ms: outcome.wall_ms,
      answer: outcome.answer,
    }),
  );
}
