// Whether a session's tool or hook started this process. Its prompt is then a model's words, and not the user's.
import { readFileSync } from "node:fs";
import process from "node:process";
import { attempt } from "../../protocol/errors.ts";
import { CHILD_VARIABLE } from "../../tools/child-env.ts";
import { isAlive } from "../../workspace/identity.ts";
import { type Place, placeOf } from "../../workspace/place.ts";
import { ancestors } from "../../workspace/process-table.ts";
import { type ProcessKind, registrations } from "../../workspace/registry.ts";

const RUNS_TOOLS: ProcessKind[] = ["run", "runner", "session", "service"];

/** A command can drop the variable, as `env -i` does, so the processes above this one are looked at too. */
export function isNested(place: Place): boolean {
  if (place.env[CHILD_VARIABLE]) return true;
  const registered = attempt(() => registrations(place)) ?? [];
  for (const pid of process.platform === "win32" ? [process.ppid] : ancestors()) {
    const kind = registered.find((entry) => entry.pid === pid && isAlive(entry))?.kind;
    // The daemon serves every window, whoever happened to start it.
    if (kind === "daemon") return false;
    if ((kind && RUNS_TOOLS.includes(kind)) || wasMarked(pid, place)) return true;
  }
  return false;
}

/**
 * A run is not registered in its first second, nor when it is ephemeral, but Linux shows what its shell was started
 * with. Under another config home, as in a test suite that a session runs, none of the user's rules is at stake.
 */
function wasMarked(pid: number, { cwd, platform, configHome }: Place): boolean {
  const pairs = attempt(() => readFileSync(`/proc/${pid}/environ`, "utf8"))?.split("\0") ?? [];
  const env = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
  return CHILD_VARIABLE in env && attempt(() => placeOf(cwd, env, platform).configHome) === configHome;
}
