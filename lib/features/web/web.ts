// The web tools. Their work is loaded by the first call.
import type { Agent, Feature } from "../../agent/agent.ts";
import { defineTool } from "../../tools/tool.ts";
import { addressesIn, fetchEffect } from "./addresses-in.ts";
import { fetchInput, searchInput } from "./inputs.ts";
import { searchServices } from "./search-services.ts";
import { TRAITS } from "./traits.ts";

export function web(agent: Agent): Feature {
  const services = searchServices(agent.place.env, agent.settings.values.web);
  const fetch = defineTool({
    ...TRAITS.WebFetch,
    description: "Read web pages or PDFs as Markdown. With prompt, get just the answer to it.",
    input: fetchInput,
    bounded: true,
    effects: (input, toolEnv) => Promise.all(addressesIn(input).map((url) => fetchEffect(url, toolEnv))),
    run: async (input, context) => (await import("./web-fetch.ts")).webFetch(agent, input, context),
  });
  const search = defineTool({
    ...TRAITS.WebSearch,
    description: "Search the web.",
    input: searchInput,
    concurrent: true,
    effects: () => [{ kind: "use" }],
    run: async (input, context) => (await import("./web-search.ts")).webSearch(services, input, context),
  });
  const tools = services.length > 0 ? [fetch, search] : [fetch];
  return { tools: () => tools, forCrewmate: web };
}
