import type { Task } from "../../tools/task.ts";
import type { CrewmateRecord } from "./records.ts";
import type { KeptWorktree } from "./workplace.ts";

/** How a crewmate's work ended. */
export interface Report {
  status: Exclude<Task["status"], "running">;
  answer: string;
  /** Why it did not complete, or how its answer falls short. */
  reason?: string;
  worktree?: KeptWorktree;
}

/** A crewmate as the model and the user can address it. */
export const labelOf = ({ id, name }: CrewmateRecord) => (name === id ? id : `${name} (${id})`);

/** A report as the lead reads it. */
export function reportText(record: CrewmateRecord, { status, answer, reason, worktree }: Report): string {
  const lines = [
    `Crewmate ${labelOf(record)} ${status}${reason ? `: ${reason}` : "."}`,
    worktree && `Its worktree is kept at ${worktree.path}, on the branch ${worktree.branch}: ${worktree.why}.`,
    answer && `\n${answer}`,
  ];
  return lines.filter(Boolean).join("\n");
}
