// What is left to reverse of some batches, once the moves that have been taken back are struck out.
import { contains } from "../../../workspace/contains.ts";
import { type Change, type FileEvent, isMove } from "./events.ts";
import type { Batch } from "./ledger.ts";
import { isSame } from "./state.ts";

/** An event, with whether it was only seen to happen while something of the agent's ran. */
export type Deed<Event = FileEvent> = Event & { inferred: boolean };

/** Whether a change brought something in from elsewhere, or sent it there. It counts as a move with one end. */
export const isCrossing = ({ origin, isWhole }: Change) => origin === "outside" || !!isWhole;

/** Whether nothing of these changes to one path is left to reverse, whatever has been done to the path since. */
export function cameToNothing(changes: Change[]): boolean {
  return isSame(changes.at(-1)!.after, changes[0]!.before)
    && changes.every((change, index) =>
      !change.isLost && (index === 0 || isSame(change.before, changes[index - 1]!.after))
    );
}

/** Where something went from and to. Elsewhere is the empty string. */
function routeOf(event: FileEvent): [string, string] | undefined {
  if (isMove(event)) return [event.from, event.to];
  if (isCrossing(event)) return event.after.kind === "absent" ? [event.path, ""] : ["", event.path];
}

export function deedsIn(batches: Batch[]): Deed[] {
  const deeds: (Deed | undefined)[] = [];
  const taken = new Map<string, number[]>();
  for (const { by, changes } of batches) {
    for (const event of changes) {
      const route = routeOf(event);
      // Only a rewind's step is known to carry the very thing back. A command may move another along the same route.
      const earlier = route && (by === "restore" || by === "undo") ? taken.get(`${route[1]}\0${route[0]}`) : undefined;
      if (earlier?.length && strikeOut(deeds, earlier.at(-1)!, route!)) {
        earlier.pop();
        continue;
      }
      if (route) taken.set(route.join("\0"), [...taken.get(route.join("\0")) ?? [], deeds.length]);
      deeds.push({ ...event, inferred: by === "shell" });
    }
  }
  return deeds.filter((deed) => deed !== undefined);
}

/** Strikes out a move that is being taken back, unless something that still stands has happened at its ends since. */
function strikeOut(deeds: (Deed | undefined)[], start: number, route: [string, string]): boolean {
  const ends = route.filter(Boolean);
  const inside = new Map<string, Change[]>();
  const struck = [start];
  for (let index = start + 1; index < deeds.length; index++) {
    const deed = deeds[index];
    if (!deed) continue;
    const other = routeOf(deed)?.filter(Boolean);
    if (other?.some((path) => ends.some((end) => contains(end, path) || contains(path, end)))) return false;
    if (isMove(deed) || !ends.some((end) => contains(end, deed.path))) continue;
    inside.set(deed.path, [...inside.get(deed.path) ?? [], deed]);
    struck.push(index);
  }
  // What is set aside takes its changes with it.
  if (route[1] !== "" && ![...inside.values()].every(cameToNothing)) return false;
  for (const index of struck) deeds[index] = undefined;
  while (deeds.length > 0 && !deeds.at(-1)) deeds.pop();
  return true;
}
