import { existsSync } from "node:fs";
import type { Agent, Feature } from "../../agent/agent.ts";
import { contributionsOf } from "../extensions/contributions.ts";
import { serverFiles } from "./scopes.ts";

const NO_SERVERS = "No MCP servers are configured. Add one with mercury mcp add, or with mercury mcp import.";

const WITHOUT_SERVERS: Feature = {
  commands: () => [{ name: "mcp", summary: "show the MCP servers", run: () => ({ output: NO_SERVERS }) }],
  methods: {
    "mcp/action": () => ({ outcome: "refused", detail: NO_SERVERS }),
    "mcp/tools": ({ name }) => ({ server: name, state: "absent", tools: [], omitted: 0 }),
  },
};

/** Gives a session the tools, prompts and resources of its MCP servers. Nothing more loads unless it has one. */
export async function mcp(agent: Agent): Promise<Feature> {
  const { place, settings, launch: options } = agent;
  const files = serverFiles(place, settings, options.layers)
    .filter(({ scope, file }) => (scope !== "project" || settings.trusted) && existsSync(file));
  const extensions = (await contributionsOf(place, settings)).filter(({ servers }) => Object.keys(servers).length > 0);
  if (files.length === 0 && extensions.length === 0 && !options.mcp?.length) return WITHOUT_SERVERS;
  const { sessionServers } = await import("./session-servers.ts");
  return await sessionServers(agent, { files, extensions, given: options.mcp, onlyGiven: options.onlyMcp });
}
