import { readRecords } from "../../journal/read-records.ts";
import { sessionWithId } from "../../journal/store.ts";
import type { BodyOf } from "../../protocol/rows.ts";
import type { Place } from "../../workspace/place.ts";
import { deleteSession } from "./delete-session.ts";

/** How gateways word a 400 for a model that they do not serve. */
const NOT_SERVED = /\b(invalid|unknown|unsupported|no such) model\b/i;

/**
 * A gateway can refuse a model's id only once it has the request, and by then the prompt is saved. Such a run must
 * end as one that was refused at the start does, with no session. One that holds anything more is kept.
 */
export function discardIfRejected(place: Place, sessionId: string, { error }: BodyOf<"outcome">): void {
  const isRejected = error?.class === "model" || (error?.class === "invalid_request" && NOT_SERVED.test(error.message));
  const session = isRejected && sessionWithId(place, sessionId);
  if (!session) return;
  let inputs = 0;
  for (const { type } of readRecords(session.file)) {
    if (type === "reply" || type === "result" || (type === "input" && ++inputs > 1)) return;
  }
  deleteSession(place, session, { keepsPrompts: true });
}
