// One step of a restore. Each is done by one rename or removal, so that a kill leaves it done or not done.
import * as fs from "node:fs";
import { dirname } from "node:path";
import { attempt } from "../../../protocol/errors.ts";
import { writeFileSafely } from "../../../workspace/write-file.ts";
import type { Backups } from "./backups.ts";
import { type FileEvent, isMove } from "./events.ts";
import { besides, finishMove, moveWhole } from "./move.ts";
import { isText, raw } from "./raw-path.ts";
import { type FileState, isModeChange, isSame, stateAt, statsAt, unreadFacts } from "./state.ts";

/** The two ends of a step that moves something, as setting it aside does. */
function endsOf(step: FileEvent): [string, string] | undefined {
  if (isMove(step)) return [step.from, step.to];
  if (step.aside) return step.after.kind === "absent" ? [step.path, step.aside] : [step.aside, step.path];
}

export function takeStep(step: FileEvent, backups: Backups, id: string): void {
  if (isMove(step) || step.aside) return moveWhole(...endsOf(step)!, id);
  const { path, before, after } = step;
  if (after.kind === "file" && isModeChange(before, after)) return fs.chmodSync(raw(path), after.mode);
  // So that it can be undone.
  if (before.kind === "file") backups.save(fs.readFileSync(raw(path)));
  if (after.kind === "absent") return before.kind === "folder" ? fs.rmdirSync(raw(path)) : fs.unlinkSync(raw(path));
  fs.mkdirSync(raw(after.kind === "folder" ? path : dirname(path)), { recursive: true });
  if (after.kind === "folder") fs.chmodSync(raw(path), after.mode);
  if (after.kind === "link") fs.symlinkSync(raw(after.target), raw(path));
  if (after.kind === "file") write(path, after, backups, id);
}

/** Tidies up after a step that a kill may have cut short, and says whether it was done. */
export function wasTaken(step: FileEvent, id: string): boolean {
  const ends = endsOf(step);
  if (ends) finishMove(...ends, id);
  if (ends || isMove(step)) return !statsAt(ends![0]) && !!statsAt(ends![1]);
  attempt(() => fs.unlinkSync(raw(besides(step.path, id, "new"))));
  const now = stateAt(step.path);
  if (now.kind !== "folder" || step.after.kind !== "folder") return isSame(now, step.after);
  fs.chmodSync(raw(step.path), step.after.mode);
  return true;
}

function write(path: string, { content, mode }: FileState, backups: Backups, id: string): void {
  const old = statsAt(path);
  const copy = raw(besides(path, id, "new"));
  try {
    const isCopied = attempt(
      () => (fs.copyFileSync(backups.pathOf(content), copy, fs.constants.COPYFILE_FICLONE), true),
    );
    if (!backups.has(content)) throw new Error(`The backup of "${path}" is gone`);
    const made = isCopied ? fs.lstatSync(copy) : undefined;
    // Its other names and its owner must survive, and a closed folder takes no new file.
    const needsCare = !made || (old && (old.nlink > 1 || old.uid !== made.uid || old.gid !== made.gid));
    if (needsCare && isText(path)) return writeOver(path, backups.read(content), mode, old);
    fs.chmodSync(copy, mode);
    // A file that was never read is known by its time. Any other gets a new one, so that it is built again.
    const time = (unreadFacts(content)?.mtimeMs ?? Date.now()) / 1000;
    fs.utimesSync(copy, time, time);
    fs.renameSync(copy, raw(path));
  } finally {
    attempt(() => fs.unlinkSync(copy));
  }
}

function writeOver(path: string, bytes: Uint8Array, mode: number, old: fs.Stats | undefined): void {
  const isReadOnly = old !== undefined && (old.mode & 0o200) === 0;
  if (isReadOnly) fs.chmodSync(path, old.mode | 0o200);
  try {
    writeFileSafely(path, bytes, { mode });
  } catch (error) {
    if (isReadOnly) fs.chmodSync(path, old.mode);
    throw error;
  }
}
