import { existsSync } from "node:fs";
import { messageOf } from "../../protocol/errors.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import type { Contribution } from "./contribution.ts";
import { installedRecords, projectExtensionFolders } from "./layout.ts";

const loaded = new WeakMap<Settings, Promise<Contribution[]>>();

/** Worked out once for a session. Empty at next to no cost when no extension is installed. */
export function contributionsOf(place: Place, settings: Settings): Promise<Contribution[]> {
  if (!loaded.has(settings)) loaded.set(settings, load(place, settings));
  return loaded.get(settings)!;
}

async function load(place: Place, settings: Settings): Promise<Contribution[]> {
  if (![installedRecords(place).path, ...projectExtensionFolders(place, settings)].some((path) => existsSync(path))) {
    return [];
  }
  try {
    return await (await import("./load-contributions.ts")).loadContributions(place, settings);
  } catch (error) {
    settings.warn(`extensions: none is loaded: ${messageOf(error)}`);
    return [];
  }
}
