import type { DaemonLink } from "../../client/daemon-link.ts";
import { untilAborted } from "../../protocol/waiting.ts";
import type { Place } from "../../workspace/place.ts";

const PATIENCE_MS = 2000;

/** Puts requests to the daemon, and never starts one. Gives nothing when it is absent, refuses or does not answer. */
export function askDaemon<Answer>(
  place: Place,
  ask: (link: DaemonLink) => Promise<Answer>,
): Promise<Answer | undefined> {
  const late = AbortSignal.timeout(PATIENCE_MS);

  async function converse(): Promise<Answer | undefined> {
    const link = await (await import("../../client/daemon-link.ts")).findDaemon(place);
    late.addEventListener("abort", () => link?.close());
    try {
      return link && !late.aborted ? await ask(link) : undefined;
    } finally {
      link?.close();
    }
  }

  return untilAborted(converse(), late).catch(() => undefined);
}
