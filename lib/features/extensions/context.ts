import { MercuryError } from "../../protocol/errors.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { fenceAround } from "./blocklist.ts";
import { findExtensions, type Found } from "./inventory.ts";
import { partsOfId } from "./layout.ts";

/** What managing extensions works with. */
export interface Context {
  place: Place;
  settings: Settings;
  /** Shows what is about to happen, and rejects unless the user agrees. `runsNothing` is said of an extension. */
  confirm(details: string, question: string, runsNothing?: boolean): Promise<void>;
}

/** The only one of these ids that `given` names, in full or by its name alone. */
export function chooseId(ids: string[], given: string, action: string, remedy: string): string {
  const [id, ...others] = ids.filter((id) => id === given || partsOfId(id)[0] === given);
  if (!id) throw new MercuryError(`Cannot ${action} "${given}": there is no such extension; ${remedy}`);
  if (others.length > 0) {
    throw new MercuryError(`Cannot ${action} "${given}": choose from ${[id, ...others].join(", ")}`);
  }
  return id;
}

/** An installed extension, or one of the project's own. */
export function chooseExtension({ place, settings }: Context, given: string, action: string): Found {
  const all = findExtensions(place, settings);
  const remedy = `see mercury extensions list${
    settings.trusted ? "" : ", or mercury trust if it is this project's own"
  }`;
  const id = chooseId(all.map(({ id }) => id), given, action, remedy);
  return all.find((found) => found.id === id)!;
}

export function refuseFenced({ settings }: Context, id: string, origins: string[]): void {
  const fence = fenceAround(id, origins, settings);
  if (fence === undefined) return;
  throw new MercuryError(`Cannot use "${id.replace(/^@/, "")}": "${fence}" is fenced; see mercury extensions unfence`);
}
