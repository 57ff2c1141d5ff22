// A training run is a folder, named for its book and options, so that the same command finds it again and resumes.
import { sha256 } from "#sha256";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { MercuryError } from "../../../protocol/errors.ts";
import { tryLock } from "../../../workspace/lock.ts";
import type { Place } from "../../../workspace/place.ts";
import { readText } from "../../../workspace/read-text.ts";
import { writeFileSafely } from "../../../workspace/write-file.ts";
import { bookText, type Conversation } from "../book/book.ts";
import { PYTHON_FILES, writePython } from "../python/python.ts";
import { tunePath } from "../workshop.ts";

/** What `train.py` is told. */
export interface Job {
  /** A model's name on Hugging Face, or its folder. */
  base: string;
  epochs: number;
  learningRate: number;
  maxLength: number;
}

export interface Run {
  id: string;
  folder: string;
}

/** The held-out loss. A book that holds nothing out has neither. */
export type Losses = { before?: number; after?: number };

/** All that another computer needs in order to train. */
export const RUN_FILES = ["book.jsonl", "job.json", ...Object.keys(PYTHON_FILES)];

const runNamed = (id: string, place: Place): Run => ({ id, folder: tunePath(place, "runs", id) });
const resultOf = ({ folder }: Run) => join(folder, "result.json");

export function openRun(book: Conversation[], job: Job, place: Place): Run {
  const files = { "book.jsonl": bookText(book), "job.json": JSON.stringify(job) };
  const run = runNamed(sha256(Object.values(files).join()).slice(0, 8), place);
  for (const [name, text] of Object.entries(files)) writeFileSafely(join(run.folder, name), text, { mode: 0o600 });
  writePython(run.folder);
  return run;
}

/** Keeps other processes out of a run for as long as the work takes. */
export async function holdingRun<T>(run: Run, work: () => Promise<T>): Promise<T> {
  const lock = tryLock(`${run.folder}.lock`);
  if ("heldBy" in lock) {
    throw new MercuryError(`Cannot use the run "${run.id}": process ${lock.heldBy} is working on it`);
  }
  return await work().finally(() => lock.release());
}

export const hasAdapter = ({ folder }: Run) => existsSync(join(folder, "out", "adapter", "adapter_model.safetensors"));

/** How a run ended, if it has. */
export function lossesOf(run: Run): Losses | undefined {
  const text = readText(resultOf(run));
  return text && hasAdapter(run) ? JSON.parse(text) : undefined;
}

/** Marks a run as finished, and as the one to install. */
export function finishRun(run: Run, losses: Losses, place: Place): void {
  writeFileSafely(resultOf(run), JSON.stringify(losses));
  writeFileSafely(tunePath(place, "latest"), run.id);
}

export function latestRun(place: Place): Run {
  const id = readText(tunePath(place, "latest"));
  if (id && lossesOf(runNamed(id, place))) return runNamed(id, place);
  throw new MercuryError("Cannot install: this project has no trained adapter; run mercury tune train");
}
