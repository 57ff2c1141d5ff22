import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { deferred } from "../protocol/deferred.ts";
import type { Transport } from "../protocol/peer.ts";
import { type Exit, MercurySpawnError } from "./errors.ts";
import type { ProcessOptions } from "./options.ts";

export const STDERR_KEPT = 8192;

export interface MercuryProcess extends Transport {
  closeInput(): void;
  signal(name: "SIGINT" | "SIGTERM" | "SIGKILL"): void;
  /** Rejects when it could not be started. */
  exit: Promise<Exit>;
}

function managedInstall(env: NonNullable<ProcessOptions["env"]>): string | undefined {
  const isWindows = process.platform === "win32";
  const configHome = env.MERCURY_CONFIG_DIR || join((isWindows ? env.USERPROFILE : env.HOME) || homedir(), ".mercury");
  const versions = env.MERCURY_VERSIONS_DIR || join(configHome, "versions");
  const pointer = join(versions, "current.txt");
  if (!existsSync(pointer)) return undefined;
  const program = join(versions, readFileSync(pointer, "utf8").trim(), isWindows ? "mercury.exe" : "mercury");
  return existsSync(program) ? program : undefined;
}

function commandOf({ mercury, env = process.env }: ProcessOptions): string[] {
  const found = mercury || env.MERCURY_BIN || managedInstall(env) || "mercury";
  if (Array.isArray(found)) return found;
  return /\.m?js$/.test(found) ? ["node", found] : [found];
}

export function requireFolder(cwd: string): void {
  if (!existsSync(cwd)) throw new MercurySpawnError(`Cannot start in "${cwd}": there is no such folder`);
}

/** Finds Mercury and starts it with these words. */
export function startMercury(words: string[], options: ProcessOptions): MercuryProcess {
  const { cwd, env, onStderr } = options;
  const [program = "", ...leading] = commandOf(options);
  if (cwd !== undefined) requireFolder(cwd);
  const child = spawn(program, [...leading, ...words], { cwd, env, windowsHide: true });
  const exit = deferred<Exit>();
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT);
    onStderr?.(text);
  });
  child.stdin.on("error", () => {}); // Its exit says why it stopped reading.
  child.on("close", (code, signal) => exit.resolve({ code, signal, stderr }));
  child.on("error", (cause) => {
    const remedy = "install Mercury, or give its path in the mercury option or MERCURY_BIN";
    exit.reject(new MercurySpawnError(`Cannot start "${program}": ${cause.message}; ${remedy}`, "command", { cause }));
    child.stdout.destroy();
  });
  return {
    input: child.stdout,
    write: (text) => child.stdin.write(text),
    closeInput: () => void child.stdin.end(),
    signal(name) {
      // Under Deno, `child.kill` has the exit reported as that signal's doing, even when the child handled it.
      if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
      try {
        process.kill(child.pid, name);
      } catch {
        // It has just exited.
      }
    },
    exit: exit.promise,
  };
}
