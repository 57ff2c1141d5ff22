// The tools as the model is told of them. The code that does their work loads on first use.
import * as v from "valibot";
import type { Agent } from "../../agent/agent.ts";
import type { TaskList } from "../../agent/task-list.ts";
import { BASH } from "../../tools/shell/bash.ts";
import { commandEffects } from "../../tools/shell/shell-tool.ts";
import type { Task } from "../../tools/task.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { defineTool, fail, ok, type Tool } from "../../tools/tool.ts";
import { serviceInput } from "./service-input.ts";
import type { Services } from "./services.ts";
import { TRAITS } from "./traits.ts";
import { waitEffects, waitInput } from "./wait-input.ts";

const DEFAULT_WATCH_MS = 300_000;

export const monitorInput = v.object({
  command: v.string(),
  description: v.string(),
  timeout: v.optional(v.pipe(v.number(), v.minValue(1000), v.maxValue(3_600_000)), DEFAULT_WATCH_MS),
  persistent: v.optional(v.boolean()),
});

export const monitorEffects = ({ command }: { command: string }, toolEnv: ToolEnv) =>
  commandEffects(BASH, command, toolEnv.shellFolder, toolEnv);

export function monitorTool(tasks: TaskList): Tool {
  const judgedIn = new WeakMap<object, string>();
  return defineTool({
    ...TRAITS.Monitor,
    description: "Watch a bash command in the background. Each line of its stdout reaches you in a report, so print "
      + "only what matters (grep --line-buffered); a flood ends the watch. It ends after timeout (in ms), or with the "
      + "session if persistent. TaskStop ends it sooner.",
    deferred: true,
    input: monitorInput,
    async effects(input, toolEnv) {
      judgedIn.set(input, toolEnv.shellFolder);
      return [...await monitorEffects(input, toolEnv), { kind: "use", harmless: true }];
    },
    async run(input, { toolEnv, callId, confinement }) {
      const { startWatch } = await import("./jobs.ts");
      const folder = judgedIn.get(input) ?? toolEnv.shellFolder;
      const timeoutMs = input.persistent ? undefined : input.timeout;
      const command = {
        dialect: BASH,
        text: input.command,
        folder,
        timeoutMs,
        confinement,
        lasting: true,
        keepsStderr: true,
      };
      return await startWatch(tasks, command, input.description, callId);
    },
  });
}

export function serviceTool(services: () => Promise<Services>): Tool {
  return defineTool({
    ...TRAITS.Service,
    description: "Run and manage a named long-lived process, such as a server. start takes a program and args (no "
      + "shell) and waits for its readiness checks; past timeout (in ms) it is stopped. It ends with the session, unless lifecycle is "
      + "\"project\": that one stays up after you finish, and later sessions can manage it. logs gives the last "
      + "lines, or those after a cursor. input writes a line of text to its stdin.",
    deferred: true,
    input: serviceInput,
    effects: async (input, toolEnv) => (await services()).effects(input, toolEnv),
    run: async (input, context) => (await services()).run(input, context),
  });
}

/** Of several with one name, the latest that is running, or else the latest. */
function findTask(tasks: Agent["tasks"], idOrName: string): Task | undefined {
  const named = [...tasks.values()].filter(({ name }) => name === idOrName);
  return tasks.get(idOrName) ?? named.findLast(({ status }) => status === "running") ?? named.at(-1);
}

function noSuchTask(action: string, idOrName: string, tasks: Agent["tasks"]) {
  const running = [...tasks.values()].filter(({ status }) => status === "running");
  const choices = running.map(({ id, name }) => `${id} (${name})`).join(", ") || "none";
  return fail(`Cannot ${action} "${idOrName}": there is no such task. Running now: ${choices}.`);
}

export function waitTool(agent: Agent, services: () => Promise<Services>): Tool {
  return defineTool({
    ...TRAITS.Wait,
    description:
      "Wait, in place of sleeping or polling, until a background command, service, terminal or crewmate ends, "
      + "and get its new output. id is its id or name; without one, any of yours. until ends the wait sooner: a regex "
      + "for its new output, or a port (3000) or URL that must answer. timeout is in ms, and stops nothing.",
    deferred: true,
    input: waitInput,
    effects: waitEffects,
    async run(input, context) {
      const { id } = input;
      const task = id ? findTask(agent.tasks, id) ?? (await services()).follow(id, context.callId) : undefined;
      if (id && !task) return noSuchTask("wait for", id, agent.tasks);
      if (task && task.id === agent.crewmate?.id) return fail(`Cannot wait for "${id}": that is you.`);
      const { Waiting } = await import("./wait.ts");
      return await new Waiting(agent, input, task).run(context);
    },
  });
}

export function taskStopTool({ tasks, crewmate }: Agent): Tool {
  return defineTool({
    ...TRAITS.TaskStop,
    description: "Stop a background command, watch, service, terminal or crewmate, by its id or name.",
    deferred: true,
    input: v.object({ task_id: v.string() }),
    effects: () => [{ kind: "use", harmless: true }],
    async run({ task_id }) {
      const task = findTask(tasks, task_id);
      if (!task) return noSuchTask("stop", task_id, tasks);
      if (task.id === crewmate?.id) return fail(`Cannot stop "${task_id}": that is you. Give your report to finish.`);
      if (task.status !== "running") return ok(`${task.id} has already ended (${task.status}).`);
      await task.stop();
      return ok(`Stopped ${task.id} (${task.name}).`);
    },
  });
}
