import type { Agent } from "../../agent/agent.ts";
import type { Feature } from "../../agent/feature.ts";

/** Apollo Mode. Where nobody can be interviewed, a saved `apollo` is the mode that it is outwardly: default. */
export async function apollo(
  agent: Agent,
  { lean = false }: { lean?: boolean },
  { host }: { host?: unknown },
): Promise<Feature | undefined> {
  if (host) return (await import("./interview.ts")).interview(agent, lean);
  if (agent.guard.mode === "apollo") agent.guard.setMode("default");
}
