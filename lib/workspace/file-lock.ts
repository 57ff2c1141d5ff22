// The operating system's own lock on a file. It belongs to one opening of the file, so it holds against this process
// too, means the same in every container, and ends with its holder.
import { runtime } from "#runtime";
import { Buffer } from "node:buffer";
import { closeSync, constants, openSync, rmSync } from "node:fs";
import { toNamespacedPath } from "node:path";
import process from "node:process";
import { attempt, codeOf } from "../protocol/errors.ts";
import type { CFunction } from "../runtime/runtime.ts";

type How = "shared" | "exclusive";

/** Where opening a file can lock it: the flags for that, and the error which says that another has it. */
const LOCKED_BY_OPENING: Record<string, Record<How, number> & { taken: string } | undefined> = {
  // O_SHLOCK or O_EXLOCK, with O_NONBLOCK.
  darwin: { shared: 0x14, exclusive: 0x24, taken: "EAGAIN" },
  // libuv's flag for a file that nobody else may open.
  win32: { shared: 0, exclusive: 0x10000000, taken: "EBUSY" },
};

const byOpening = LOCKED_BY_OPENING[process.platform];

/** Makes a file and locks it, and returns the way to unlock it. Where the system will not lock, no file is left. */
export function makeLocked(file: string): (() => void) | undefined {
  const unlock = process.platform === "win32" && makeUnshared(file) || makeOpen(file);
  // A flag that is not understood is passed over in silence.
  if (unlock && (!byOpening || isLocked(file))) return unlock;
  unlock?.();
  rmSync(file, { force: true });
}

/** Nothing when the system cannot be asked. */
export function isLocked(file: string): boolean | undefined {
  let descriptor: number;
  try {
    descriptor = openSync(file, constants.O_RDONLY | (byOpening?.shared ?? 0));
  } catch (error) {
    return byOpening && codeOf(error) === byOpening.taken ? true : undefined;
  }
  const isFree = !!byOpening || lockOpenFile(descriptor, "shared");
  closeSync(descriptor);
  return isFree === undefined ? undefined : !isFree;
}

function makeOpen(file: string): (() => void) | undefined {
  const descriptor = attempt(() =>
    openSync(file, constants.O_WRONLY | constants.O_CREAT | (byOpening?.exclusive ?? 0))
  );
  if (descriptor === undefined) return undefined;
  if (byOpening || lockOpenFile(descriptor, "exclusive")) return () => closeSync(descriptor);
  closeSync(descriptor);
}

const [GENERIC_WRITE, SHARE_NOTHING, CREATE_NEW, NORMAL] = [0x40000000, 0, 1, 0x80];

let [createFile, closeHandle]: (CFunction | undefined)[] = [];

/** Only Node hands libuv's flag on to Windows. A handle always fits in an int. */
function makeUnshared(file: string): (() => void) | undefined {
  createFile ??= attempt(() =>
    runtime.cFunction?.("CreateFileW", ["buffer", "i32", "i32", "i64", "i32", "i32", "i64"])
  );
  closeHandle ??= attempt(() => runtime.cFunction?.("CloseHandle", ["i64"]));
  const name = Buffer.from(`${toNamespacedPath(file)}\0`, "utf16le");
  const handle = createFile?.(name, GENERIC_WRITE, SHARE_NOTHING, 0, CREATE_NEW, NORMAL, 0) ?? -1;
  return handle === -1 ? undefined : () => closeHandle!(handle);
}

const [SHARED, EXCLUSIVE, NO_WAIT] = [1, 2, 4];

let flock: CFunction | undefined;

/** Locks an open file until it is closed. Says whether that worked, or nothing where there is no way to try. */
function lockOpenFile(descriptor: number, how: How): boolean | undefined {
  flock ??= runtime.cFunction?.("flock", ["i32", "i32"]);
  if (flock) return flock(descriptor, (how === "shared" ? SHARED : EXCLUSIVE) | NO_WAIT) === 0;
  // Node cannot make the call. A child makes it on our descriptor, and the lock stays when the child has gone.
  const { status } = process.getBuiltinModule("node:child_process")
    .spawnSync("flock", [how === "shared" ? "-s" : "-x", "-n", "0"], {
      env: { PATH: "/usr/bin:/bin" },
      stdio: [descriptor, "ignore", "ignore"],
    });
  return status === null ? undefined : status === 0;
}
