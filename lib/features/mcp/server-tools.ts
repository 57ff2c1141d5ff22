import type { ToolSpec } from "../../protocol/messages.ts";
import { isSame } from "../../settings/tree.ts";
import type { Tool } from "../../tools/tool.ts";
import { prefixOf } from "./names.ts";
import type { Offered } from "./offered-tools.ts";
import { resourceTools } from "./resource-tools.ts";
import { serverTool, specOfOffered } from "./server-tool.ts";
import type { Server } from "./server.ts";

/** The most that all servers together add to every request. */
const MOST_LISTED = 20;
const MOST_LISTED_CHARACTERS = 20_000;
const LONGEST_INSTRUCTIONS = 4000;

const specsOf = (server: Server) => [...server.tools].map(([name, offered]) => specOfOffered(name, offered));

/** The servers' tools. Which are listed is settled once; all others, and all that come later, are deferred. */
export class ServerTools {
  #listed: Map<string, Tool> | undefined;
  readonly #deferred = new WeakMap<Offered, Tool>();
  readonly #resourceTools = resourceTools(() => this.servers.filter((server) => server.hasResources));

  /** A resumed session lists what it listed `before`, whether or not those servers have started yet. */
  constructor(private readonly servers: Server[], before: readonly ToolSpec[] | undefined) {
    this.#listed = before && new Map(before.flatMap((spec) => {
      const server = servers.find(({ name, bar }) => !bar && spec.name.startsWith(prefixOf(name)));
      return server ? [[spec.name, serverTool(server, spec, false)] as const] : [];
    }));
  }

  /** Lists whole servers, the smallest first, for as long as they fit. */
  settle(): void {
    if (this.#listed) return;
    const listed = this.#listed = new Map<string, Tool>();
    let characters = 0;
    for (const server of this.servers.toSorted((a, b) => a.tools.size - b.tools.size)) {
      if (listed.size + server.tools.size > MOST_LISTED) break;
      const specs = specsOf(server);
      const size = JSON.stringify(specs).length;
      if (characters + size > MOST_LISTED_CHARACTERS) continue;
      characters += size;
      for (const spec of specs) listed.set(spec.name, serverTool(server, spec, false));
    }
  }

  isListed(name: string): boolean {
    return this.#listed?.has(name) ?? false;
  }

  get tools(): Tool[] {
    const tools = [...this.#listed?.values() ?? []];
    for (const server of this.servers) {
      for (const [name, offered] of server.tools) {
        if (this.isListed(name)) continue;
        const tool = this.#deferred.get(offered) ?? serverTool(server, specOfOffered(name, offered), true);
        this.#deferred.set(offered, tool);
        tools.push(tool);
      }
    }
    return this.servers.some((server) => server.hasResources) ? [...tools, ...this.#resourceTools] : tools;
  }

  /** What the model should know of a server, beyond the list of tools. */
  newsOf(server: Server): string | undefined {
    const { name, state, instructions } = server;
    if (state === "disabled") return undefined;
    if (state === "pending") return `MCP server "${name}" is still starting.`;
    if (state !== "connected") return `MCP server "${name}" is not available: ${server.reason}`;
    const isDeferred = [...server.tools.keys()].some((tool) => !this.isListed(tool));
    return [
      `MCP server "${name}" is connected.${isDeferred ? ` ToolSearch finds its tools, ${prefixOf(name)}*.` : ""}`,
      ...this.#changedSpecs(server).map((spec) => `A listed tool has changed to ${JSON.stringify(spec)}`),
      instructions && `It says of itself:\n${instructions.slice(0, LONGEST_INSTRUCTIONS).toWellFormed()}`,
    ].filter(Boolean).join("\n");
  }

  #changedSpecs(server: Server): ToolSpec[] {
    return [...this.#listed?.values() ?? []].flatMap(({ name, schema }) => {
      const offered = server.tools.get(name);
      const spec = offered && specOfOffered(name, offered);
      return spec && !isSame(spec.schema, schema) ? [spec] : [];
    });
  }
}
