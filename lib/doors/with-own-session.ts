import { isSessionId, sessionWithId } from "../journal/store.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import type { Place } from "../workspace/place.ts";

/** The same options, unless `-r` names another agent's conversation: then they name our copy of it. */
export async function withOwnSession(place: Place, options: LaunchOptions, tell?: (text: string) => void) {
  const { resume = "" } = options;
  if (!isSessionId(resume) || sessionWithId(place, resume)) return options;
  return await (await import("../features/import/conversations/carry-over.ts")).withOurCopy(place, options, tell);
}
