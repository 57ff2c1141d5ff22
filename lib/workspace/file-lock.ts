// The operating system's own lock on a file. It belongs to one opening of the file, so it holds against this process
// too, means the same in every container, and ends with its holder.
import { runtime } from "#runtime";
import process from "node:process";

const [SHARED, EXCLUSIVE, NO_WAIT] = [1, 2, 4];

let flock: ((descriptor: number, operation: number) => number) | undefined;

/** Locks an open file until it is closed. Says whether that worked, or nothing where there is no way to try. */
export function lockOpenFile(descriptor: number, how: "shared" | "exclusive"): boolean | undefined {
  flock ??= runtime.cFunction?.("flock", ["i32", "i32"]);
  if (flock) return flock(descriptor, (how === "shared" ? SHARED : EXCLUSIVE) | NO_WAIT) === 0;
  if (process.platform !== "linux") return undefined;
  // Node cannot make the call. A child makes it on our descriptor, and the lock stays when the child has gone.
  const { status } = process.getBuiltinModule("node:child_process")
    .spawnSync("flock", [how === "shared" ? "-s" : "-x", "-n", "0"], {
      env: { PATH: "/usr/bin:/bin" },
      stdio: [descriptor, "ignore", "ignore"],
    });
  return status === null ? undefined : status === 0;
}
