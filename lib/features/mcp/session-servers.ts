import type { Agent, Feature } from "../../agent/agent.ts";
import { messageOf } from "../../protocol/errors.ts";
import { onceEach } from "../../protocol/once-each.ts";
import type { ResultOf } from "../../protocol/runner.ts";
import { within } from "../../protocol/waiting.ts";
import { chooseDefinitions } from "./admission.ts";
import { Controls } from "./controls.ts";
import { readDefinitions, type Sources } from "./definitions.ts";
import { promptCommands } from "./prompt-commands.ts";
import { ServerTools } from "./server-tools.ts";
import { Server } from "./server.ts";

const GRACE_MS = 3000;
/** The first start of `npx` or `uvx` is a download. */
const PATIENCE_MS = 120_000;
/** How long a step waits for a list of tools that the last call changed. */
const RELIST_MS = 200;
const MOST_TOOLS_SHOWN = 500;

async function settledWithin(milliseconds: number, servers: Server[]): Promise<void> {
  await within(milliseconds, Promise.all(servers.map((server) => server.settled)));
}

/** Tells the user of each trouble once. It is not recorded, since the server may start the next time. */
function troubleNotices({ transcript }: Agent) {
  const show = onceEach((text, code: string) =>
    transcript.showUnsaved({ type: "notice", level: "warning", code, text })
  );
  return {
    onSkipped: ({ name }: Server, tool: string) =>
      show(`Leaving out a tool of the MCP server "${name}": ${tool}`, "mcp_failed"),
    onTrouble({ name, state, reason, bar }: Server) {
      const text = `The MCP server "${name}" ${state === "failed" ? "failed" : "was not started"}: ${reason}`;
      if (bar?.kind !== "off") show(text, bar?.kind === "unapproved" ? "mcp_unapproved" : "mcp_failed");
    },
  };
}

function toolsOf(
  name: string,
  servers: Server[],
  serverTools: ServerTools,
  { toolbox }: Agent,
): ResultOf<"mcp/tools"> {
  const server = servers.find((each) => each.name === name);
  const offered = new Set(toolbox.all.map((tool) => tool.name));
  const loadingOf = (tool: string) => (serverTools.isListed(tool) ? "listed" : "deferred");
  const tools = [...server?.tools ?? []].map(([registered, tool]) => ({
    name: tool.name,
    registered_as: registered,
    description: tool.description ?? "",
    input_schema: tool.inputSchema,
    loading: offered.has(registered) ? loadingOf(registered) : "held",
  } as const));
  const omitted = tools.splice(MOST_TOOLS_SHOWN).length;
  return { server: name, state: server?.state ?? "absent", tools, omitted };
}

/** Starts a session's servers side by side. A screen opens at once; only the first request waits, and not for long. */
export async function sessionServers(
  agent: Agent,
  sources: Sources,
): Promise<Feature> {
  const { place, settings, transcript, frontend: { elicitor } } = agent;
  const onLackOfScope = (server: Server): void => void (agent.attended && controls.offerSignIn(server));
  const context = { place, settings, elicitor, patienceMs: PATIENCE_MS, ...troubleNotices(agent), onLackOfScope };
  const servers = chooseDefinitions(readDefinitions(sources, place, settings.warn), settings)
    .map((definition) => new Server(definition, context));
  for (const server of servers) server.start();

  const serverTools = new ServerTools(servers, transcript.history.context.prefix?.tools);
  const controls = new Controls(servers, agent);
  const grace = settledWithin(settings.values.kit?.graceMs ?? GRACE_MS, servers);
  if (!agent.attended) await grace.then(() => serverTools.settle());

  const sharedWith = (reader: Agent): Feature => ({
    tools: () => serverTools.tools,
    async beforeStep() {
      await grace;
      await settledWithin(RELIST_MS, servers.filter((server) => server.state === "connected"));
      serverTools.settle();
      for (const server of servers) {
        const news = serverTools.newsOf(server);
        if (news) reader.transcript.tellModel(news, `mcp:${server.name}`);
      }
    },
    forCrewmate: sharedWith,
  });

  return {
    ...sharedWith(agent),
    commands: () => [controls.command, ...servers.flatMap((server) => promptCommands(server, agent.toolEnv))],
    describe: () => ({ mcp_servers: servers.map(({ name, state }) => ({ name, status: state })) }),
    facts: () => ({
      mcp: servers.map(({ name, state }) => ({ name, type: state })),
      mcp_reasons: Object.fromEntries(servers.flatMap(({ name, reason }) => (reason ? [[name, reason]] : []))),
    }),
    methods: {
      "mcp/tools": ({ name }) => toolsOf(name, servers, serverTools, agent),
      "mcp/action": ({ name, action }) =>
        controls.act(action, name).then(
          (detail) => ({ outcome: "applied", detail }),
          (error) => ({ outcome: "refused", detail: messageOf(error) }),
        ),
    },
    async close() {
      controls.close();
      await Promise.all(servers.map((server) => server.close()));
    },
  };
}
