import { MercuryError, messageOf } from "../protocol/errors.ts";
import type { BodyOf } from "../protocol/rows.ts";
import type { Agent, Ending } from "./agent.ts";
import { Denials } from "./denials.ts";
import { ending, type Turn } from "./turn.ts";

export type Outcome = BodyOf<"outcome">;

const CRASHED = "Mercury was interrupted before this call's result was saved. It may have run in part or in full: "
  + "check before you repeat it.";

function failure(error: unknown): Ending {
  if (error instanceof MercuryError) return ending("failed", error.kind, error.message);
  return ending("failed", "internal", messageOf(error), error instanceof Error ? error.stack?.split("\n") : undefined);
}

/** Gives a result to each call that a crash left without one. Such a call is never run again. */
function answerOpenCalls({ transcript }: Agent): void {
  for (const { id, name } of [...transcript.history.context.openCalls]) {
    transcript.record({
      type: "result",
      callId: id,
      tool: name,
      status: "aborted",
      content: [{ type: "text", text: CRASHED }],
    });
  }
}

export interface Bracket {
  turnId: string;
  inputIds: string[];
  turn: Turn;
  signal: AbortSignal;
}

/** Runs `work` between a `turn` row and an `outcome` row. The outcome is shown whatever fails, the journal included. */
export async function bracketTurn(agent: Agent, bracket: Bracket, work: () => Promise<Ending>): Promise<Outcome> {
  const { transcript } = agent;
  const { history } = transcript;
  const { turnId, inputIds, turn, signal } = bracket;
  const start = performance.now();
  const outcomeOf = (ended: Ending): Outcome => ({
    type: "outcome",
    schema: 1,
    turn_id: turnId,
    ...ended,
    steps: turn.steps,
    wall_ms: Math.round(performance.now() - start),
    api_ms: history.turnTotals.apiMs,
    cost_usd: history.totals.costUsd,
    usage: history.turnTotals.usage,
    models: history.totals.models,
    denials: turn.denials.list,
    notices: transcript.notices.length > 0 ? transcript.notices.splice(0) : undefined,
  });

  let outcome: Outcome;
  try {
    agent.announce();
    answerOpenCalls(agent);
    transcript.turn = history.turn + 1;
    transcript.showUser({
      type: "turn",
      state: "started",
      turn_id: turnId,
      message_ids: inputIds,
      model: agent.model.id,
    });
    outcome = outcomeOf(await work());
  } catch (error) {
    outcome = outcomeOf(signal.aborted ? signal.reason : failure(error));
  }
  agent.denials = new Denials();
  try {
    transcript.record({ type: "row", row: outcome }, { flush: true });
  } catch (error) {
    outcome = { ...outcome, ...failure(error) };
    transcript.showUnsaved(outcome);
  }
  transcript.turn = undefined;
  return outcome;
}
