// Short ways to say a path, a time or an amount.
import { counted } from "../../lib/protocol/words.ts";
import { covers } from "../../lib/settings/folders.ts";
import type { Place } from "../../lib/workspace/place.ts";

const UNITS = [["d", 86_400_000], ["h", 3_600_000], ["m", 60_000]] as const;

/** A path with the home folder as `~`. */
export const shortPath = (path: string, { userHome, platform }: Place): string =>
  covers(userHome, path, platform) && userHome.length > 1 ? `~${path.slice(userHome.length)}` : path;

/** Such as `5m ago`. */
export function ago(time: number): string {
  const passed = Date.now() - time;
  const [unit, length] = UNITS.find(([, length]) => passed >= length) ?? [];
  return length ? `${Math.floor(passed / length)}${unit} ago` : "just now";
}

/** Such as `42s`, `3m 5s` or `1h 2m`. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

/** Such as `1.2k tokens`. */
export const tokens = (count: number): string =>
  count < 1000 ? counted(Math.round(count), "token") : `${(count / 1000).toFixed(count < 100_000 ? 1 : 0)}k tokens`;

/** The time of day, such as `14:05`. */
export const clock = (time: number): string => new Date(time).toTimeString().slice(0, 5);
