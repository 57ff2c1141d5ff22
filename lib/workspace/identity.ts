// A pid alone does not name a process, since the system hands it out again. A pid and its start do.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import process from "node:process";
import { attempt, codeOf } from "../protocol/errors.ts";
import { statFields } from "./process-table.ts";

export interface Identity {
  pid: number;
  /**
   * On Linux, the boot and the clock tick at which it started. Elsewhere asking costs a child process, so this is a
   * moment at which it was running: whatever holds the pid and started later is another process. Safe in a file name.
   */
  start: string;
}

/** Covers the coarse clocks that macOS and Windows report starts with. */
const CLOCK_SLACK_MS = 1000;

let own: Identity | undefined;
let boot: string | undefined;

/** This process. */
export function ownIdentity(): Identity {
  return own ??= identityOf(process.pid) ?? { pid: process.pid, start: "" };
}

/** The process that holds a pid now, if one does. Starts no child on any platform. */
export function identityOf(pid: number): Identity | undefined {
  if (!isTaken(pid)) return undefined;
  const start = process.platform === "linux" ? linuxStart(pid) : String(Date.now());
  return start === undefined ? undefined : { pid, start };
}

/** Whether that very process still runs. A zombie does not. One that the system will not describe is taken to. */
export function isAlive({ pid, start }: Identity): boolean {
  if (pid === process.pid && start === ownIdentity().start) return true;
  if (!isTaken(pid)) return false;
  if (process.platform === "linux") return linuxStart(pid) === start;
  return ranAt(Number(start), askSystem(pid));
}

/** What has become of a process. `replaced` means that another has its pid. */
export type Standing = "running" | "suspended" | "gone" | "replaced" | "unreadable";

/** As `isAlive`, but it takes nothing on trust, so that its answer can be grounds for a signal. */
export function standingOf({ pid, start }: Identity): Standing {
  if (!isTaken(pid)) return "gone";
  const standing = process.platform === "linux" ? linuxStanding(pid, start) : standingIn(askSystem(pid), start);
  return standing === "unreadable" && !isTaken(pid) ? "gone" : standing;
}

/** The standing that an answer to `startQuery` proves. */
export function standingIn(answer: string, start: string): Standing {
  const { state, startedAt } = parseAnswer(answer);
  if (!/^\d+$/.test(start) || Number.isNaN(startedAt)) return "unreadable";
  return standingBy(state, startedAt <= Number(start) + CLOCK_SLACK_MS);
}

function linuxStanding(pid: number, start: string): Standing {
  const stat = attempt(() => linuxStat(pid));
  return stat && start ? standingBy(stat.state, stat.start === start) : "unreadable";
}

function standingBy(state: string, isSame: boolean): Standing {
  if (/^[ZX]/.test(state)) return "gone";
  if (!isSame) return "replaced";
  return /^T/i.test(state) ? "suspended" : "running";
}

function askSystem(pid: number): string {
  const [program, ...words] = startQuery(process.platform, pid);
  const { stdout } = process.getBuiltinModule("node:child_process").spawnSync(program, words, {
    // Windows looks for a program in the working folder first, and that folder may not be trusted.
    cwd: dirname(process.execPath),
    encoding: "utf8",
    windowsHide: true,
  });
  return stdout ?? "";
}

function isTaken(pid: number): boolean {
  if (!Number.isSafeInteger(pid) || pid <= 0) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

function linuxStart(pid: number): string | undefined {
  const stat = linuxStat(pid);
  return stat && !/^[ZX]/.test(stat.state) ? stat.start : undefined;
}

function linuxStat(pid: number): { state: string; start: string } | undefined {
  let fields: string[];
  try {
    fields = statFields(pid);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESRCH") return undefined;
    throw error;
  }
  boot ??= readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
  return { state: fields[0]!, start: `${boot}.${fields[19]}` };
}

/** The command that prints a process's state and then its start in UTC, on macOS or Windows. */
export function startQuery(platform: string, pid: number): [string, ...string[]] {
  if (platform !== "win32") return ["/usr/bin/env", "LC_ALL=C", "TZ=UTC", "/bin/ps", "-o", "stat=,lstart=", `-p${pid}`];
  const created = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate`;
  const script = `'R ' + ${created}.ToUniversalTime().ToString('u').TrimEnd('Z')`;
  return ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", script];
}

/** Whether an answer to `startQuery` can describe a live process that was already running at `moment`. */
export function ranAt(moment: number, answer: string): boolean {
  const { state, startedAt } = parseAnswer(answer);
  return !state.startsWith("Z") && !(startedAt > moment + CLOCK_SLACK_MS);
}

function parseAnswer(answer: string): { state: string; startedAt: number } {
  const [state = "", ...date] = answer.trim().split(/\s+/);
  // Date.parse finds a date in nearly any words, such as those of an error.
  const hasTime = date.some((word) => /^\d\d:\d\d:\d\d$/.test(word));
  return { state, startedAt: hasTime ? Date.parse(`${date.join(" ")} UTC`) : NaN };
}
