// Puts files back, all of them or none.
import * as fs from "node:fs";
import { dirname } from "node:path";
import { MercuryError, messageOf } from "../../../protocol/errors.ts";
import { writeFileSafely } from "../../../workspace/write-file.ts";
import type { Backups } from "./backups.ts";
import { type Change, obstacleTo, type State, statsAt } from "./state.ts";

export const reversed = (changes: Change[]): Change[] =>
  changes.map(({ path, before, after }) => ({ path, before: after, after: before }));

/** Saves what the changes will replace, so that they can be taken back. */
export function backUp(changes: Change[], backups: Backups): void {
  for (const { path, before } of changes) {
    if (before.kind === "file") backups.save(fs.readFileSync(path), before.content);
  }
}

/** Makes changes that were backed up, with folders listed ahead of their contents. A failure takes back the rest. */
export function applyChanges(changes: Change[], backups: Backups): void {
  const touched = new Set<Change>();
  try {
    bringAbout(changes, backups, touched);
  } catch (cause) {
    const stuck = rollBack(changes.filter((change) => touched.has(change)), backups);
    throw new MercuryError(`${messageOf(cause)}; ${stuck ?? "no file was changed"}`, "command", { cause });
  }
}

function rollBack(changes: Change[], backups: Backups): string | undefined {
  try {
    bringAbout(reversed(changes), backups, new Set());
  } catch (error) {
    return `the files that were restored by then could not all be changed back: ${messageOf(error)}`;
  }
}

function bringAbout(changes: Change[], backups: Backups, touched: Set<Change>): void {
  const outward = changes.toReversed();
  for (const change of outward) if (clear(change)) touched.add(change);
  for (const change of changes) {
    make(change, backups);
    touched.add(change);
  }
  // Last, since a folder's mode may shut us out of it.
  for (const { path, after } of outward) if (after.kind === "folder") fs.chmodSync(path, after.mode);
}

/** Removes what cannot be changed in place, and says whether there was any such thing. */
function clear({ path, after, isHardLinked }: Change): boolean {
  const stats = obstacleTo(path) ? undefined : statsAt(path);
  if (!stats || (after.kind === "folder" && stats.isDirectory())) return false;
  if (after.kind === "file" && stats.isFile() && !isHardLinked) return false;
  if (stats.isDirectory()) fs.rmdirSync(path);
  else fs.unlinkSync(path);
  return true;
}

function make({ path, after }: Change, backups: Backups): void {
  if (after.kind === "absent") return;
  fs.mkdirSync(after.kind === "folder" ? path : dirname(path), { recursive: true });
  if (after.kind === "link") fs.symlinkSync(after.target, path);
  if (after.kind === "file") write(path, after, backups);
}

function write(path: string, { content, mode }: Extract<State, { kind: "file" }>, backups: Backups): void {
  const bytes = backups.read(content);
  if (!bytes) throw new Error(`The backup of "${path}" is gone`);
  const old = statsAt(path);
  const isReadOnly = old !== undefined && (old.mode & 0o200) === 0;
  if (isReadOnly) fs.chmodSync(path, old.mode | 0o200);
  try {
    writeFileSafely(path, bytes, { mode });
  } catch (error) {
    if (isReadOnly) fs.chmodSync(path, old.mode);
    throw error;
  }
}
