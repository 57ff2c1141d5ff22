// Keeps track of all that a child has started, so that none of it outlives us.
import { runtime } from "#runtime";
import { win32 } from "node:path";
import process from "node:process";
import { sleep } from "../protocol/waiting.ts";
import type { Spawned } from "../runtime/runtime.ts";
import type { Env } from "./place.ts";
import { livingGroups, processTable } from "./process-table.ts";
import { currentTenant } from "./tenant.ts";
import { startWatchdog, tellWatchdog } from "./watchdog.ts";

const TERM_GRACE_MS = 1000;
const POLL_MS = 10;
const SWEEP_MS = 1000;

// Windows has no groups. There, a job object of the runtime's ends our children when we end.
const HAS_GROUPS = process.platform !== "win32";

const trees = new Set<ProcessTree>();
let sweepTimer: ReturnType<typeof setTimeout> | undefined;

/** Returns whether the group has members. */
function signalGroup(group: number, signal: "SIGTERM" | "SIGKILL" | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

const allGroups = () => [...trees].flatMap((tree) => tree.groups);

/** A mark is also inherited by a daemon that detaches, so it counts only until the child's number is known. */
const allMarks = () => [...trees].filter((tree) => tree.isStarting).map((tree) => tree.mark);
const newMark = () => crypto.randomUUID().slice(-12);

/** The watchdog is told the next child's mark ahead of time, so that starting a child need not wait on telling it. */
let nextMark: string | undefined;

function report(): void {
  tellWatchdog(allGroups(), [...allMarks(), nextMark ??= newMark()]);
}

function sweepSoon(): void {
  if (sweepTimer) return;
  sweepTimer = setTimeout(sweep, SWEEP_MS);
  sweepTimer.unref();
}

/** Forgets groups that have emptied, before the system reuses their numbers. */
function sweep(): void {
  sweepTimer = undefined;
  for (const tree of trees) tree.prune();
  report();
  if ([...trees].some((tree) => tree.rootExited)) sweepSoon();
}

process.on("exit", () => {
  tellWatchdog(allGroups(), allMarks());
  for (const group of allGroups()) signalGroup(group, "SIGTERM");
});

const ownTrees = () => [...trees].filter(({ tenant }) => tenant === currentTenant());

/** The process groups of this session's children. */
export const ownGroups = (): number[] => ownTrees().flatMap((tree) => tree.groups);

/** Ends all that this session has started, for when its process goes on. */
export async function endChildren(): Promise<void> {
  await Promise.allSettled(ownTrees().map((tree) => tree.end()));
}

/** Whether a child that has exited left something running, as `job &` does. */
export function hasStrayJobs(): boolean {
  return ownTrees().some((tree) => tree.rootExited && tree.groups.some((group) => signalGroup(group, 0)));
}

/** The words that end a process and its descendants on Windows. */
export function taskkillCommand(pid: number, env: Env): string[] {
  return [win32.join(env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe"), "/pid", String(pid), "/t", "/f"];
}

/** A child and its descendants. */
export class ProcessTree {
  readonly tenant = currentTenant();
  groups: number[] = [];
  rootExited = false;
  /** Stands in the environment of its processes, and of no others. */
  mark = "";
  #pid = 0;
  #ending: Promise<void> | undefined;
  #callOff: (() => void) | undefined;

  constructor(private readonly env: Env) {}

  /** Starts the child, with the environment that `spawn` is given. The watchdog hears of it before it exists. */
  async start(spawn: (env: Env) => Promise<Spawned>): Promise<Spawned> {
    if (this.tenant?.hasEnded) throw new Error("its session has ended");
    if (HAS_GROUPS) {
      await startWatchdog();
      if (nextMark === undefined) report();
      [this.mark, nextMark] = [nextMark!, undefined];
    }
    trees.add(this);
    try {
      const child = await spawn({ ...this.env, MERCURY_PROCESS_MARK: this.mark });
      this.#pid = child.pid;
      if (HAS_GROUPS) this.groups = [child.pid];
      // It may start too late for `endChildren`.
      this.#callOff = this.tenant?.atEnd(() => void this.#end().catch(() => {}));
      return child;
    } catch (error) {
      trees.delete(this);
      throw error;
    } finally {
      report();
    }
  }

  get isStarting(): boolean {
    return this.#pid === 0;
  }

  get alive(): boolean {
    return !this.rootExited || this.groups.length > 0;
  }

  /** `search` also finds what has moved to other groups, at the price of reading the process table. */
  noteRootExit(search: boolean): void {
    this.rootExited = true;
    if (search && HAS_GROUPS) this.#search();
    this.prune();
    if (this.alive) report();
    if (HAS_GROUPS) sweepSoon();
  }

  prune(): void {
    this.groups = this.groups.filter((group) => signalGroup(group, 0));
    if (this.alive) return;
    trees.delete(this);
    this.#callOff?.();
  }

  /** Asks every process to end, and kills those that have not after a second. */
  end(): Promise<void> {
    return this.#ending ??= this.#end();
  }

  #end(): Promise<void> {
    return HAS_GROUPS ? this.#endGroups() : this.#endOnWindows();
  }

  #search(): boolean {
    if (this.groups.length > 0) this.groups = livingGroups(processTable(), this.groups);
    return this.groups.length > 0;
  }

  async #endGroups(): Promise<void> {
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      const deadline = performance.now() + TERM_GRACE_MS;
      if (this.#search()) this.groups.forEach((group) => signalGroup(group, signal));
      while (this.#search() && performance.now() < deadline) await sleep(POLL_MS);
    }
    this.prune();
    report();
  }

  async #endOnWindows(): Promise<void> {
    if (this.rootExited) return;
    const taskkill = await runtime.spawn(taskkillCommand(this.#pid, this.env), { cwd: "\\", env: this.env });
    await taskkill.exited;
  }
}
