import { mkdirSync } from "node:fs";
import type { Agent } from "../../agent/agent.ts";
import { requestOf } from "../../agent/call-model.ts";
import { callAside } from "../../agent/side-call.ts";
import { Totals } from "../../journal/totals.ts";
import { messageOf } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import { CODES, RpcError } from "../../protocol/peer.ts";
import type { ResultOf } from "../../protocol/runner.ts";
import { headOf } from "../../tools/text.ts";
import { ensureConfigHome } from "../../workspace/project.ts";
import { hasLeftNote, leaveNote } from "./ledger.ts";
import { withoutSecrets } from "./without-secrets.ts";

const MAX_NOTE_CHARS = 8000;
const PATIENCE_MS = 60_000;

const TASK = `This session is ending. Call no tools. Write a short handoff note for the project's next session, which \
will know nothing of this one: what was asked, what is done, what is unfinished or failed, and the next step. Give exact \
paths and commands, and no secrets. If nothing is worth handing on, answer only: nothing`;

interface Leaving {
  /** Memory's folder. Absent when the session keeps nothing. */
  folder?: string;
  /** Whether the model has worked since the session was opened, or since its last note. */
  hasWorkToHandOff: boolean;
  signal: AbortSignal;
}

/** `session/leave`: writes the handoff note, and shows the `close` row. A note that cannot be had stops nobody. */
export async function leave(agent: Agent, leaving: Leaving): Promise<ResultOf<"session/leave">> {
  const { place, queue, transcript } = agent;
  if (transcript.turn !== undefined || queue.waiting.some(({ priority }) => priority)) {
    throw new RpcError(CODES.refused, "Cannot leave while a turn runs: wait for it, or interrupt it", {
      kind: "queue",
    });
  }
  const cost = new Totals();
  const isWanted = leaving.folder !== undefined && leaving.hasWorkToHandOff;
  const noteChars = isWanted ? await writeNote(agent, leaving, cost) : undefined;
  const ledger = hasLeftNote(place, transcript.sessionId) ? "closed" : "absent";
  const missing = isWanted || ledger === "closed" ? "skipped" : "none";
  const note = noteChars ? "stored" : missing;
  const row = { type: "close", state: note, note_chars: noteChars } as const;
  if (isWanted) transcript.showUser({ ...row, usage: cost.usage, models: cost.models });
  else transcript.showUnsaved(row);
  return { note, ledger, noteChars };
}

/** The request extends the session's last, and so is cached. Resolves to the length of the note that was stored. */
async function writeNote(agent: Agent, { folder, signal }: Leaving, cost: Totals): Promise<number | undefined> {
  const { place, transcript, model } = agent;
  try {
    const request = requestOf(agent, AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]));
    const messages = [...request.messages, { role: "user" as const, content: [textPart(TASK)] }];
    const reply = await callAside(agent, model, "handoff", { ...request, messages, forbidTools: true });
    cost.add(model.id, reply.cost);
    request.signal.throwIfAborted();

    const note = headOf(withoutSecrets(reply.text, agent.toolEnv), MAX_NOTE_CHARS);
    if (/^(nothing\.?)?$/i.test(note)) return undefined;
    ensureConfigHome(place);
    // A session looks for a note only where this folder exists, which spares every other run a look at the ledger.
    mkdirSync(folder!, { recursive: true, mode: 0o700 });
    await leaveNote(place, transcript.sessionId, note);
    return note.length;
  } catch (error) {
    if (!signal.aborted) transcript.warn("handoff", `Cannot write the handoff note: ${messageOf(error)}`);
  }
}
