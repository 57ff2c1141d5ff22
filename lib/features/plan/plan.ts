import type { Agent, Feature } from "../../agent/agent.ts";
import type { Planner } from "./planner.ts";

/** The topic under which the model is told that it is planning, and that it no longer is. */
const TOPIC = "plan";

/** /plan. A conversation that never planned loads no more than this. */
export async function plan(agent: Agent): Promise<Feature> {
  let planner: Planner | undefined;
  const open = async () => planner ??= new (await import("./planner.ts")).Planner(agent, TOPIC);
  if (agent.transcript.history.context.topics.has(TOPIC)) (await open()).resume();
  return {
    commands: () => [{
      name: "plan",
      summary: "explore and propose a plan, changing nothing until you approve it",
      run: async (task, signal) => (await open()).command(task, signal),
    }],
    facts: () => planner?.isOn ? { planning: true } : {},
    beforeStep: () => planner?.beforeStep(),
    aroundCall: (call, run) => Promise.resolve(planner?.refusalOf(call) ?? run()),
    afterTurn: (outcome) => planner?.afterTurn(outcome),
    close: () => planner?.withdrawReview(),
  };
}
