import type { Agent, Feature } from "../../agent/agent.ts";
import { builtinTools } from "../../tools/builtin.ts";
import { situation } from "./situation.ts";

/** The file, search and shell tools, and what the model must know to use them. */
export function basics(agent: Agent): Feature {
  const { lean = false } = agent.launch;
  const sandboxed = agent.toolEnv.sandbox !== undefined;
  return {
    ...situation(agent),
    tools: () => builtinTools({ lean, sandboxed, editsByPatch: agent.model.facts.editsByPatch }),
    forCrewmate: basics,
  };
}
