import type { Session } from "../agent/session.ts";
import { attempt } from "../protocol/errors.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";

/** Closes a session, and leaves nothing saved of one whose model the provider would not serve. */
export async function closeSession(session: Session, { resume }: LaunchOptions): Promise<void> {
  await session.close();
  const { place, transcript: { history, journal, sessionId } } = session.agent;
  if (!history.hadModelRejected || !journal.file || resume !== undefined) return;
  const { discardIfRejected } = await import("../features/sessions/discard-rejected.ts");
  attempt(() => discardIfRejected(place, sessionId));
}
