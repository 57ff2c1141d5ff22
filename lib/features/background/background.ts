import type { Agent, Feature, Services } from "../../agent/agent.ts";
import { monitorTool, serviceTool, taskStopTool } from "./tools.ts";

/** Commands that run beside the turns: background shells, watches and services. */
export function background(agent: Agent): Feature {
  // A service belongs to the session, whichever of its agents starts it.
  const service = serviceTool(agent.jobs);
  function forAgent(each: Agent): Feature {
    const tools = [monitorTool(each.jobs), service, taskStopTool(each)];
    return { tools: () => tools, forCrewmate: forAgent };
  }
  return forAgent(agent);
}

/** What the shell tools call for `run_in_background`. */
export const startInBackground: Services["startInBackground"] = async (agent, ...job) =>
  (await import("./jobs.ts")).startShell(agent.jobs, ...job);
