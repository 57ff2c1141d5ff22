// The frames between the daemon and a runner that its sessions share. Both are always of one build.
import type { LaunchOptions } from "../../protocol/launch-options.ts";
import type { Env } from "../../workspace/place.ts";

/** `open` carries an `Admission`. `park` ends a session in good order, and `evict` without waiting for it. */
export type Order = "open" | "data" | "park" | "evict" | "ping";

/** `ended` carries an exit code, and is a channel's last frame. */
export type Report = "data" | "warning" | "ended" | "pong";

/** The channel of what concerns no one session. */
export const WHOLE_RUNNER = 0;

export interface Admission {
  cwd: string;
  env: Env;
  options: LaunchOptions;
}
