import { readdirSync, readFileSync } from "node:fs";
import process from "node:process";
import { attempt } from "../protocol/errors.ts";

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** macOS does not tell. */
  session?: number;
}

/** On Linux, the fields of a process's `stat` from its state on. Throws if there is no such process. */
export function statFields(pid: number | string): string[] {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  // The program's name comes before these fields, and may itself hold spaces and brackets.
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

/** The machine's living processes. Not for Windows. */
export function processTable(): ProcessRow[] {
  if (process.platform === "linux") return readdirSync("/proc").filter((name) => /^\d/.test(name)).flatMap(procRow);
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return psRows(spawnSync("/bin/ps", ["-axo", "stat=,pid=,ppid=,pgid="], { encoding: "utf8" }).stdout ?? "");
}

/** This process's parent, its parent, and so on up. Not for Windows. */
export function ancestors(): Set<number> {
  const parents = new Map(processTable().map(({ pid, parent }) => [pid, parent]));
  const found = new Set([process.ppid]);
  for (const pid of found) found.add(parents.get(pid) || pid);
  return found;
}

/** Whether a process has a terminal, in which Ctrl+Z may have paused it. Taken to, if the system will not say. */
export function hasTerminal(pid: number): boolean {
  if (process.platform === "linux") return attempt(() => statFields(pid)[4]) !== "0";
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return !spawnSync("/bin/ps", ["-o", "tty=", `-p${pid}`], { encoding: "utf8" }).stdout?.trim().startsWith("?");
}

function procRow(pid: string): ProcessRow[] {
  try {
    const [state, parent, group, session] = statFields(pid);
    if (state === "Z") return [];
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), session: Number(session) }];
  } catch {
    return []; // It ended while we looked.
  }
}

/** Reads the output of `ps -o stat=,pid=,ppid=,pgid=`. */
export function psRows(output: string): ProcessRow[] {
  return [...output.matchAll(/^ *[^Z\s]\S* +(\d+) +(\d+) +(\d+)/gm)]
    .map(([, pid, parent, group]) => ({ pid: Number(pid), parent: Number(parent), group: Number(group) }));
}

/** The rows that `isWanted` picks, and then all that descend from them. */
export function withDescendants(table: readonly ProcessRow[], isWanted: (row: ProcessRow) => boolean): ProcessRow[] {
  const members = new Set(table.filter(isWanted));
  for (const member of members) {
    for (const row of table) if (row.parent === member.pid) members.add(row);
  }
  return [...members];
}

/** Those of `groups` that still have members, and the groups that members moved to, as `timeout` and `setsid` do. */
export function livingGroups(table: readonly ProcessRow[], groups: readonly number[]): number[] {
  const members = withDescendants(table, (row) => groups.some((id) => id === row.group || id === row.session));
  return [...new Set(members.map((row) => row.group))];
}
