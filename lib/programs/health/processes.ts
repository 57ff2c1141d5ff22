// Mercury's own processes, judged from their registrations and never from who started them.
import process from "node:process";
import { attempt, messageOf } from "../../protocol/errors.ts";
import { identityOf, type Standing, standingOf } from "../../workspace/identity.ts";
import type { Place } from "../../workspace/place.ts";
import { hasTerminal } from "../../workspace/process-table.ts";
import { type ProcessKind, type Registration, registrations } from "../../workspace/registry.ts";

const CLASSES = ["running", "stale", "cannot-end", "not-ours"] as const;
export type Classification = (typeof CLASSES)[number];

interface Judgement {
  classification: Classification;
  reason: string;
}

export interface ProcessEntry extends Judgement {
  pid: number;
  startToken: string;
  kind: ProcessKind | "unknown";
  folder?: string;
  heartbeatAt: string;
}

interface ProcessListing {
  readAt: string;
  /** False when the registry could not be read. */
  complete: boolean;
  counts: Record<Classification, number>;
  summary: string;
  lines: string[];
  entries: ProcessEntry[];
}

const STALE_AFTER_MS = 60_000;

/** Others depend on these, so one that is suspended is a fault even if it was paused with Ctrl+Z. */
const DETACHED: readonly unknown[] = ["daemon", "session", "service"] satisfies ProcessKind[];

interface Facts {
  kind?: string;
  silentMs: number;
  standing: Standing;
  maySignal: boolean;
  /** Whether it is suspended in a terminal. */
  isPaused: boolean;
}

/** The class of a registered process. Nothing for one that has gone. */
export function classify(
  { kind, silentMs, standing, maySignal, isPaused }: Facts,
): Judgement | undefined {
  if (standing === "gone") return undefined;
  if (standing === "replaced") return { classification: "not-ours", reason: "another process has its pid now" };
  if (silentMs < STALE_AFTER_MS) return { classification: "running", reason: "its heartbeat is fresh" };
  if (isPaused && !DETACHED.includes(kind)) {
    return { classification: "running", reason: "it is suspended, and can be resumed in its terminal" };
  }
  const silence = `no heartbeat for ${Math.floor(silentMs / 60_000)} min`;
  if (standing !== "unreadable" && maySignal) return { classification: "stale", reason: silence };
  const obstacle = standing === "unreadable" ? "its identity cannot be read" : "it belongs to another user";
  return { classification: "cannot-end", reason: `${silence}, and ${obstacle}` };
}

/** A registration's entry, from what the system says of its process now. */
export function entryOf(registration: Registration, { platform }: Place): ProcessEntry | undefined {
  const { pid, start, kind, folder, beatAt } = registration;
  const silentMs = Date.now() - beatAt;
  // Beyond Linux an identity costs a child process, and a heartbeat already says enough for a listing.
  const isBeating = platform !== "linux" && silentMs < STALE_AFTER_MS && identityOf(pid) !== undefined;
  const standing = isBeating ? "running" : standingOf(registration);
  const maySignal = standing !== "gone" && attempt(() => process.kill(pid, 0)) === true;
  const isPaused = standing === "suspended" && hasTerminal(pid);
  const judgement = classify({ kind, silentMs, standing, maySignal, isPaused });
  const heartbeatAt = new Date(beatAt).toISOString();
  return judgement && { pid, startToken: start, kind: kind ?? "unknown", folder, heartbeatAt, ...judgement };
}

export const lineOf = ({ pid, kind, classification, reason }: ProcessEntry) =>
  `${kind} ${pid}: ${classification}; ${reason}`;

/** Lists the processes of this config home. It changes nothing. */
export function listProcesses(place: Place): ProcessListing {
  try {
    return listingOf(registrations(place).flatMap((registration) => entryOf(registration, place) ?? []));
  } catch (error) {
    return { ...listingOf([]), complete: false, summary: `Cannot read the registry: ${messageOf(error)}` };
  }
}

function listingOf(entries: ProcessEntry[]): ProcessListing {
  entries.sort((one, other) => one.pid - other.pid);
  const countOf = (name: Classification) => entries.filter(({ classification }) => classification === name).length;
  return {
    readAt: new Date().toISOString(),
    complete: true,
    counts: Object.fromEntries(CLASSES.map((name) => [name, countOf(name)])) as ProcessListing["counts"],
    summary: CLASSES.filter(countOf).map((name) => `${countOf(name)} ${name}`).join(", ") || "none",
    lines: entries.map(lineOf),
    entries,
  };
}
