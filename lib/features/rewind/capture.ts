// A session's checkpoints, as its agent uses them.
import { dirname, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { hasStrayJobs } from "../../workspace/process-tree.ts";
import type { FileHistory } from "./file-history.ts";
import { STRAY } from "./stop-work.ts";
import { checkpointsOf } from "./storage.ts";
import { Timeline } from "./timeline.ts";

export function timelineOf({ transcript, toolEnv }: Agent, earlierInputs: number): Timeline {
  const { file } = transcript.journal;
  // Beside the scratch folder and not in it, where the agent could rewrite its own history without asking.
  const folder = file ? checkpointsOf(file) : join(dirname(toolEnv.scratch), crypto.randomUUID());
  return new Timeline(transcript, folder, earlierInputs);
}

/** Names the work that may change files outside any call. A crewmate's calls are captured one by one. */
export function runningJobs({ tasks }: Agent): string[] {
  const jobs = [...tasks.values()].filter(({ kind, status }) => kind !== "agent" && status === "running");
  return [...jobs.map(({ name }) => name), ...hasStrayJobs() ? [STRAY] : []];
}

export async function openFileHistory(agent: Agent, timeline: Timeline): Promise<FileHistory> {
  const { FileHistory } = await import("./file-history.ts");
  const { place, transcript, settings } = agent;
  return new FileHistory({
    place,
    transcript,
    timeline,
    hasJobs: () => runningJobs(agent).length > 0,
    addedFolders: () => agent.guard.folders,
    retentionDays: settings.values.records?.retentionDays,
  });
}
