// A worktree's packages are copied while its session starts. Only its calls wait for them.
import { join } from "node:path";
import type { Agent, Feature } from "../../agent/agent.ts";
import { worktreeAround, WORKTREES } from "../../workspace/worktree-paths.ts";

/** The copies that are under way in this process, by the top of their worktree. */
export const installing = new Map<string, Promise<void>>();

export function waitForPackages(agent: Agent): Feature {
  const here = worktreeAround(agent.place.cwd);
  const top = here && join(here.root, WORKTREES, here.name);
  return {
    forCrewmate: waitForPackages,
    ...top && { aroundCall: (_call, run) => installing.get(top)?.then(run) ?? run() },
  };
}
