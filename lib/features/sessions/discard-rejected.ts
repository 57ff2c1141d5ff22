import { readRecords } from "../../journal/read-records.ts";
import { sessionWithId } from "../../journal/store.ts";
import type { BodyOf } from "../../protocol/rows.ts";
import type { Place } from "../../workspace/place.ts";
import { deleteSession } from "./delete-session.ts";

/** How gateways word a 400 for a model that they do not serve. */
const NOT_SERVED = /\b(invalid|unknown|unsupported|no such) model\b/i;

const isRejection = ({ error }: BodyOf<"outcome">) =>
  error?.class === "model" || (error?.class === "invalid_request" && NOT_SERVED.test(error.message));

/** Whether a journal holds nothing but inputs whose model the provider would not serve. */
export function holdsOnlyRejections(file: string): boolean {
  let [inputs, rejections] = [0, 0];
  for (const record of readRecords(file)) {
    if (record.type === "reply" || record.type === "result") return false;
    if (record.type === "input") inputs++;
    if (record.type === "row" && record.row.type === "outcome" && isRejection(record.row)) rejections++;
  }
  return rejections > 0 && rejections >= inputs;
}

/**
 * A gateway can refuse a model's id only once it has the request, and by then the prompt is saved. Such a session
 * must end as one that was refused at the start does, unsaved.
 */
export function discardIfRejected(place: Place, sessionId: string): void {
  const session = sessionWithId(place, sessionId);
  if (session && holdsOnlyRejections(session.file)) deleteSession(place, session, { keepsPrompts: true });
}
