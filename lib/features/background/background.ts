import type { Agent, Feature, Services as AgentServices } from "../../agent/agent.ts";
import { CODES, RpcError } from "../../protocol/peer.ts";
import { plain } from "../../protocol/plain.ts";
import type { Handlers } from "../../protocol/runner.ts";
import { noteReads } from "./note-reads.ts";
import type { Services } from "./services.ts";
import { monitorTool, serviceTool, taskStopTool, waitTool } from "./tools.ts";

/** Commands that run beside the turns: background shells, watches and services. */
export function background(agent: Agent): Feature {
  // A service belongs to the session, whichever of its agents starts it.
  let opened: Promise<Services> | undefined;
  const services = () => (opened ??= import("./services.ts").then(({ Services }) => new Services(agent.jobs)));
  const service = serviceTool(services);
  function forAgent(each: Agent): Feature {
    const tools = [monitorTool(each.jobs), service, taskStopTool(each), waitTool(each, services)];
    return {
      tools: () => tools,
      async aroundCall(call, run) {
        const result = await run();
        noteReads(each, call.effects, result);
        return result;
      },
      forCrewmate: forAgent,
    };
  }
  return { ...forAgent(agent), methods: methodsOf(agent) };
}

function methodsOf({ tasks, toolEnv }: Agent): Handlers {
  return {
    "task/output"({ task_id }) {
      const task = tasks.get(task_id);
      if (task) return { text: toolEnv.mask(plain(task.recent())), status: task.status };
      const message = `Cannot show "${task_id}": there is no such work; see work in session/facts`;
      throw new RpcError(CODES.refused, message, { kind: "agent" });
    },
    "turn/background": () => ({ moved: toolEnv.foreground.moveAll() }),
  };
}

/** What the shell tools call for `run_in_background`, and for a command that outlasts its call. */
export const startInBackground: AgentServices["startInBackground"] = async (agent, ...job) =>
  (await import("./jobs.ts")).startShell(agent, ...job);
