import type { Agent } from "../../agent/agent.ts";
import { SCOUT } from "../../agent/definition.ts";
import type { Check } from "../../agent/feature.ts";
import { tellNews, Turn } from "../../agent/turn.ts";
import { memoryJournal } from "../../journal/journal.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import { builtinTools } from "../../tools/builtin.ts";
import { situation } from "../basics/situation.ts";
import { openCrewAgent } from "./open-crew-agent.ts";

const MOST_STEPS = 50;

/** Runs a read-only crewmate that shows no rows, asks nobody and sets off no hooks, and gives its answer. */
export async function runChecker(lead: Agent, { prompt, model, signal }: Check): Promise<string> {
  const agent = openCrewAgent(lead, {
    id: "checker",
    definition: SCOUT,
    model: await lead.openModel(model ?? lead.model.id),
    effort: lead.effort,
    cwd: lead.place.cwd,
    journal: memoryJournal(),
    show() {},
  });
  const tools = builtinTools({ lean: false, sandboxed: agent.toolEnv.sandbox !== undefined, editsByPatch: false });
  agent.features.push({ ...situation(agent), tools: () => tools });
  agent.ask = () => Promise.resolve(undefined);
  try {
    await tellNews(agent);
    agent.transcript.record({ type: "input", id: crypto.randomUUID(), kind: "prompt", content: [textPart(prompt)] });
    const ended = await new Turn(agent, { signal, maxSteps: MOST_STEPS }).run();
    signal.throwIfAborted();
    if (ended.answer) return ended.answer;
    throw new MercuryError(`The checker gave no answer${ended.error ? `: ${ended.error.message}` : ""}`);
  } finally {
    await agent.toolEnv.close();
  }
}
