// A lock is a folder that holds one empty file, named for its holder. It is taken by renaming a ready folder into
// place, which the system refuses while the old one has a file in it. A dead holder is evicted by deleting its file:
// no other process can ever have that name, so however many evict at once, none can harm the next holder.
// The holder keeps the system's own lock on that file, which shows that it lives even where its pid means nothing, as
// in another container. Its pid and start time speak for it where the system has no such lock.
import { mkdirSync, readdirSync, renameSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { codeOf, MercuryError, messageOf } from "../protocol/errors.ts";
import { sleep } from "../protocol/waiting.ts";
import { isLocked, makeLocked } from "./file-lock.ts";
import { type Identity, isAlive, ownIdentity } from "./identity.ts";
import { currentTenant } from "./tenant.ts";

export interface Lock {
  /** Frees the lock. Later calls do nothing. */
  release(): void;
}

const PATIENCE_MS = 60_000;
/** For a lock that is held over a download, which a slow line stretches. */
export const DOWNLOAD_PATIENCE_MS = 30 * 60_000;
const MAX_ATTEMPTS = 100;
/** Ends the name of a holder's file that the system would not lock. */
const UNLOCKED = "unlocked";

/** Takes the lock at `path`, making its parent folders, or names the live process (maybe this one) that has it. */
export function tryLock(path: string): Lock | { heldBy: number } {
  const { pid, start } = ownIdentity();
  const own = `${pid}-${start}-${Math.random().toString(36).slice(2)}`;
  const ready = `${path}.${own}`;
  let name = own;
  let unlock: (() => void) | undefined;
  let isHeld = true;
  function letGo(folder: string): void {
    if (!isHeld) return;
    isHeld = false;
    unlock?.();
    clear(folder, [name]);
  }
  try {
    mkdirSync(ready, { recursive: true, mode: 0o700 });
    // Windows cannot rename a folder that holds an open file, so there the pid speaks until the folder is in place.
    const locksLate = process.platform === "win32";
    unlock = locksLate ? undefined : makeLocked(join(ready, own));
    if (!unlock) writeFileSync(join(ready, name = `${own}-${UNLOCKED}`), "");
    const heldBy = moveIntoPlace(ready, path);
    if (heldBy === undefined && locksLate && (unlock = makeLocked(join(path, own)))) {
      // This fails for one that was evicted meanwhile.
      unlinkSync(join(path, name));
      name = own;
    }
    if (heldBy === undefined) {
      const callOff = currentTenant()?.atEnd(() => letGo(path));
      return { release: () => (callOff?.(), letGo(path)) };
    }
    letGo(ready);
    return { heldBy };
  } catch (error) {
    letGo(ready);
    throw new MercuryError(`Cannot take the lock "${path}": ${messageOf(error)}`, "command", { cause: error });
  }
}

/** The pid of the live process that holds a lock, if one does. It may be a pid of another container: never signal it. */
export function lockHolder(path: string): number | undefined {
  return holderAmong(path, namesIn(path));
}

/** As `lockHolder`, but only a process that we can see, and so may signal. */
export function visibleHolder(path: string): number | undefined {
  return namesIn(path).map(identityIn).find(isAlive)?.pid;
}

/** Waits its turn, does the work, and frees the lock however that ends. It cannot be nested on one path. */
export async function withLock<T>(path: string, work: () => T | Promise<T>, patienceMs = PATIENCE_MS): Promise<T> {
  const deadline = performance.now() + patienceMs;
  let lock = tryLock(path);
  for (let pause = 2; "heldBy" in lock; pause = Math.min(pause * 2, 50)) {
    if (performance.now() > deadline) {
      throw new MercuryError(`Cannot take the lock "${path}": process ${lock.heldBy} holds it; end that or try later`);
    }
    await sleep(pause * (0.5 + Math.random()));
    lock = tryLock(path);
  }
  try {
    return await work();
  } finally {
    lock.release();
  }
}

/** Returns the live holder that stood in the way, if there was one. */
function moveIntoPlace(ready: string, path: string): number | undefined {
  for (let tries = 1;; tries++) {
    try {
      renameSync(ready, path);
      return undefined;
    } catch (error) {
      const names = namesIn(path);
      const holder = holderAmong(path, names);
      if (holder !== undefined) return holder;
      if (tries === MAX_ATTEMPTS) throw error;
      clear(path, names);
    }
  }
}

function namesIn(path: string): string[] {
  try {
    return readdirSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

function identityIn(name: string): Identity {
  const [pid, start = ""] = name.split("-");
  return { pid: Number(pid), start };
}

function holderAmong(path: string, names: string[]): number | undefined {
  for (const name of names) {
    const [, , unique, unlocked] = name.split("-");
    const bySystem = unique && !unlocked ? isLocked(join(path, name)) : undefined;
    if (bySystem ?? isAlive(identityIn(name))) return identityIn(name).pid;
  }
}

/** Deletes the named files, then the folder if that left it empty. */
function clear(folder: string, names: string[]): void {
  try {
    for (const name of names) unlinkSync(join(folder, name));
    rmdirSync(folder);
  } catch {
    // Another process cleared it first, or holds it by now.
  }
}
