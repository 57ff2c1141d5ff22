import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { contains } from "../../workspace/contains.ts";
import { foldersAbove } from "./checkpoints/state.ts";

/**
 * Gives each path that a rewind sets aside a place in a new folder under `home`, where it keeps its name and its
 * folders' names. A path that would land on, in or over an earlier one goes to the next folder.
 */
export function asidePlaces(root: string, home: string): (path: string) => string {
  const stem = join(home, `${basename(root)}-${new Date().toISOString().slice(0, 10)}`);
  const places = new Set<string>();
  const folders = new Set<string>();
  let firstFree = 1;
  return (path) => {
    const inner = contains(root, path) ? relative(root, path) : join("outside", path.replace(":", ""));
    while (existsSync(`${stem}-${firstFree}`)) firstFree++;
    for (let number = firstFree;; number++) {
      const place = join(`${stem}-${number}`, inner);
      const above = [...foldersAbove(place)];
      const clashes = folders.has(place) || [place, ...above].some((each) => places.has(each));
      if (clashes || existsSync(`${stem}-${number}`)) continue;
      places.add(place);
      for (const folder of above) folders.add(folder);
      return place;
    }
  };
}
