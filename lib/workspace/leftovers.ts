// A process that is killed while it writes a file leaves the unfinished copy beside it. So each such copy is noted
// for as long as it exists, and the next launch clears away those of the dead. This tidiness is never worth a failed
// launch or write, so each step of it is only attempted.
import { mkdirSync, readdirSync, readFileSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { attempt, codeOf } from "../protocol/errors.ts";
import { perSession } from "./tenant.ts";

/** How the name of an unfinished copy ends. A note can have nothing else deleted. */
export const UNFINISHED = "mercury-tmp";

const notes = perSession((): { folder?: string } => ({}));

/** Our own number counts as dead: a write is synchronous, so its note is from an earlier owner of that number. */
function isWriting(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

function clear(note: string): void {
  const copy = readFileSync(note, "utf8");
  if (copy.endsWith(`.${UNFINISHED}`)) rmSync(copy, { force: true });
  unlinkSync(note);
}

/** Deletes the copies that killed processes left, and has this session note its own from now on. */
export function clearLeftovers(privateFolder: () => string): void {
  attempt(() => {
    const folder = notes().folder = join(privateFolder(), "writing");
    mkdirSync(folder, { recursive: true });
    for (const pid of readdirSync(folder)) if (!isWriting(Number(pid))) attempt(() => clear(join(folder, pid)));
  });
}

/** Does synchronous work that makes a copy, and renames or deletes it. */
export function whileUnfinished(copy: string, work: () => void): void {
  const { folder } = notes();
  if (!folder) return work();
  const note = join(folder, String(process.pid));
  attempt(() => writeFileSync(note, copy));
  try {
    work();
  } finally {
    attempt(() => unlinkSync(note));
  }
}
