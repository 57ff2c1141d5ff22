import { sha256 } from "#sha256";
import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { withLock } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { privateTemp } from "../../workspace/project.ts";
import { realPath } from "../../workspace/real-path.ts";

/** Containers that share a home share these locks. A run that saves nothing may have no home to write in. */
function lockFolder(place: Place): string {
  try {
    accessSync(place.configHome, constants.W_OK);
    return place.configHome;
  } catch {
    return privateTemp(place);
  }
}

/** Does work that reads files and writes them back, while no other session does so to any of them. */
export function lockingFiles<T>(paths: string[], place: Place, work: () => Promise<T>): Promise<T> {
  const folder = lockFolder(place);
  const names = paths.map((path) => `edit-${sha256(realPath(path, place.platform).toLowerCase()).slice(0, 16)}.lock`);
  // All take them in one order, so that no two wait for each other.
  return [...new Set(names)].sort().reduce((inner, name) => () => withLock(join(folder, name), inner), work)();
}
