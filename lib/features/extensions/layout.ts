// Where extensions are kept. This file is light, because every session asks whether there are any.
import { join } from "node:path";
import { RecordFile } from "../../settings/record-file.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";

export const MANIFEST = "mercury-extension.json";

export interface Installed {
  version: string;
  /** The version that `update --previous` goes back to. */
  previous?: string;
  /** The addresses that it came by, for the blocklist. */
  origins: string[];
}

/** By id. */
export const installedRecords = (place: Place) => new RecordFile<Installed>(place, "extensions/installed.json");

/** A path under the extensions' folder of the config home. */
export const storePath = (place: Place, ...steps: string[]) => join(place.configHome, "extensions", ...steps);

/** The folders that may hold a trusted project's own extensions, outermost first. */
export const projectExtensionFolders = (place: Place, { folders }: Settings) =>
  folders.map((folder) => join(folder, ".mercury", "extensions")).filter((parent) => parent !== storePath(place));

/** The two parts of `<name>@<label>`. */
export const partsOfId = (id: string) => id.split("@", 2) as [name: string, label?: string];
