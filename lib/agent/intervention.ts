import type { Agent, Ending } from "./agent.ts";
import type { Feature, Intervention } from "./feature.ts";

type Say = Intervention | void;

/** Gives each feature its say in turn, until one intervenes. */
export async function intervention(agent: Agent, ask: (feature: Feature) => Say | Promise<Say>): Promise<Intervention> {
  for (const feature of agent.features) {
    const said = await ask(feature);
    if (said && (said.block ?? said.stop) !== undefined) return said;
  }
  return {};
}

export const stoppedByHook = (reason: string): Ending => ({ status: "completed", stop: "hook", answer: reason });
