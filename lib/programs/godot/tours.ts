// `mercury godot capture`, `tour` and `profile`: three ways to take a scene through its steps.
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../../protocol/errors.ts";
import { SAMPLE, TOUR_DONE, tourDriver, type TourPlan } from "./drivers.ts";
import { type Job, type JobOptions, runJob, safeName } from "./job.ts";
import { notListed, readManifest, readRequest } from "./manifest.ts";
import { type Project, projectPath } from "./project.ts";
import type { Frame, JobRecord } from "./records.ts";
import { ranWell } from "./run-engine.ts";

const MAX_FRAMES = 64;

/** A step's changes are drawn in the frame that makes them. The second frame is for what they defer. */
const CAPTURE_SETTLE_FRAMES = 2;
const PROFILE_SETTLE_FRAMES = 60;
const PROFILE_SAMPLE_FRAMES = 120;

/** Game time then passes evenly, whatever the machine, and the engine never sleeps between frames. */
const STEADY_CLOCK = ["--fixed-fps", "60"];

interface TourOptions extends JobOptions {
  /** A file whose steps and frame counts replace the tour's. */
  request?: string;
  display?: boolean;
}

type Tour = ReturnType<typeof tourOf>;

function tourOf(project: Project, name: string, { request, display = false }: TourOptions) {
  const { tours } = readManifest(project);
  if (!Object.hasOwn(tours, name)) throw notListed("tour", name, Object.keys(tours));
  const tour = { ...tours[name]!, ...request === undefined ? {} : readRequest(resolve(project.place.cwd, request)) };
  const stage = projectPath(project, (tour.scene ?? tour.script)!);
  return { ...tour, name, display, stage, steps: tour.steps ?? [{ name, frames: 1 }] };
}

/** Saves each step's frames as PNGs. A `tour` job also lays them out on a contact sheet. */
export async function capture(
  project: Project,
  kind: "capture" | "tour",
  name: string,
  options: TourOptions,
): Promise<JobRecord> {
  const tour = tourOf(project, name, options);
  const total = tour.steps.reduce((sum, { frames }) => sum + frames, 0);
  if (total > MAX_FRAMES) {
    throw new UsageError(`Cannot capture "${name}": its steps ask for ${total} frames, and the limit is ${MAX_FRAMES}`);
  }
  const findings = { ok: false, tour: name, display: tour.display, frames: [] as Frame[] };

  return await runJob(project, kind, options, findings, async (job) => {
    const folder = join(job.folder, "frames");
    mkdirSync(folder);
    let count = 0;
    const nextPath = (step: string) => join(folder, `${String(++count).padStart(2, "0")}-${safeName(step)}.png`);
    const stops = tour.steps.map((step) => ({
      step,
      pictures: Array.from({ length: step.frames }, () => nextPath(step.name)),
      samples: 0,
    }));
    const { run, ok } = await drive(job, tour, { stops, settleFrames: tour.settleFrames ?? CAPTURE_SETTLE_FRAMES });
    const planned = stops.flatMap(({ step, pictures }) => pictures.map((path) => ({ name: step.name, path })));
    const frames = planned.filter(({ path }) => existsSync(path));
    Object.assign(findings, run, { frames, ok: ok && frames.length === total });
    if (kind === "tour" && frames.length > 0) {
      const { saveContactSheet } = await import("./frames/frames.ts");
      Object.assign(findings, { contactSheet: saveContactSheet(job.folder, frames).path });
    }
  });
}

/** Lets each step settle, then times its frames, with no other job of this project running. */
export async function profile(project: Project, name: string, options: TourOptions): Promise<JobRecord> {
  const tour = tourOf(project, name, options);
  const { settleFrames = PROFILE_SETTLE_FRAMES, sampleFrames = PROFILE_SAMPLE_FRAMES } = tour;
  const findings = { ok: false, tour: name, display: tour.display, settleFrames, sampleFrames };

  return await runJob(project, "profile", options, findings, async (job) => {
    const stops = tour.steps.map((step) => ({ step, pictures: [], samples: sampleFrames }));
    const { run, ok, samples } = await drive(job, tour, { stops, settleFrames }, { alone: true });
    const steps = tour.steps.flatMap((step, index) => {
      const own = samples.filter(([stop]) => stop === index);
      if (own.length === 0) return [];
      const column = (at: number, unit = 1) => spread(own.map((sample) => sample[at]! / unit));
      const drawCalls = tour.display ? column(2) : undefined;
      return [{ name: step.name, samples: own.length, frameMs: column(1, 1000), drawCalls, nodes: column(3) }];
    });
    Object.assign(findings, run, { ok, steps });
  });
}

/** Percentiles by nearest rank, so that each is a value that was seen. */
export function spread(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const percentile = (percent: number) => sorted[Math.ceil(sorted.length * percent / 100) - 1]!;
  return { median: percentile(50), p95: percentile(95), max: percentile(100) };
}

async function drive(job: Job, tour: Tour, plan: Pick<TourPlan, "stops" | "settleFrames">, turn?: { alone: boolean }) {
  if (!existsSync(join(job.tree, tour.stage))) {
    throw new UsageError(`Cannot start the tour "${tour.name}": the tree has no ${tour.stage}`);
  }
  const dialect = await job.prepare();
  const driver = job.driver(tourDriver(dialect, { ...plan, stage: `res://${tour.stage}`, display: tour.display }));
  const samples: number[][] = [];
  let isDone = false;
  function onLine(line: string) {
    isDone ||= line === TOUR_DONE;
    if (line.startsWith(`${SAMPLE} `)) samples.push(line.split(" ").slice(1).map(Number));
  }
  const launch = { name: tour.name, words: [...STEADY_CLOCK, ...driver], timeoutMs: tour.timeoutMs, onLine };
  const run = await job.withWorker(
    () => job.withDisplay(tour.display, (display) => job.launch({ ...launch, display })),
    turn,
  );
  if (!isDone && run.clean && !job.signal.aborted) run.faults.push("The engine ended before the tour did.");
  return { run, samples, ok: isDone && ranWell(run) };
}
