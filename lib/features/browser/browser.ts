// Browser, as the model is told of it. Its work is loaded by the first call.
import type { Agent, Feature } from "../../agent/agent.ts";
import { defineTool } from "../../tools/tool.ts";
import type { Browsing } from "./browsing.ts";
import { browserInput } from "./input.ts";
import { TRAITS } from "./traits.ts";

export function browser(agent: Agent): Feature {
  let opened: Promise<Browsing> | undefined;
  const browsing = () => (opened ??= import("./browsing.ts").then(({ Browsing }) => new Browsing(agent)));
  const tools = [defineTool({
    ...TRAITS.Browser,
    description: "See and use a web page in a real headless browser. You get its accessibility tree, with references "
      + "such as e5, and its new console messages and failed requests. The page stays open between calls. Give any of "
      + "these, which happen in this order: url (an address or a file's path), width (of the window), type (a "
      + "reference) with text (replaces its value, or picks an option), click and hover (a reference), press (Enter, "
      + "Control+a), evaluate (JavaScript), wait_for (text to appear), screenshot. close ends the browser.",
    deferred: true,
    input: browserInput,
    effects: async (input) => (await browsing()).effects(input),
    run: async (input, context) => (await browsing()).run(input, context),
  })];
  return { tools: () => tools, forCrewmate: browser, close: async () => await (await opened)?.close() };
}
