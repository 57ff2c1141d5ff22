// What the user can do to a session's servers, through `/mcp` or the runner.
import type { Agent, Command } from "../../agent/agent.ts";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { MCP_ACTIONS, type McpAction } from "../../protocol/methods/mcp.ts";
import { openBrowser } from "../../workspace/open-browser.ts";
import { saveVerdict } from "./admission.ts";
import type { Server } from "./server.ts";
import { statusLine, statusPage } from "./status.ts";

export class Controls {
  readonly #signIns = new Map<Server, AbortController>();

  readonly command: Command = {
    name: "mcp",
    summary: "show the MCP servers; approve, reject, authenticate or reconnect one",
    run: async (args) => ({ output: await this.#answer(args) }),
  };

  readonly #actions: Record<McpAction, (server: Server) => string | Promise<string>> = {
    approve: (server) => this.#decide(server, true),
    reject: (server) => this.#decide(server, false),
    reconnect: (server) => this.#restart(server),
    authenticate: (server) => this.#signIn(server),
    "cancel-auth": (server) => {
      const signIn = this.#signIns.get(server);
      if (!signIn) throw new MercuryError(`No sign-in to "${server.name}" is waiting`);
      signIn.abort();
      return `The sign-in to "${server.name}" is cancelled.`;
    },
  };

  constructor(private readonly servers: Server[], private readonly agent: Agent) {}

  /** Gives words for the user, or throws a `MercuryError` that says why not. */
  async act(action: McpAction, name: string): Promise<string> {
    return await this.#actions[action](this.#named(name));
  }

  /** Starts a sign-in that nobody asked for, unless one is waiting. */
  async offerSignIn(server: Server): Promise<void> {
    if (this.#signIns.has(server)) return;
    this.#tell(await this.#signIn(server).catch(messageOf));
  }

  close(): void {
    for (const signIn of this.#signIns.values()) signIn.abort();
  }

  #tell(text: string): void {
    this.agent.transcript.showUnsaved({ type: "command_output", command: "/mcp", text });
  }

  #answer(args: string): string | Promise<string> {
    const hint = `/mcp <name> shows one; /mcp ${MCP_ACTIONS.join("|")} <name> acts on it.`;
    if (!args) return [...this.servers.map(statusLine), hint].join("\n");
    const action = MCP_ACTIONS.find((each) => args.startsWith(`${each} `));
    return action ? this.act(action, args.slice(action.length).trim()) : statusPage(this.#named(args));
  }

  #named(name: string): Server {
    const server = this.servers.find((each) => each.name === name);
    if (server) return server;
    const names = this.servers.map((each) => each.name).join(", ");
    throw new MercuryError(`There is no MCP server "${name}"; this session has ${names || "none"}`);
  }

  async #decide(server: Server, isApproved: boolean): Promise<string> {
    if (server.definition.scope !== "project") {
      throw new MercuryError(`"${server.name}" is a ${server.definition.scope} server; only a project's need approval`);
    }
    await saveVerdict(server.definition, isApproved, this.agent.settings);
    await server.start();
    return statusLine(server);
  }

  async #restart(server: Server): Promise<string> {
    await server.start();
    if (server.state !== "connected") throw new MercuryError(statusLine(server));
    return statusLine(server);
  }

  /** Answers as soon as there is a page to visit. How the sign-in ends comes as a row. */
  #signIn(server: Server): Promise<string> {
    const { place } = this.agent;
    this.#signIns.get(server)?.abort();
    const signIn = new AbortController();
    this.#signIns.set(server, signIn);
    const tell = (text: string) => {
      if (!signIn.signal.aborted) this.#tell(text);
    };
    return new Promise((resolve, reject) => {
      let onFailure = reject;
      function visit(url: string): void {
        onFailure = (error) => tell(messageOf(error));
        resolve(`Sign in to "${server.name}" at ${url}`);
        openBrowser(url, place);
      }
      server.authenticate({ visit, signal: signIn.signal })
        .then(() => tell(statusLine(server)), (error) => onFailure(error))
        .finally(() => this.#signIns.get(server) === signIn && this.#signIns.delete(server));
    });
  }
}
