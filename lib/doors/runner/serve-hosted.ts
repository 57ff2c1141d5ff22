import type { LaunchOptions } from "../../protocol/launch-options.ts";
import type { Place } from "../../workspace/place.ts";
import { choosePlace } from "../choose-place.ts";
import { type Connection, serveRunner } from "./runner.ts";

/** Serves a session whose options came down a pipe, in the place that they choose. */
export async function serveHosted(started: Place, asked: LaunchOptions, connection: Connection): Promise<void> {
  const launcher = { warn: connection.warn, signal: () => connection.signal };
  const { place, options, leave } = await choosePlace(started, asked, launcher);
  try {
    await serveRunner(place, options, connection);
  } finally {
    await leave?.();
  }
}
