// The commands that are a task for the model. It reads and writes through its tools, so permissions hold as ever.
import { join } from "node:path";
import type { Agent, CommandResult } from "../../agent/agent.ts";
import { textPart } from "../../protocol/messages.ts";
import { workingRoot } from "../../workspace/project.ts";

const UNCOMMITTED = "the uncommitted changes: staged, unstaged and untracked. If there are none, review what this "
  + "branch adds to the default branch";

export function review(subject: string): CommandResult {
  const task = `Review ${subject ? `this: ${subject}` : `${UNCOMMITTED}.`}

Change nothing. Read the change, then enough of the code around it, and of its callers, to judge it. Look for wrong \
behaviour, lost data, security holes, broken callers and missing tests, and check each suspicion against the code \
before you report it. Leave out matters of taste, and faults that the change did not bring.

List what you find, worst first. For each, give the file and line, the input or situation that sets it off, what goes \
wrong, and the fix. If you find nothing, say so, and say what you could not check.`;
  return { prompt: [textPart(task)] };
}

export function init({ place }: Agent, wishes: string): CommandResult {
  const file = join(workingRoot(place), "AGENTS.md");
  const task = `Write ${file}: the page that a coding agent reads before it works in this project.

First read the README, the build and CI configuration, any instructions written for other agents, and a sample of the \
code and tests. Then write only what a capable newcomer would get wrong or be slow to find: the exact commands that \
build, lint and test, and that run a single test; how the code is laid out; conventions that no tool enforces; and \
traps. Every command and path must come from what you read. Leave out general advice, and stay under about 60 lines.

If the file exists, keep what is still true, in its authors' words, and edit it rather than replace it.`;
  return { prompt: [textPart(wishes ? `${task}\n\nThe user adds: ${wishes}` : task)] };
}
