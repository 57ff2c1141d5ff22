import { join } from "node:path";
import { memoryDirectory } from "../../settings/memory-directory.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { projectStore } from "../../workspace/project.ts";

/** The folder of a project's memory, which may not exist yet. Nothing when memory is switched off. */
export function memoryFolder(place: Place, settings: Settings): string | undefined {
  if (settings.values.memory?.enabled === false) return undefined;
  return memoryDirectory(place, settings) ?? join(projectStore(place), "memory", "library");
}
