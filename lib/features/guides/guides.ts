import type { Agent, Feature } from "../../agent/agent.ts";
import { windowOf } from "../../agent/context-size.ts";
import { fitGuides } from "./fit-guides.ts";
import { type Instruction, type Instructions, loadInstructions } from "./instructions.ts";

const quoted = ({ path, text }: Instruction) =>
  `<instructions from=${JSON.stringify(path)}>\n${text.trim()}\n</instructions>`;

/** The instruction files: those above the starting folder in the system prompt, the others once they matter. */
export async function guides(agent: Agent): Promise<Feature> {
  const { place, settings, guard } = agent;
  const mayRead = (path: string) =>
    guard.mayQuote(path) && guard.judge("Read", [{ kind: "read", path, reach: "file" }]).ask !== "rule";
  return following(await loadInstructions(place, settings, mayRead), agent);
}

function following(instructions: Instructions, agent: Agent): Feature {
  const { transcript } = agent;
  const touched = new Set<string>();
  return {
    forCrewmate: (crewmate) => following(instructions, crewmate),

    brief() {
      const fitted = fitGuides(instructions.standing, windowOf(agent.model));
      for (const { path } of fitted.filter((guide) => !instructions.standing.includes(guide))) {
        transcript.warnOnce(
          "guide_cut",
          `"${path}" is too long for the model's window, so the model has only its start; shorten it`,
        );
      }
      return fitted.map(quoted).join("\n\n");
    },

    async aroundCall({ effects }, run) {
      for (const effect of effects) if (effect.kind === "read" || effect.kind === "write") touched.add(effect.path);
      return await run();
    },

    async beforeStep() {
      const paths = [...touched];
      touched.clear();
      for (const guide of await instructions.about(paths)) {
        if (!transcript.history.context.topics.has(guide.path)) transcript.tellModel(quoted(guide), guide.path);
      }
    },
  };
}
