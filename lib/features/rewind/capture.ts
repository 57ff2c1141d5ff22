// A session's checkpoints, as its agent uses them.
import { dirname, join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { hasStrayJobs } from "../../workspace/process-tree.ts";
import type { FileHistory } from "./file-history.ts";
import { checkpointsOf } from "./storage.ts";
import { Timeline } from "./timeline.ts";

export function timelineOf({ transcript, toolEnv }: Agent, earlierInputs: number): Timeline {
  const { file } = transcript.journal;
  // Beside the scratch folder and not in it, where the agent could rewrite its own history without asking.
  const folder = file ? checkpointsOf(file) : join(dirname(toolEnv.scratch), crypto.randomUUID());
  return new Timeline(transcript, folder, earlierInputs);
}

export async function openFileHistory(agent: Agent, timeline: Timeline): Promise<FileHistory> {
  const { FileHistory } = await import("./file-history.ts");
  const { place, transcript, settings, tasks } = agent;
  // A crewmate's calls are captured one by one, and its jobs are among the tasks.
  const hasJobs = () =>
    [...tasks.values()].some(({ kind, status }) => kind !== "agent" && status === "running") || hasStrayJobs();
  return new FileHistory({
    place,
    transcript,
    timeline,
    hasJobs,
    retentionDays: settings.values.records?.retentionDays,
  });
}
