import type { Agent, Feature } from "../../agent/agent.ts";
import { type Instruction, loadInstructions, nestedInstructions } from "./instructions.ts";

const quoted = ({ path, text }: Instruction) =>
  `<instructions from=${JSON.stringify(path)}>\n${text.trim()}\n</instructions>`;

/** The instruction files: those above the starting folder in the system prompt, nested ones once they matter. */
export function guides({ place, settings, transcript }: Agent): Feature {
  const standing = loadInstructions(place, settings);
  const loaded = () => [...standing.map(({ path }) => path), ...transcript.history.context.topics.keys()];
  const touched = new Set<string>();
  return {
    forCrewmate: guides,
    brief: () => standing.map(quoted).join("\n\n"),

    async aroundCall({ effects }, run) {
      for (const effect of effects) if (effect.kind === "read" || effect.kind === "write") touched.add(effect.path);
      return await run();
    },

    beforeStep() {
      for (const path of touched) {
        for (const guide of nestedInstructions(place, settings, path, loaded())) {
          transcript.tellModel(quoted(guide), guide.path);
        }
      }
      touched.clear();
    },
  };
}
