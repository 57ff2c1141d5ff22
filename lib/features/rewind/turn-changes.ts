// The files that a turn changed, by whatever means, for the lines that close it.
import { readFileSync, statSync } from "node:fs";
import { attempt } from "../../protocol/errors.ts";
import type { ChangedFile, Changes } from "../../protocol/rows.ts";
import { diffOf } from "../../tools/files/diff.ts";
import type { Backups } from "./checkpoints/backups.ts";
import { isMove, isOfFile } from "./checkpoints/events.ts";
import type { Batch } from "./checkpoints/ledger.ts";
import { raw } from "./checkpoints/raw-path.ts";
import { isSame, type State } from "./checkpoints/state.ts";

const MAX_LISTED = 100;
/** The turn's end waits for the counts, so they stop after this long, and leave out a file over this size. */
const PATIENCE_MS = 500;
const MAX_COUNTED_BYTES = 1024 * 1024;

/** Where and how a file began the turn, and how it ended it. */
interface Course {
  from: string;
  before: State;
  after: State;
  isByTool?: boolean;
}

function coursesIn(batches: Batch[]): Map<string, Course> {
  const courses = new Map<string, Course>();
  for (const { by, changes } of batches) {
    for (const event of changes.filter(isOfFile)) {
      if (isMove(event)) {
        const course = courses.get(event.from) ?? { from: event.from, before: event.state, after: event.state };
        courses.delete(event.from);
        courses.set(event.to, course);
      } // What changes while no call is watched may be the user's own work.
      else if (event.origin !== "anyone") {
        const { path, before, after } = event;
        const course = courses.get(path) ?? { from: path, before, after };
        courses.set(path, { ...course, after, isByTool: course.isByTool || by === "tool" });
      }
    }
  }
  return courses;
}

/** The text to count lines in, or undefined for what is binary, too large, no file or no longer there. */
function textOf({ kind }: State, file: string): string | undefined {
  if (kind !== "file") return kind === "absent" ? "" : undefined;
  const bytes = attempt(() => statSync(raw(file)).size <= MAX_COUNTED_BYTES && readFileSync(raw(file)));
  return bytes && !bytes.includes(0) ? bytes.toString() : undefined;
}

function lineCounts(path: string, { before, after }: Course, backups: Backups): Partial<ChangedFile> {
  const then = textOf(before, before.kind === "file" ? backups.pathOf(before.content) : path);
  const now = textOf(after, path);
  if (then === undefined || now === undefined || then === now) return {};
  const { added, removed } = diffOf(path, then, now);
  return { lines_added: added, lines_removed: removed };
}

/** A command's changes are listed only where they are to source: a build's output is no news. */
export function turnChanges(
  batches: Batch[],
  backups: Backups,
  isSource: (path: string, isFolder: boolean) => boolean,
): Changes {
  const changed = [...coursesIn(batches)].filter(([path, { from, before, after, isByTool }]) =>
    (from !== path || !isSame(before, after))
    && (isByTool || isSource(path, before.kind === "folder" || after.kind === "folder"))
  );
  const deadline = performance.now() + PATIENCE_MS;
  const files = changed.slice(0, MAX_LISTED).map(([path, course]): ChangedFile => ({
    path,
    ...course.from !== path && { moved_from: course.from },
    ...course.after.kind === "absent" && { deleted: true },
    ...performance.now() < deadline && lineCounts(path, course, backups),
  }));
  return { count: changed.length, files };
}
