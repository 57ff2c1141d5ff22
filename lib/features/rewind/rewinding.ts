import type { Agent, Feature } from "../../agent/agent.ts";

/** Rewind as a feature, for a frontend that could ask for one. */
export async function rewinding(agent: Agent): Promise<Feature | undefined> {
  const { checkpoints } = agent.frontend;
  return checkpoints && (await import("./rewind.ts")).checkpoints(agent, checkpoints);
}
