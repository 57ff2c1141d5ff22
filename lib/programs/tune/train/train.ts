// The third stage: a LoRA adapter, trained here, on a saved box or on a rented GPU.
import { isAbsolute, join, resolve } from "node:path";
import * as v from "valibot";
import { MercuryError, UsageError } from "../../../protocol/errors.ts";
import { isFolder } from "../../../workspace/path-kind.ts";
import { boxNamed } from "../../host/boxes.ts";
import { readBook } from "../book/book.ts";
import { INSTALL_UV, PYTHON } from "../python/python.ts";
import { counted, runTask, type Workshop } from "../workshop.ts";
import { lossCurve } from "./loss-curve.ts";
import { onBox } from "./on-box.ts";
import { onRented, type RentalOptions } from "./on-rented.ts";
import { finishRun, hasAdapter, holdingRun, type Job, type Losses, lossesOf, openRun, type Run } from "./run.ts";
import type { Trainer } from "./trainer.ts";

export interface Training extends Job, RentalOptions {
  book: string;
  /** `local`, `rent` or a saved box. */
  on: string;
  /** Called once every question has been answered. */
  stopSignal(): AbortSignal;
  /** Hears the line that shows a step, and the curve so far. */
  onStep(line: string): void;
}

const Report = v.pipe(
  v.string(),
  v.parseJson(),
  v.variant("event", [
    v.object({ event: v.literal("ready"), device: v.string(), callsTools: v.boolean(), cut: v.number() }),
    v.object({ event: v.literal("step"), step: v.number(), steps: v.number(), loss: v.number() }),
    v.object({ event: v.literal("held-out"), when: v.picklist(["before", "after"]), loss: v.number() }),
  ]),
);

/** The base as Python should see it from the run's folder. */
function baseOf({ base, on }: Training, { place }: Workshop): string {
  const folder = resolve(place.cwd, base);
  if (on === "local" && isFolder(folder)) return folder;
  if (/^\w[\w.-]*\/\w[\w.-]*$/.test(base)) return base;
  const remedy = "give a name on Hugging Face such as Qwen/Qwen3-4B, or with --on local a model's folder";
  throw new UsageError(`Cannot use "${base}" as the base: ${remedy}`);
}

function trainerFor(training: Training, run: Run, workshop: Workshop): Trainer | Promise<Trainer | undefined> {
  const { on } = training;
  if (on === "rent") return onRented(training, run, workshop);
  const target = on === "local" ? undefined : boxNamed(on, workshop.place).ssh;
  if (target) return onBox(on, target, run, workshop);
  const task = { action: "train", install: INSTALL_UV, cwd: run.folder };
  return (watch) => runTask([...PYTHON, "train.py"], { ...task, ...watch }, workshop);
}

/** Shows what `train.py` reports, and notes its held-out losses. SkyPilot puts words of its own ahead of each line. */
function follower(losses: Losses, { base, maxLength, onStep }: Training, { say }: Workshop): (line: string) => void {
  const curve: number[] = [];
  return (line) => {
    const { success, output: report } = v.safeParse(Report, /MERCURY_TUNE (\{.*\})/.exec(line)?.[1]);
    if (!success) return;
    if (report.event === "held-out") {
      losses[report.when] = report.loss;
      if (report.when === "before") say(`Held-out loss before training: ${report.loss.toFixed(3)}`);
    } else if (report.event === "step") {
      curve.push(report.loss);
      onStep(`Step ${report.step}/${report.steps}  loss ${report.loss.toFixed(3)}  ${lossCurve(curve)}`);
    } else {
      say(`Training on ${report.device}.`);
      if (!report.callsTools) say(`${base} has no format for tools, so calls and their results are left out.`);
      if (report.cut) {
        say(`Cut ${counted(report.cut, "conversation")} at ${maxLength} tokens; --max-length allows more.`);
      }
    }
  };
}

function describeResult(run: Run, { before, after }: Losses): string {
  const adapter = `Adapter: ${join(run.folder, "out", "adapter")}`;
  if (before === undefined || after === undefined) return `No held-out loss was measured.\n${adapter}`;
  const verdict = after < before ? "" : " It did not fall: try more sessions, fewer epochs or a lower learning rate.";
  return `Held-out loss: ${before.toFixed(3)} before, ${after.toFixed(3)} after.${verdict}\n${adapter}`;
}

/** Trains, or resumes. Resolves to an account of the result, or to nothing when the user declines to rent. */
export function train(training: Training, workshop: Workshop): Promise<string | undefined> {
  const { epochs, learningRate, maxLength } = training;
  const job = { base: baseOf(training, workshop), epochs, learningRate, maxLength };
  const run = openRun(readBook(training.book), job, workshop.place);
  return holdingRun(run, async () => {
    const finished = lossesOf(run);
    const losses = finished ?? {};
    if (finished) workshop.say("This book has been trained with these options already.");
    else {
      const trainer = await trainerFor(training, run, workshop);
      if (!trainer) return undefined;
      const downloads = isAbsolute(job.base) ? "PyTorch" : "PyTorch and the model";
      workshop.say(`Preparing ${job.base}. A computer's first run downloads ${downloads}: several gigabytes.`);
      await trainer({ signal: training.stopSignal(), onLine: follower(losses, training, workshop) });
      if (!hasAdapter(run)) throw new MercuryError("Cannot train: the trainer ended without an adapter; try again");
    }
    finishRun(run, losses, workshop.place);
    return describeResult(run, losses);
  });
}
