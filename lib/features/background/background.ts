import type { Feature, Surroundings } from "../../agent/feature.ts";
import { TaskList } from "../../agent/task-list.ts";
import type { Tool } from "../../tools/tool.ts";
import { monitorTool, serviceTool, taskStopTool } from "./tools.ts";

/** Commands that run beside the turns: background shells, watches and services. */
export function background(agent: Surroundings): Feature {
  const tasks = new TaskList(agent);
  // A service belongs to the session, whichever of its agents starts it.
  return backgroundWork(agent, tasks, serviceTool(tasks));
}

function backgroundWork(agent: Surroundings, tasks: TaskList, service: Tool): Feature {
  const tools = [monitorTool(tasks), service, taskStopTool(agent)];
  return {
    tools: () => tools,
    startInBackground: async (...job) => (await import("./jobs.ts")).startShell(tasks, ...job),
    forCrewmate: (crewmate) => backgroundWork(crewmate, new TaskList(crewmate), service),
    close: () => tasks.close(),
  };
}
