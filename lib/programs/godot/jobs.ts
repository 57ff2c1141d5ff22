// Looking at jobs and ending them, from any terminal.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { MercuryError, UsageError } from "../../protocol/errors.ts";
import { readText } from "../../workspace/read-text.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import type { Project } from "./project.ts";
import { idsIn, liveTickets, POLL_MS, type Ticket, workerCount } from "./queue.ts";
import { findRecord, type JobRecord, runFolder } from "./records.ts";

const RECENT_JOBS = 10;
const CANCEL_PATIENCE_MS = 15_000;

/** A job cancels itself when this file appears. So no signal is sent, and no reused pid can be hit. */
export const cancelFile = (project: Project, id: string) => join(runFolder(project, id), "cancel");

const describe = ({ job, owner, running }: Ticket) => ({
  ...job,
  status: running ? "running" : "queued",
  pid: owner.pid,
});

const liveJob = (project: Project, id: string) => liveTickets(project).find(({ job }) => job.id === id);

/** The jobs that run, those that wait in their order, and the latest that have ended. */
export function listJobs(project: Project) {
  const live = liveTickets(project).map(describe);
  const ended = idsIn(project, "runs").filter((id) => !live.some((job) => job.id === id));
  const records = ended.slice(-RECENT_JOBS).reverse().flatMap((id) => findRecord(project, id) ?? []);
  return {
    workers: workerCount(project.place.env),
    running: live.filter(({ status }) => status === "running"),
    queued: live.filter(({ status }) => status === "queued"),
    recent: records.map(({ id, kind, label, status, queuedAt }) => ({ id, kind, label, status, queuedAt })),
  };
}

/** The record of a job that has ended. */
export function recordOf(project: Project, id: string): JobRecord {
  const record = findRecord(project, id);
  if (record) return record;
  throw new UsageError(`Cannot find a finished job "${id}": see mercury godot jobs`);
}

/** A job's record, or its place in the queue if it has not ended. `tail` adds the last lines of each log. */
export function jobResult(project: Project, id: string, tail?: number) {
  const ticket = liveJob(project, id);
  const result = ticket ? { ...describe(ticket), ok: false, complete: false } : recordOf(project, id);
  if (tail === undefined) return result;
  const folder = runFolder(project, id);
  const logs = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".log")).sort() : [];
  const lastLines = (name: string) => (readText(join(folder, name)) ?? "").trimEnd().split("\n").slice(-tail);
  return { ...result, tails: Object.fromEntries(logs.map((name) => [name, lastLines(name)])) };
}

/** Cancels a job and waits for it to end. It is not `ok` if the job had ended by itself. */
export async function cancelJob(project: Project, id: string) {
  if (liveJob(project, id)) writeFileSafely(cancelFile(project, id), "");
  const deadline = performance.now() + CANCEL_PATIENCE_MS;
  for (let ticket; (ticket = liveJob(project, id)); await pause(POLL_MS)) {
    if (performance.now() < deadline) continue;
    throw new MercuryError(`Cannot cancel "${id}": process ${ticket.owner.pid} does not answer; resume it or end it`);
  }
  const { status } = recordOf(project, id);
  return { id, ok: status === "cancelled", status };
}
