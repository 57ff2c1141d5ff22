import type { Agent, Feature } from "../../agent/agent.ts";
import { builtinTools } from "../../tools/builtin.ts";
import { edit } from "../../tools/files/edit.ts";
import { write } from "../../tools/files/write.ts";
import { situation } from "./situation.ts";
import type { SmallModelHelp } from "./small-model.ts";

/** The file, search and shell tools, and what the model must know to use them. */
export function basics(agent: Agent): Feature {
  const { lean = false } = agent.launch;
  const sandboxed = agent.toolEnv.sandbox !== undefined;
  const news = situation(agent);
  /** Loaded once the agent has a small model, which it may be given between any two turns. */
  let forSmall: SmallModelHelp | undefined;
  const help = () => (agent.model.facts.isSmall ? forSmall : undefined);
  let mayEdit: boolean | undefined;
  const editsFreely = () =>
    mayEdit ??= [edit, write].every((tool) => agent.offers(tool) && !agent.guard.withholds(tool.name));
  return {
    tools() {
      const tools = builtinTools({
        lean,
        sandboxed,
        editsByPatch: agent.model.facts.editsByPatch,
        editsFreely: editsFreely(),
      });
      return help()?.tools(tools) ?? tools;
    },
    beforePrompt: ({ typed }) => help()?.hear(typed),
    async beforeStep() {
      if (agent.model.facts.isSmall) forSmall ??= new (await import("./small-model.ts")).SmallModelHelp(agent);
      await news.beforeStep?.();
      help()?.remind();
    },
    forCrewmate: basics,
  };
}
