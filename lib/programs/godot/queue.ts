// One queue for every terminal, with no server: each job keeps a ticket in a folder, and each worker is a lock.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { UsageError } from "../../protocol/errors.ts";
import { type Identity, isAlive, ownIdentity } from "../../workspace/identity.ts";
import { type Lock, tryLock } from "../../workspace/lock.ts";
import type { Env } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import type { Project } from "./project.ts";
import { findRecord, isJobId, type JobFacts, PRIORITIES, removeTree, saveRecord } from "./records.ts";

/** How often a process looks at what the others have done. */
export const POLL_MS = 100;

export interface Ticket {
  job: JobFacts;
  owner: Identity;
  /** Whether it has a worker, and whether it wants one. Both may hold. */
  running: boolean;
  waiting: boolean;
}

/** Half the cores, from 1 to 3, unless `MERCURY_GODOT_WORKERS` says. */
export function workerCount({ MERCURY_GODOT_WORKERS: given }: Env, cores = availableParallelism()): number {
  if (!given) return Math.max(1, Math.min(3, Math.floor(cores / 2)));
  if (/^[1-9]\d?$/.test(given)) return Number(given);
  throw new UsageError(`Cannot use MERCURY_GODOT_WORKERS="${given}": give a whole number from 1 to 99`);
}

const ticketFile = ({ store }: Project, id: string) => join(store, "queue", `${id}.json`);

/** The jobs that have an entry in a folder of the store, oldest first. */
export function idsIn({ store }: Project, folder: "queue" | "runs"): string[] {
  const names = existsSync(join(store, folder)) ? readdirSync(join(store, folder)) : [];
  return names.map((name) => name.replace(/\.json$/, "")).filter(isJobId).sort();
}

/** The tickets of live jobs, in the order of service. A job whose process has died is recorded and cleared away. */
export function liveTickets(project: Project): Ticket[] {
  const live: Ticket[] = [];
  for (const id of idsIn(project, "queue")) {
    const ticket = readTicket(project, id);
    if (ticket && isAlive(ticket.owner)) live.push(ticket);
    else if (ticket) clearAbandoned(project, { ...ticket.job, id });
  }
  const rank = ({ job }: Ticket) => `${PRIORITIES.indexOf(job.priority)} ${job.queuedAt} ${job.id}`;
  return live.sort((a, b) => rank(a) < rank(b) ? -1 : 1);
}

function readTicket(project: Project, id: string): Ticket | undefined {
  try {
    return JSON.parse(readText(ticketFile(project, id)) ?? "");
  } catch {
    return undefined; // Its job has just ended, or a power cut tore it.
  }
}

function clearAbandoned(project: Project, job: JobFacts): void {
  if (!findRecord(project, job.id)) {
    saveRecord(project, { ...job, status: "abandoned", ok: false, complete: false, root: project.root });
    removeTree(project, job.id);
  }
  rmSync(ticketFile(project, job.id), { force: true });
}

/** A job's place in the queue, from which it takes a worker for each run of the engine. */
export class QueuePlace {
  readonly workers: number;
  #running = 0;
  #waiting = 0;
  #posted = "";

  constructor(private readonly project: Project, private readonly job: JobFacts) {
    this.workers = workerCount(project.place.env);
    this.#post();
  }

  /** Does `work` once no waiting job is ahead of this one. With `alone`, it holds every worker meanwhile. */
  async withWorker<T>(work: () => Promise<T>, signal: AbortSignal, { alone = false } = {}): Promise<T> {
    const locks = await this.#waitForTurn(alone ? this.workers : 1, signal);
    this.#running++;
    try {
      this.#post();
      return await work();
    } finally {
      this.#running--;
      for (const lock of locks) lock.release();
    }
  }

  leave(): void {
    rmSync(ticketFile(this.project, this.job.id), { force: true });
  }

  async #waitForTurn(wanted: number, signal: AbortSignal): Promise<Lock[]> {
    this.#waiting++;
    try {
      while (true) {
        signal.throwIfAborted();
        const next = liveTickets(this.project).find(({ job, waiting }) => waiting || job.id === this.job.id);
        const locks = next && next.job.id !== this.job.id ? undefined : this.#takeWorkers(wanted);
        if (locks) return locks;
        this.#post();
        await pause(POLL_MS);
      }
    } finally {
      this.#waiting--;
    }
  }

  /** All that are wanted, or none. */
  #takeWorkers(wanted: number): Lock[] | undefined {
    const locks: Lock[] = [];
    for (let worker = 1; worker <= this.workers; worker++) {
      const lock = tryLock(join(this.project.store, "workers", String(worker)));
      if ("release" in lock && locks.push(lock) === wanted) return locks;
    }
    for (const lock of locks) lock.release();
  }

  #post(): void {
    const ticket: Ticket = {
      job: this.job,
      owner: ownIdentity(),
      running: this.#running > 0,
      waiting: this.#waiting > 0,
    };
    const text = JSON.stringify(ticket);
    if (text !== this.#posted) writeFileSafely(ticketFile(this.project, this.job.id), text);
    this.#posted = text;
  }
}
