import { choosePlace } from "../lib/doors/choose-place.ts";
import type { LaunchOptions } from "../lib/protocol/launch-options.ts";
import type { Place } from "../lib/workspace/place.ts";
import type { Launch } from "./command.ts";
import { warn } from "./output.ts";
import { launchOptionsOf, type SessionFlags } from "./session-flags.ts";
import { endingSignal } from "./signals.ts";

/** Has a door serve the session that the flags describe, in the place that they choose. */
export async function launchSession(
  flags: SessionFlags,
  launch: Launch,
  serve: (place: Place, options: LaunchOptions) => Promise<void>,
): Promise<void> {
  const asked = launchOptionsOf(flags, launch.place);
  if (flags.multiplex) return await (await import("./multiplex.ts")).multiplex(launch.place);
  const { place, options, leave } = await choosePlace(launch.place, asked, { warn, signal: endingSignal });
  try {
    await serve(place, options);
  } finally {
    await leave?.();
  }
}
