import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { memoryFolder } from "./folder.ts";
import { type Fact, Library } from "./library.ts";
import { rank } from "./rank.ts";

/** A fact that was found. A pinned rule has no topic. */
export type Match = Pick<Fact, "id" | "text" | "topic" | "date">;

/** Searches a project's facts and pinned rules, best first. It needs no session, and writes nothing. */
export function searchMemory(project: { place: Place; settings: Settings }, query: string, limit = 12): Match[] {
  const folder = memoryFolder(project.place, project.settings);
  const found = folder ? rank(new Library(folder).all(), query) : [];
  return found.slice(0, limit).map(({ id, text, topic, date }) => ({ id, text, topic, date }));
}
