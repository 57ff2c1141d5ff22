// The one way to start another program.
import { runtime } from "#runtime";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import process from "node:process";
import { codeOf, MercuryError, messageOf } from "../protocol/errors.ts";
import type { Spawned, SpawnOptions } from "../runtime/runtime.ts";
import { ProcessTree } from "./process-tree.ts";
import { perSession } from "./tenant.ts";

/** How long output may stay open after the exit, before we take it that a background process holds it. */
const DRAIN_GRACE_MS = 50;

const NO_PROGRAM = "no such program; install it, or check PATH";

/** For one merged stream, give the same listener as `onStdout` and `onStderr`. */
export interface ProcessOptions extends SpawnOptions {
  /** The whole of stdin. To keep writing, set `stdin` in its place. */
  input?: string | Uint8Array;
  /** The timeout and the signal end the whole tree. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Whether to look, when it exits, for background jobs that have left its process group. */
  startsJobs?: boolean;
}

export interface Exit {
  /** As a shell reports it: 128 plus the signal's number, when a signal ended it. */
  code: number;
  signal?: string;
  timedOut: boolean;
}

export interface Child extends Pick<Spawned, "pid" | "write" | "endInput" | "readsKeys"> {
  /** Resolves once it has exited and its output has been delivered. Its background jobs live on until `end`. */
  exited: Promise<Exit>;
  /** Whether it, or anything that it started, may still be running. */
  alive(): boolean;
  /** Ends it and all its descendants: SIGTERM, then SIGKILL. */
  end(): Promise<void>;
}

/** Starts a program in a process group of its own, away from our terminal. It cannot outlive Mercury. */
export async function startProcess(argv: readonly string[], options: ProcessOptions): Promise<Child> {
  const { input, timeoutMs, signal } = options;
  signal?.throwIfAborted();
  const tree = new ProcessTree(options.env);
  const child = await tree.start((env) => spawn(argv, { ...options, env, stdin: options.stdin || input !== undefined }))
    .catch((cause) => Promise.reject(startFailure(argv, options.cwd, cause)));
  if (input !== undefined) {
    child.write(input);
    child.endInput();
  }

  let ending: Promise<void> | undefined;
  let timedOut = false;
  const end = () => (ending = tree.end());
  const timer = timeoutMs === undefined ? undefined : setTimeout(() => {
    timedOut = true;
    end();
  }, timeoutMs);
  signal?.addEventListener("abort", end);
  if (signal?.aborted) end();

  const exited = child.exited.then(async (status): Promise<Exit> => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
    tree.noteRootExit(options.startsJobs ?? false);
    await ending;
    await delivered(child);
    if (typeof status === "number") return { code: status, timedOut };
    return { code: 128 + signalNumber(status), signal: status, timedOut };
  });
  const { pid, write, endInput, readsKeys } = child;
  return { pid, write, endInput, readsKeys, exited, alive: () => tree.alive, end };
}

/** The pids of the programs that this session has started with `startDetached`. */
export const detachedPids = perSession(() => new Set<number | undefined>());

/** Starts a program that outlives Mercury, and hands it all of its input. Nothing reads its output. */
export async function startDetached(
  [program = "", ...args]: readonly string[],
  { cwd, env, input }: Pick<ProcessOptions, "cwd" | "env"> & { input: string },
): Promise<void> {
  const child = process.getBuiltinModule("node:child_process")
    .spawn(program, args, { cwd, env, stdio: ["pipe", "ignore", "ignore"], detached: true, windowsHide: true });
  await new Promise<void>((resolve, reject) => {
    const failed = (cause: unknown) => reject(startFailure([program], cwd, cause));
    child.on("error", failed).stdin.on("error", failed).end(input, resolve);
  });
  detachedPids().add(child.pid);
  child.unref();
}

async function spawn(argv: readonly string[], options: SpawnOptions): Promise<Spawned> {
  if (process.platform !== "win32") return runtime.spawn(argv, options);
  const { windowsLaunch } = await import("./windows-launch.ts");
  const launch = windowsLaunch({ argv, cwd: options.cwd, env: options.env }, existsSync);
  if (!launch) throw new Error(NO_PROGRAM);
  return runtime.spawn(launch.argv, { ...options, env: launch.env });
}

function signalNumber(name: string): number {
  const numbers: Record<string, number> = process.getBuiltinModule("node:os").constants.signals;
  return numbers[name] ?? 0;
}

function delivered(child: Spawned): Promise<void> {
  return new Promise((resolve, reject) => {
    // The second timer gives the event loop a turn to read, in case we were starved all through the first.
    const timer = setTimeout(() => setTimeout(resolve, 5), DRAIN_GRACE_MS);
    child.drained.finally(() => clearTimeout(timer)).then(() => resolve(), reject);
  });
}

function startFailure([program]: readonly string[], cwd: string, cause: unknown): MercuryError {
  let reason = messageOf(cause);
  if (codeOf(cause) === "ENOENT") reason = NO_PROGRAM;
  if (!existsSync(cwd)) reason = `the folder "${cwd}" does not exist`;
  return new MercuryError(`Cannot start "${program}": ${reason}`, "command", { cause });
}

export interface ProgramResult extends Exit {
  stdout: string;
  stderr: string;
}

/** Runs a program to its end and returns all that it printed. Throws only when it cannot start. */
export async function runProgram(
  argv: readonly string[],
  options: Pick<ProcessOptions, "cwd" | "env" | "input" | "timeoutMs" | "signal">,
): Promise<ProgramResult> {
  const stdout: Uint8Array[] = [];
  const stderr: Uint8Array[] = [];
  const child = await startProcess(argv, {
    ...options,
    onStdout: (chunk) => stdout.push(chunk),
    onStderr: (chunk) => stderr.push(chunk),
  });
  const exit = await child.exited;
  return { ...exit, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() };
}
