import type { Place } from "../../../workspace/place.ts";
import type { Backups } from "./backups.ts";
import type { FileEvent } from "./events.ts";
import { readObjects } from "./git-index.ts";
import type { Keeper } from "./keeper.ts";
import { matchMoves } from "./match-moves.ts";
import type { Difference, Sighting } from "./sighting.ts";
import type { State } from "./state.ts";
import { isUntouched, stateIn, tellEvents, type Telling } from "./tell-events.ts";

interface Stores {
  /** Its folder is the top of the checkout. */
  place: Place;
  keeper: Keeper;
  backups: Backups;
}

/** The events that some differences amount to. Whatever they replaced or removed is backed up. */
export async function eventsOf(
  differences: Difference[],
  { place, keeper: { copies, holds }, backups }: Stores,
  telling: Omit<Telling, "backUp" | "keepWhole">,
): Promise<FileEvent[]> {
  const matching = matchMoves(differences);
  const replaced = matching.arrivals.flatMap((arrival) => isUntouched(arrival) ? [] : arrival.source ?? []);
  const objects = new Set([...replaced, ...matching.removed].flatMap(({ seen }) => seen.object ?? []));
  const fetched = new Map<string | undefined, string>();
  await readObjects(place, [...objects], (object, bytes) => fetched.set(object, backups.save(bytes)));
  const stillHeld = new Set(matching.arrivals.flatMap(({ seen }) => seen.hold ?? []));

  function backUp(seen: Sighting): State {
    const [state, { slot, object, hold }] = [stateIn(seen), seen];
    if (state.kind !== "file") return state;
    if (hold) {
      const content = `${state.content}@${hold}`;
      return !stillHeld.has(hold) && backups.saveHeld(content, holds.contentOf(seen)) ? { ...state, content } : state;
    }
    const content = slot ? backups.saveParts(state.content, slot.length, () => copies.get(slot)) : fetched.get(object);
    return { ...state, content: content ?? state.content };
  }
  function keepWhole(seen: Sighting): string | undefined {
    const held = holds.folderOf(seen);
    return held && backups.saveRepository(held);
  }
  return tellEvents(matching, { ...telling, backUp, keepWhole });
}
