// Ends stale processes one at a time, by the gentlest means that works.
import process from "node:process";
import { codeOf, messageOf } from "../../protocol/errors.ts";
import { sleep } from "../../protocol/waiting.ts";
import { standingOf } from "../../workspace/identity.ts";
import type { Place } from "../../workspace/place.ts";
import { forget, HEARTBEAT_MS, type Registration, registrationAt, registrations } from "../../workspace/registry.ts";
import { askDaemon } from "./ask-daemon.ts";
import { entryOf, type ProcessEntry } from "./processes.ts";

export interface Ending extends Pick<ProcessEntry, "pid" | "kind"> {
  /** One that is `spared` was no longer stale, or no longer the same process, when its turn came. */
  outcome: "ended" | "spared" | "failed";
  /** The means that were used, in order. */
  steps: string[];
  detail?: string;
}

const GRACE_MS = 2000;
const POLL_MS = 20;
const END_WATCH_MS = HEARTBEAT_MS * 1.5;

/** Each says whether it was put to use. */
const MEANS: Record<string, (target: Registration, place: Place) => boolean | Promise<boolean>> = {
  daemon: throughDaemon,
  SIGTERM(target) {
    if (!signal(target, "SIGTERM")) return false;
    // A suspended process hears nothing until it goes on.
    if (standingOf(target) === "suspended") signal(target, "SIGCONT");
    return true;
  },
  SIGKILL: (target) => signal(target, "SIGKILL"),
};

/** Signals a process only if its identity can be read this instant, and is the registered one. */
function signal(target: Registration, name: "SIGTERM" | "SIGCONT" | "SIGKILL"): boolean {
  try {
    return ["running", "suspended"].includes(standingOf(target)) && process.kill(target.pid, name);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return false;
    throw error;
  }
}

async function throughDaemon({ pid, kind }: Registration, place: Place): Promise<boolean> {
  if (kind !== "daemon" && kind !== "session") return false;
  let isAsked = false;
  await askDaemon(place, async (link) => {
    const status = await link.request("daemon/status", {});
    const sessions = status.sessions.filter((each) => each.pid === pid);
    isAsked = sessions.length > 0 || status.pid === pid;
    if (sessions.length > 0) await Promise.all(sessions.map(({ id }) => link.request("session/park", { id })));
    else if (isAsked) await link.request("daemon/stop", {});
  });
  return isAsked;
}

const isOver = (target: Registration) => ["gone", "replaced"].includes(standingOf(target));

async function endsWithin(ms: number, target: Registration): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!isOver(target) && performance.now() < deadline) await sleep(POLL_MS);
  return isOver(target);
}

async function end(listed: Registration, place: Place): Promise<Ending> {
  const ending = { pid: listed.pid, kind: listed.kind ?? "unknown", steps: [] as string[] } as const;
  const target = registrationAt(listed.file);
  const entry = target && entryOf(target, place);
  if (!target || entry?.classification !== "stale") {
    return { ...ending, outcome: "spared", detail: entry?.reason ?? "it has ended by itself" };
  }
  try {
    for (const [name, use] of Object.entries(MEANS)) {
      const isUsed = await use(target, place);
      if (isUsed) ending.steps.push(name);
      if (await endsWithin(isUsed ? GRACE_MS : 0, target)) return { ...ending, outcome: "ended" };
    }
    return { ...ending, outcome: "failed", detail: "it still runs, or its identity can no longer be read" };
  } catch (error) {
    return { ...ending, outcome: "failed", detail: messageOf(error) };
  }
}

/** Ends those of the listed processes that are stale, and drops the registrations that name no process of ours. */
export async function endStale(place: Place, listed: readonly ProcessEntry[]): Promise<Ending[]> {
  const isListedStale = ({ pid, start }: Registration) =>
    listed.some((entry) => entry.classification === "stale" && entry.pid === pid && entry.startToken === start);
  const targets = registrations(place).filter(isListedStale).sort((one, other) => one.pid - other.pid);
  // Just after a computer wakes, every heartbeat is old. A healthy process proves itself in this time.
  if (targets.length > 0) await sleep(END_WATCH_MS);
  const endings: Ending[] = [];
  for (const target of targets) endings.push(await end(target, place));
  registrations(place).filter(isOver).forEach(forget);
  return endings;
}
