// The life of a job: queue it, freeze its tree, do its work, record what happened and clear up.
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { MercuryError, messageOf, UsageError } from "../../protocol/errors.ts";
import { childEnv } from "../../tools/child-env.ts";
import type { Env } from "../../workspace/place.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import type { Dialect } from "./dialects.ts";
import { withDisplay } from "./display.ts";
import { type Engine, findEngine, userFolderEnv } from "./find-engine.ts";
import { freeze, remove, resolveSource, type Source } from "./frozen-tree.ts";
import { cancelFile } from "./jobs.ts";
import { type Project, projectFacts } from "./project.ts";
import { POLL_MS, QueuePlace } from "./queue.ts";
import * as records from "./records.ts";
import { type EngineRun, runEngine, type RunOptions } from "./run-engine.ts";

const IMPORT_TIMEOUT_MS = 30 * 60_000;

/** What every kind of job takes. */
export interface JobOptions {
  tree: string;
  priority: records.Priority;
  label?: string;
  keepTree?: boolean;
  signal: AbortSignal;
  /** Called once the tree is frozen. From then on, edits do not reach the job. */
  onFrozen(id: string): void;
}

/** What a kind of job has found. It is filled in as the work goes, so that a cancelled job keeps its part. */
export type Findings = Pick<records.JobRecord, "ok" | "frames"> & { complete?: boolean };

interface Launch extends Pick<RunOptions, "timeoutMs" | "onLine" | "patient"> {
  /** Names the log. */
  name: string;
  words: string[];
  /** The variables that `withDisplay` gave. Without them the run is headless. */
  display?: Env;
  env?: Env;
}

/** Runs a job to its end. Wrong usage throws and leaves nothing behind; any other ending is a stored record. */
export async function runJob(
  project: Project,
  kind: records.JobFacts["kind"],
  options: JobOptions,
  findings: Findings,
  work: (job: Job) => Promise<void>,
): Promise<records.JobRecord> {
  const { tree, priority, label } = options;
  const source = await resolveSource(project, tree);
  const facts = { id: records.newId(), kind, label, priority, tree, queuedAt: new Date().toISOString() };
  records.hideStoreFromGit(project);
  const job = new Job(project, facts, source, options.signal);
  let record: records.JobRecord | undefined;
  try {
    const error = await attempt(job, options, work);
    const complete = !job.signal.aborted && error === undefined && findings.complete !== false;
    const ok = complete && findings.ok;
    const verdict = ok ? "passed" : "failed";
    record = {
      ...facts,
      status: job.signal.aborted ? "cancelled" : verdict,
      error,
      root: project.root,
      commit: source.commit,
      executable: job.engine?.executable,
      version: job.engine?.version,
      keptTree: options.keepTree ? job.tree : undefined,
      ...findings,
      ok,
      complete,
    };
    records.saveRecord(project, record);
    return record;
  } finally {
    if (!record) remove(job.folder);
    job.close({ keepTree: record?.keptTree !== undefined });
  }
}

/** Returns what went wrong, if something did that belongs in the record. */
async function attempt(job: Job, { onFrozen }: JobOptions, work: (job: Job) => Promise<void>) {
  try {
    await freeze(job.project, job.source, job.tree);
    onFrozen(job.id);
    await work(job);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (!job.signal.aborted) return messageOf(error);
  }
}

/** What a job's work is done with. */
export class Job {
  readonly id: string;
  /** The frozen project. */
  readonly tree: string;
  /** Where its record, logs and pictures stay. */
  readonly folder: string;
  readonly signal: AbortSignal;
  /** The engine of its latest run. */
  engine: Engine | undefined;
  readonly #engines = new Map<boolean, Promise<Engine>>();
  readonly #scratch: string;
  readonly #queue: QueuePlace;
  readonly #env: Env;
  readonly #cancelWatch: ReturnType<typeof setInterval>;
  #launches = 0;
  #drivers = 0;

