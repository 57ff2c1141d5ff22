import type { Agent } from "../../agent/agent.ts";
import { SCOUT } from "../../agent/definition.ts";
import { driveTurn } from "../../agent/drive-turn.ts";
import type { Check } from "../../agent/hooks.ts";
import type { Turn } from "../../agent/turn.ts";
import { memoryJournal } from "../../journal/journal.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import { basics } from "../basics/basics.ts";
import { openCrewAgent } from "./open-crew-agent.ts";

const MOST_STEPS = 50;

/** Runs a read-only crewmate that shows no rows, asks nobody and sets off no hooks, and gives its answer. */
export async function runChecker(lead: Agent, { prompt, model, signal }: Check): Promise<string> {
  const agent = await openCrewAgent(lead, {
    id: "checker",
    definition: SCOUT,
    model: await lead.openModel(model ?? lead.model.id),
    effort: lead.effort,
    cwd: lead.place.cwd,
    journal: memoryJournal(),
    show() {},
    launch: { backupModel: lead.launch.backupModel },
    plugs: [basics],
    asksNobody: true,
  });
  async function work(turn: Turn) {
    await agent.tellNews();
    agent.transcript.record({ type: "input", id: crypto.randomUUID(), kind: "prompt", content: [textPart(prompt)] });
    return await turn.run();
  }
  try {
    const ended = await driveTurn(agent, { signal, maxSteps: MOST_STEPS, work });
    signal.throwIfAborted();
    if (ended.answer) return ended.answer;
    throw new MercuryError(`The checker gave no answer${ended.error ? `: ${ended.error.message}` : ""}`);
  } finally {
    await agent.close();
  }
}
