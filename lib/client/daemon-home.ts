// The daemon's files in the config home, and how one is started.
import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../protocol/version.ts";
import type { Env, Place } from "../workspace/place.ts";
import { ensureConfigHome } from "../workspace/project.ts";

/** All that the daemon keeps of the terminal that happened to start it. */
const INHERITED = /^(PATH|HOME|USERPROFILE|SYSTEMROOT|LOCALAPPDATA|DENO_DIR)$/i;

export function daemonFiles({ configHome }: Pick<Place, "configHome">) {
  const folder = join(configHome, "daemon");
  return { folder, address: join(folder, "address.json"), lock: join(folder, "lock"), log: join(folder, "daemon.log") };
}

export function ensureDaemonFolder(place: Place): void {
  ensureConfigHome(place);
  mkdirSync(daemonFiles(place).folder, { recursive: true, mode: 0o700 });
}

/** Names the build that these words start: its version, and a stamp that tells two builds of one version apart. */
export function buildOf(command: string[]): string {
  const stats = statSync(command.at(-1) ?? "", { throwIfNoEntry: false });
  return stats ? `${VERSION}+${Math.floor(stats.mtimeMs / 1000).toString(36)}` : VERSION;
}

export function daemonEnv({ env, configHome }: Place): Env {
  const inherited = Object.entries(env).filter(([name]) => INHERITED.test(name));
  return { ...Object.fromEntries(inherited), MERCURY_CONFIG_DIR: configHome };
}

/** Starts a daemon that outlives this process and its terminal. One started `onDemand` exits when it has no work. */
export function startDaemon(place: Place, [program = "", ...leading]: string[], onDemand = true): ChildProcess {
  ensureDaemonFolder(place);
  const log = openSync(daemonFiles(place).log, "a", 0o600);
  try {
    const child = spawn(program, [...leading, "daemon", "run", ...(onDemand ? ["--on-demand"] : [])], {
      cwd: place.configHome,
      env: daemonEnv(place),
      stdio: ["ignore", "ignore", log],
      detached: true,
      windowsHide: true,
    });
    child.unref();
    return child;
  } finally {
    closeSync(log);
  }
}