  constructor(readonly project: Project, facts: records.JobFacts, readonly source: Source, signal: AbortSignal) {
    this.id = facts.id;
    this.tree = records.treeFolder(project, this.id);
    this.folder = records.runFolder(project, this.id);
    this.#scratch = records.scratchOf(project, this.id);
    this.#env = engineEnv(project.place.env);
    this.#queue = new QueuePlace(project, facts);
    mkdirSync(this.folder, { recursive: true });

    const cancelled = new AbortController();
    this.signal = AbortSignal.any([signal, cancelled.signal]);
    this.#cancelWatch = setInterval(() => existsSync(cancelFile(project, this.id)) && cancelled.abort(), POLL_MS);
  }

  /** Finds the engine, and has it import the tree's assets. Call it before the first `launch`. */
  async prepare(): Promise<Dialect> {
    const { dialect } = await this.findEngine(false);
    if (dialect.overrides) appendFileSync(join(this.tree, "override.cfg"), `\n${dialect.overrides}\n`);
    const launch = { name: "import", words: dialect.importFlags, timeoutMs: IMPORT_TIMEOUT_MS, patient: true };
    // The editor often crashes or complains on its way out of a good import. A bad one shows in the runs that follow.
    const { timedOut, log } = await this.withWorker(() => this.launch(launch));
    if (timedOut) throw new MercuryError(`Cannot import the project: the engine did not finish; see "${log}"`);
    return dialect;
  }

  findEngine(display: boolean): Promise<Engine> {
    const { configVersion } = projectFacts(this.tree);
    const engine = this.#engines.get(display) ?? findEngine(this.project, { configVersion, display, env: this.#env });
    this.#engines.set(display, engine);
    return engine;
  }

  /** Runs the engine on the tree, with an empty user directory. Call it with a worker. */
  async launch({ name, words, display, env, ...rest }: Launch): Promise<EngineRun> {
    const stem = `${String(this.#launches++).padStart(2, "0")}-${safeName(name)}`;
    const userFolder = join(this.#scratch, stem);
    mkdirSync(userFolder, { recursive: true });
    const { executable, dialect } = this.engine = await this.findEngine(display !== undefined);
    const mode = display ? [] : dialect.headlessFlags;
    return runEngine([executable, ...mode, "--audio-driver", "Dummy", "--path", this.tree, ...words], {
      ...rest,
      cwd: this.tree,
      env: { ...this.#env, ...userFolderEnv(this.project.place.platform, userFolder), ...display, ...env },
      signal: this.signal,
      log: join(this.folder, `${stem}.log`),
    });
  }

  /** Puts a script of ours in the tree, and returns the words that run it. Godot 4 raises no warnings under `addons`. */
  driver(code: string): string[] {
    const path = `addons/mercury_driver/driver_${this.#drivers++}.gd`;
    writeFileSafely(join(this.tree, path), code);
    return ["--script", `res://${path}`];
  }

  withWorker<T>(work: () => Promise<T>, options?: { alone: boolean }): Promise<T> {
    return this.#queue.withWorker(work, this.signal, options);
  }

  /** Does `work` for each item with a worker, at most `limit` at once. It ends only when none is still going. */
  async forEach<T>(items: T[], work: (item: T) => Promise<void>, limit = Infinity): Promise<void> {
    const pending = [...items];
    const lanes = Array.from({ length: Math.min(limit, this.#queue.workers) }, async () => {
      for (let item; (item = pending.shift()) !== undefined;) await this.withWorker(work.bind(null, item));
    });
    await Promise.allSettled(lanes);
    await Promise.all(lanes);
  }

  /** Gives `work` a display if one is `wanted`. */
  async withDisplay<T>(wanted: boolean | undefined, work: (display?: Env) => Promise<T>): Promise<T> {
    return await (wanted ? withDisplay({ ...this.project.place, env: this.#env }, this.#scratch, work) : work());
  }

  close({ keepTree }: { keepTree: boolean }): void {
    clearInterval(this.#cancelWatch);
    try {
      remove(cancelFile(this.project, this.id));
      if (keepTree) remove(this.#scratch);
      else records.removeTree(this.project, this.id);
    } finally {
      this.#queue.leave();
    }
  }
}

function engineEnv(env: Env): Env {
  const { LANG = "C", ...rest } = childEnv(env, {}, false);
  // Godot 3 logs an error for the C locale, which containers have, and that would fail every suite.
  return /^(C|POSIX)\b/.test(LANG) ? rest : { ...rest, LANG };
}

/** A user's name for something, as part of a file name. */
export const safeName = (name: string) => name.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(-60);
