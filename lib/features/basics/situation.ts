import type { Agent, Feature } from "../../agent/agent.ts";
import type { Mode } from "../../protocol/modes.ts";
import { branchReader } from "../../workspace/git-branch.ts";
import { gitRoot } from "../../workspace/project.ts";
import { projectPicture } from "./project-picture.ts";

/** Beyond this many, deferred tools are counted by server and not named. */
const MOST_NAMES = 40;

const MODE_NEWS: Record<Mode, string> = {
  default: "edits and commands need approval",
  implement: "edits in the project run; commands need approval",
  apollo: "only specification files may be written",
  flow: "all runs except sudo, publishing, rewriting git history and writes outside the project",
  sovereign: "nothing asks, so take care",
  dontAsk: "what would need approval is refused",
};

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function listed(names: string[]): string {
  if (names.length <= MOST_NAMES) return names.join(", ");
  const counts = new Map<string, number>();
  for (const name of names) {
    const group = name.replace(/^(mcp__.+?__).*/, "$1*");
    counts.set(group, (counts.get(group) ?? 0) + 1);
  }
  return [...counts].map(([group, count]) => (group.endsWith("*") ? `${group} (${count})` : group)).join(", ");
}

/** Tells the model where and when it is, and again whenever any of that changes. */
export function situation(agent: Agent): Feature {
  const { place, toolEnv, guard, toolbox, transcript, attended, settings, crewmate } = agent;
  const root = gitRoot(place.cwd);
  const branch = root && branchReader(root);
  function gitNote(): string {
    if (!branch || settings.values.briefs?.git === false) return "";
    const name = branch();
    return name ? ` (git branch ${name})` : " (in git)";
  }
  return {
    async beforeStep() {
      const isFirst = transcript.history.context.messages.every(({ role }) => role === "user")
        && !transcript.history.context.topics.has("situation");
      const deferred = toolbox.deferred.map((tool) => tool.name);
      const mode = crewmate && guard.mode === "apollo" ? "default" : guard.mode;
      const lines = [
        `Folder: ${place.cwd}${gitNote()} on ${place.platform}. Scratch: ${toolEnv.scratch}`,
        `Date: ${today()}. ${attended ? "The user is at the screen." : "Nobody is watching."}`,
        `Mode ${mode}: ${MODE_NEWS[guard.mode]}.`,
        deferred.length > 0 && `More tools, by ToolSearch: ${listed(deferred)}`,
      ];
      // A small model copies whatever it is shown, such as a long path or a tool's name.
      const brief = `Date: ${today()}. System: ${place.platform}.`;
      transcript.tellModel(agent.model.facts.isSmall ? brief : lines.filter(Boolean).join("\n"), "situation");
      if (isFirst) transcript.tellModel(await projectPicture(agent, root));
    },
  };
}
