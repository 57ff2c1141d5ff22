import { defineTool } from "../../tools/tool.ts";
import { correctInput, recallInput, retainInput } from "./inputs.ts";
import type { Keeper } from "./keeper.ts";
import { TRAITS } from "./traits.ts";

/** Retain, Recall and Correct. Their work is loaded by the first call. */
export function memoryTools(open: () => Promise<Keeper>) {
  const work = () => import("./tool-work.ts");
  return {
    retain: defineTool({
      ...TRAITS.Retain,
      description: "Save lasting facts that the code does not show, for this project's later sessions. No secrets. "
        + "pin is only for the exact words of a rule that the user asked to pin.",
      input: retainInput,
      effects: () => [],
      run: async ({ items }) => (await work()).retain(await open(), items),
    }),
    recall: defineTool({
      ...TRAITS.Recall,
      description: "Search this project's memory by query, or read one fact with its history (seq:<n>) "
        + "or a whole topic (doc:<topic>).",
      input: recallInput,
      deferred: true,
      concurrent: true,
      effects: () => [],
      run: async (input) => (await work()).recall(await open(), input),
    }),
    correct: defineTool({
      ...TRAITS.Correct,
      description: "Correct a remembered fact, by its id. amend rewords it with content; supersede replaces it with "
        + "content or with the stored fact replacementId; retract withdraws it. The old words stay in its history.",
      input: correctInput,
      deferred: true,
      effects: async (input) => (await work()).effectsOfCorrection(await open(), input),
      run: async (input) => (await work()).correct(await open(), input),
    }),
  };
}
