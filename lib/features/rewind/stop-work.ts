// Stops the work that would change files again as soon as a rewind had put them back.
import type { Agent } from "../../agent/agent.ts";

export const STRAY = "a process that a command left behind";

interface Work {
  name: string;
  stop(): Promise<void>;
}

/** The jobs that began at a moment or later. An older one was running at that moment too. */
export function jobsSince({ tasks, toolEnv }: Agent, since: number): Work[] {
  const jobs = [...tasks.values()].filter(({ kind, status, startedAt }) =>
    kind !== "agent" && status === "running" && startedAt >= since
  );
  return [...jobs, ...toolEnv.straysSince(since).map(({ end }) => ({ name: STRAY, stop: end }))];
}

/** Gives the function that stops every crewmate and those jobs, and names them. Their reports start no turn. */
export function workStopper(agent: Agent): (since: number, isDryRun?: boolean) => Promise<string[]> {
  const { tasks, queue } = agent;
  let isStopping = false;
  queue.onArrival(() => isStopping && queue.take(({ kind }) => kind === "report"));
  return async (since, isDryRun) => {
    const crew = [...tasks.values()].filter(({ kind, status }) => kind === "agent" && status === "running");
    const all = [...crew, ...jobsSince(agent, since)];
    isStopping = true;
    if (!isDryRun) await Promise.allSettled(all.map((work) => work.stop()));
    isStopping = false;
    return [...new Set(all.map(({ name }) => name))];
  };
}
