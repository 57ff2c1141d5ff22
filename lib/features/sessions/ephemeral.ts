import { existsSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Agent, Feature } from "../../agent/agent.ts";
import { journalFile } from "../../journal/store.ts";
import { attempt } from "../../protocol/errors.ts";
import { atEnd } from "../../workspace/tenant.ts";

/** A session that is not saved leaves no output or scratch files either. */
export function ephemeral({ place, transcript, toolEnv }: Agent): Feature | undefined {
  if (transcript.journal.file) return undefined;
  function clear(): void {
    // One that goes on from a saved session works in that one's scratch folder.
    const own = existsSync(journalFile(place, transcript.sessionId)) ? toolEnv.spillFolder : dirname(toolEnv.scratch);
    attempt(() => rmSync(own, { recursive: true, force: true }));
    attempt(() => rmdirSync(dirname(dirname(toolEnv.scratch))));
  }
  // A job that is still ending at the close may write again.
  atEnd(clear);
  return { close: clear };
}
