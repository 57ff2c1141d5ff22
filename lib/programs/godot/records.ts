// What jobs leave under `.mercury/engine`.
import { join } from "node:path";
import { MercuryError, messageOf, UsageError } from "../../protocol/errors.ts";
import { ignoreInGit } from "../../workspace/project.ts";
import { readText } from "../../workspace/read-text.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import { remove, stagingOf } from "./frozen-tree.ts";
import type { Project } from "./project.ts";

/** Most urgent first. */
export const PRIORITIES = ["verifier", "fold-gate", "lane-gate", "profile"] as const;
export type Priority = (typeof PRIORITIES)[number];

/** What is known of a job from the moment that it is queued. */
export interface JobFacts {
  id: string;
  kind: "run" | "check" | "capture" | "tour" | "profile";
  label?: string;
  priority: Priority;
  /** The `--tree` value. */
  tree: string;
  queuedAt: string;
}

export interface Frame {
  /** The tour's step, or the suite, that it came from. */
  name: string;
  path: string;
}

/** A job's `result.json`. Each kind of job adds its own findings. */
export interface JobRecord extends JobFacts {
  /** `abandoned` means that its process was killed. */
  status: "passed" | "failed" | "cancelled" | "abandoned";
  ok: boolean;
  complete: boolean;
  root: string;
  error?: string;
  frames?: Frame[];
  [finding: string]: unknown;
}

/** The UTC time, then chance: ids sort by age. */
export function newId(): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${crypto.randomUUID().slice(0, 6)}`;
}

/** Only names of this shape become paths, since a cloned project can ship a store of its own. */
export const isJobId = (text: string) => /^\d{8}-\d{6}-[\da-f]{6}$/.test(text);

export function runFolder({ store }: Project, id: string): string {
  if (!isJobId(id)) throw new UsageError(`Cannot find the job "${id}": see mercury godot jobs for the ids`);
  return join(store, "runs", id);
}

export const treeFolder = ({ store }: Project, id: string) => join(store, "trees", id);

/** Holds the user directories and whatever else a job needs only while it runs. */
export const scratchOf = (project: Project, id: string) => `${treeFolder(project, id)}.scratch`;

export function removeTree(project: Project, id: string): void {
  const tree = treeFolder(project, id);
  [tree, stagingOf(tree), scratchOf(project, id)].forEach(remove);
}

/** Call it before writing to the store. */
export const hideStoreFromGit = ({ root }: Project) => ignoreInGit(root, "engine");

export function saveRecord(project: Project, record: JobRecord): void {
  writeFileSafely(join(runFolder(project, record.id), "result.json"), `${JSON.stringify(record, null, 2)}\n`);
}

/** A finished job's record. */
export function findRecord(project: Project, id: string): JobRecord | undefined {
  const file = join(runFolder(project, id), "result.json");
  try {
    return JSON.parse(readText(file) ?? "null") ?? undefined;
  } catch (cause) {
    throw new MercuryError(`Cannot read "${file}": ${messageOf(cause)}; delete its folder`, "command", { cause });
  }
}
