import { pathsOf, type Place } from "../workspace/place.ts";

/** A path as results show it: relative when it is inside the starting folder. */
export function shownPath(path: string, place: Place): string {
  const { sep } = pathsOf(place.platform);
  const prefix = place.cwd.endsWith(sep) ? place.cwd : place.cwd + sep;
  return path.startsWith(prefix) ? path.slice(prefix.length) : path;
}
