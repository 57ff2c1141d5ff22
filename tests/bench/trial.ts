// Process 1 of a run's namespaces: serves the model, measures the job in the folder given, and prints the sample.
import { readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { type Job, MODEL_PORT, type Sample, SIDE_ANSWER } from "./job.ts";
import { measure } from "./measure.ts";
import { openWindows } from "./open-windows.ts";
import { replay } from "./replay.ts";
import { timeToEcho } from "./time-to-echo.ts";

const LIMIT_MINUTES = 10;

/** The first of `texts` that does not follow the one before it. */
function firstMissing(texts: string[], output: string): string | undefined {
  let position = 0;
  for (const text of texts) {
    const found = output.indexOf(text, position);
    if (found < 0) return text;
    position = found + text.length;
  }
}

/** The server's first requests load and compile its code, which would be counted against the program. */
async function warmUpServer(): Promise<void> {
  const model = await scriptedModel(() => says("Warm"), { light: true });
  for (let count = 0; count < 20; count++) {
    await (await fetch(`${model.url}/v1/messages`, { method: "POST", body: "{}" })).text();
  }
}

async function sampleOf(job: Job, folder: string): Promise<Sample> {
  const turn = job.turn && await replay(job.turn);
  if (turn) await warmUpServer();
  await scriptedModel(turn?.script ?? (() => says(SIDE_ANSWER)), { light: true, port: MODEL_PORT });
  if (job.windows) return openWindows(job, folder);
  if (job.inTerminal) return timeToEcho(job, folder);

  const before = process.cpuUsage();
  const { code, stdout, stderr, figures } = await measure(job, folder);
  const { user, system } = process.cpuUsage(before);
  if (code !== (job.exitCode ?? 0)) return { failure: `exit ${code}: ${(stderr || stdout).trim().slice(-400)}` };
  const missing = firstMissing(job.prints, stdout);
  const failure = turn?.failure() ?? (missing && `the output lacks "${missing}": ${stdout.slice(-300)}`);
  if (failure) return { failure };
  return { ...job.isHost ? JSON.parse(stdout) : figures, ...turn?.figures(), harnessMs: (user + system) / 1000 };
}

if (process.pid !== 1) throw new Error("Cannot run a trial outside its namespaces: use npm run bench");
const folder = process.argv[2]!;
const job: Job = JSON.parse(readFileSync(join(folder, "job.json"), "utf8"));
const overdue = sleep(LIMIT_MINUTES * 60_000, { failure: `still running after ${LIMIT_MINUTES} minutes` });
writeSync(1, JSON.stringify(await Promise.race([sampleOf(job, folder), overdue])));

// The kernel now ends whatever the job left running.
process.exit(0);
