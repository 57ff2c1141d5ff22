// What it would take to reverse some changes, given what is on disk now.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Batch } from "./ledger.ts";
import { type Change, isOfFile, isSame, obstacleTo, type State, stateAt } from "./state.ts";

/** From what is there now to what was there before. */
export interface Step extends Change {
  /** Whether any of the changes that it reverses was only seen to happen during a shell call. */
  inferred: boolean;
}

export interface Plan {
  /** Folders come ahead of their contents. */
  steps: Step[];
  /** The steps that would lose somebody else's work. */
  drifted: Step[];
}

/** `wants` picks the paths to bring back. */
export function planReversal(batches: Batch[], wants: (path: string, inferred: boolean) => boolean): Plan {
  const histories = new Map<string, { changes: Change[]; inferred: boolean }>();
  for (const { by, changes } of batches) {
    for (const change of changes) {
      const history = histories.get(change.path) ?? { changes: [], inferred: false };
      history.changes.push(change);
      history.inferred ||= by === "shell";
      histories.set(change.path, history);
    }
  }

  const steps = new Map<string, Step>();
  const drifted: Step[] = [];
  for (const path of [...histories.keys()].sort()) {
    const { changes, inferred } = histories.get(path)!;
    if (!wants(path, inferred)) continue;
    const isHardLinked = changes.some((change) => change.isHardLinked);
    const step = { path, before: stateAt(path), after: changes[0]!.before, inferred, isHardLinked };
    if (isSame(step.before, step.after) || cameToNothing(changes)) continue;
    const obstacle = obstacleTo(path);
    const isBlocked = obstacle !== undefined && steps.get(obstacle)?.after.kind !== "folder";
    if (leadsBack(step.before, changes) && !isBlocked) steps.set(path, step);
    else if (isOfFile(step)) drifted.push(step);
  }

  for (const step of [...steps.values()].reverse()) {
    if (!holdsOthers(step, steps)) continue;
    steps.delete(step.path);
    if (isOfFile(step)) drifted.push(step);
  }
  return { steps: [...steps.values()], drifted };
}

/** Whether nothing of these changes is left to reverse, whatever has been done to the path since. */
function cameToNothing(changes: Change[]): boolean {
  const { after } = changes.at(-1)!;
  return isSame(after, changes[0]!.before) && changes.every((change, index) => {
    return index === 0 || isSame(change.before, changes[index - 1]!.after);
  });
}

/** Whether the changes alone account for the way from the first state to this one. A gap is somebody else's edit. */
function leadsBack(now: State, changes: Change[]): boolean {
  let state = now;
  for (const { before, after } of changes.toReversed()) {
    if (isSame(state, after)) state = before;
  }
  return isSame(state, changes[0]!.before);
}

/** Whether a step would remove a folder that has something in it that stays. */
function holdsOthers({ path, before, after }: Step, steps: Map<string, Step>): boolean {
  if (before.kind !== "folder" || after.kind === "folder") return false;
  return readdirSync(path).some((name) => steps.get(join(path, name))?.after.kind !== "absent");
}
