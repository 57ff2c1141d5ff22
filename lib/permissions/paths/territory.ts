// The lie of the land: which folders are the agent's to work in, and which are Mercury's own.
import type { Platform } from "../../workspace/place.ts";
import { isWithin, isWithinAny, type Location } from "./location.ts";
import { type PathPattern, type Reach, touches, touchesAny } from "./pattern.ts";

export interface Territory {
  platform: Platform;
  /** The user's home, as it is named and as it really is. */
  homes: Location[];
  configHomes: Location[];
  /** The starting folder, then each added one. */
  workspace: Location[];
  /** The checkout that holds the starting folder, and its worktrees. */
  project: Location[];
  scratch: Location;
  temp: Location[];
  /** Folders of ours that the agent reads freely. */
  readable: Location[];
  /** Files that configure Mercury, beside those in the config home. */
  settings: PathPattern[];
  /** The file of stored keys and tokens. */
  credentials: Location[];
  /** The running Mercury. */
  program: Location[];
}

/** Where a path lies, nearest first. */
type Zone = "scratch" | "workspace" | "project" | "temp" | "outside";

export function zoneOf(location: Location, territory: Territory): Zone {
  if (isWithin(location, territory.scratch)) return "scratch";
  if (isWithinAny(location, territory.workspace)) return "workspace";
  if (isWithinAny(location, territory.project)) return "project";
  // A home is never throw-away, even where a container keeps it under /tmp.
  return depthWithin(location, territory.temp) > depthWithin(location, territory.homes) ? "temp" : "outside";
}

/** The depth of the deepest of the folders that holds the location, or -1. */
function depthWithin(location: Location, folders: readonly Location[]): number {
  return Math.max(-1, ...folders.filter((folder) => isWithin(location, folder)).map((folder) => folder.length));
}

/** Whether a call can change Mercury's settings, hooks or trust records, and so what the agent may do. */
export function reachesSettings(reach: Reach, territory: Territory): boolean {
  const { configHomes, workspace, project, scratch, settings } = territory;
  const workDepth = depthWithin(reach.location, [...workspace, ...project, scratch]);
  const inConfigHome = configHomes.some((home) => home.length >= workDepth && touches(home, reach));
  return inConfigHome || touchesAny(settings, reach);
}
