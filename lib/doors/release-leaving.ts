import { findDaemon } from "../client/daemon-link.ts";
import type { Place } from "../workspace/place.ts";

/** A chat that was just quit holds its journal while it writes a handoff note, which going on with it makes needless. */
export async function releaseLeaving(place: Place, id: string): Promise<void> {
  const link = await findDaemon(place);
  // Whoever still holds the journal after this is named when it is opened.
  await link?.request("session/release", { id }).catch(() => {});
  await link?.close();
}
