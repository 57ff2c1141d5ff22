import * as v from "valibot";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { defineTool, ok, type Tool } from "../../tools/tool.ts";
import { partsOf } from "./content.ts";
import type { Server } from "./server.ts";
import { TRAITS } from "./traits.ts";

async function resourcesOf(server: Server, signal: AbortSignal): Promise<string[]> {
  const found = await server.use(async (client) => {
    const [{ resources }, templates] = await Promise.all([
      client.listResources(undefined, { signal }),
      client.listResourceTemplates(undefined, { signal }).then((result) => result.resourceTemplates, () => []),
    ]);
    return [...resources, ...templates.map((template) => ({ ...template, uri: template.uriTemplate }))];
  });
  return found.map(({ uri, name, description }) => JSON.stringify({ server: server.name, uri, name, description }));
}

/** The two tools that reach the resources of the servers that `offering` gives. */
export function resourceTools(offering: () => Server[]): Tool[] {
  function named(name: string): Server {
    const server = offering().find((each) => each.name === name);
    if (server) return server;
    const names = offering().map((each) => each.name).join(", ");
    throw new MercuryError(`No server named "${name}" has resources. These do: ${names}.`);
  }

  return [
    defineTool({
      ...TRAITS.ListMcpResources,
      description: "List the resources and URI templates of one MCP server, or of all.",
      input: v.object({ server: v.optional(v.string()) }),
      deferred: true,
      concurrent: true,
      effects: ({ server }) => [{ kind: "use", subject: server, harmless: true }],
      async run({ server }, { signal }) {
        const servers = server ? [named(server)] : offering();
        const lists = await Promise.all(servers.map((each) => resourcesOf(each, signal).catch(messageOf)));
        return ok(lists.flat().join("\n") || "There are no resources.");
      },
    }),
    defineTool({
      ...TRAITS.ReadMcpResource,
      description: "Read a resource of an MCP server, by its URI.",
      input: v.object({ server: v.string(), uri: v.string() }),
      deferred: true,
      concurrent: true,
      effects: ({ server }) => [{ kind: "use", subject: server }],
      async run({ server: name, uri }, { signal, toolEnv }) {
        const server = named(name);
        const { contents } = await server.use((client) => client.readResource({ uri }, { signal }));
        const blocks = contents.map((resource) => ({ type: "resource" as const, resource }));
        return { status: "ok", content: await partsOf(blocks, toolEnv, (text) => server.mask(text)) };
      },
    }),
  ];
}
