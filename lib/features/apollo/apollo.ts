import type { Agent, Feature } from "../../agent/agent.ts";

/** Apollo Mode. Where nobody can be interviewed, a saved `apollo` is the mode that it is outwardly: default. */
export async function apollo(agent: Agent): Promise<Feature | undefined> {
  if (agent.frontend.host) return (await import("./interview.ts")).interview(agent);
  if (agent.guard.mode === "apollo") agent.guard.setMode("default");
}
