// Wall time, CPU time and peak memory of a command and all its descendants. The caller is process 1 of a namespace, so
// every other process there belongs to the command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Figures, Job } from "./job.ts";

const POLL_MS = 25;
const CLOCK_TICK_MS = 10;

/** Bash gives times to the millisecond, and GNU time the true peak of the largest process. `$0` is a folder. */
const STOPWATCH = `
TIMEFORMAT='%3R %3U %3S'
exec 2>"$0/seconds"
time /usr/bin/time --quiet --format %M --output "$0/peak" "$@" <"$0/stdin" >"$0/stdout" 2>"$0/stderr"`;
const STOPWATCH_PROCESSES = 2;

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

/** Oldest first. */
const otherProcesses = () => readdirSync("/proc").map(Number).filter((pid) => pid > 1).sort((a, b) => a - b);

/** Empty for a process that has gone since it was listed. */
function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

const residentKb = (pid: number) => Number(procFile(pid, "status").match(/^VmRSS:\s+(\d+)/m)?.[1] ?? 0);

/** As `residentKb`, but a page that several processes share is divided among them. */
const proportionalKb = (pid: number) => Number(procFile(pid, "smaps_rollup").match(/^Pss:\s+(\d+)/m)?.[1] ?? 0);

/** A process's own user and system time, and that of the children it has waited for. */
function cpuMsOf(pid: number): number {
  const stat = procFile(pid, "stat");
  const afterName = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return sum(afterName.slice(11, 15).map(Number)) * CLOCK_TICK_MS;
}

/** The CPU time so far, and the memory now, of all that was started after a process and still runs. */
export function costAfter(pid: number): Figures {
  const later = otherProcesses().filter((other) => other > pid);
  if (later.length === 0) return {};
  const total = (of: (pid: number) => number) => sum(later.map(of));
  return { cpuMs: total(cpuMsOf), memoryMb: total(residentKb) / 1024, pssMb: total(proportionalKb) / 1024 };
}

/** A process counts from its second sighting: until a fork has exec'd, it shows its parent's memory as its own. */
function* treeSizesKb(): Generator<number, never> {
  let before = new Set<number>();
  while (true) {
    const now = new Set(otherProcesses().slice(STOPWATCH_PROCESSES));
    yield sum([...now.intersection(before)].map(residentKb));
    before = now;
  }
}

/** Runs a job to its end. `folder` takes its input and output. */
export async function measure({ argv, env, stdin = "" }: Job, folder: string) {
  writeFileSync(join(folder, "stdin"), stdin);
  const sizes = treeSizesKb();
  let treeKb = 0;
  const polling = setInterval(() => (treeKb = Math.max(treeKb, sizes.next().value)), POLL_MS);
  const [code] = await once(spawn("bash", ["-c", STOPWATCH, folder, ...argv], { env, stdio: "ignore" }), "exit");
  clearInterval(polling);

  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  const [wallMs, ...waitedForMs] = read("seconds").split(" ").map((seconds) => Number(seconds) * 1000);
  const leftRunningMs = otherProcesses().map(cpuMsOf);
  const memoryMb = Math.max(treeKb, Number(read("peak"))) / 1024;
  const figures = { wallMs, cpuMs: sum([...waitedForMs, ...leftRunningMs]), memoryMb };
  return { code, stdout: read("stdout"), stderr: read("stderr"), figures };
}
