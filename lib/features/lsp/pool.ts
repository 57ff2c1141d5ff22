import type { Agent } from "../../agent/agent.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { covers } from "../../settings/folders.ts";
import { shownPath } from "../../tools/paths.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { languageOf, remedyOf, remedyText, type ServerSpec } from "./catalogue.ts";
import { knownServers, programOf, serverLine, serverRoot } from "./known-servers.ts";
import { Server } from "./server.ts";

/** The language servers of one trusted checkout. Paths are real paths. */
export class Pool {
  readonly root: string;
  readonly #servers = new Map<ServerSpec, Server>();

  static async open({ place, settings, toolEnv }: Agent): Promise<Pool> {
    return new Pool(await knownServers(place, settings), toolEnv);
  }

  private constructor(private readonly specs: ServerSpec[], private readonly toolEnv: ToolEnv) {
    this.root = serverRoot(toolEnv.place);
  }

  /** Those that have been asked for. */
  get servers(): Server[] {
    return [...this.#servers.values()];
  }

  /** The first installed server for a file of the project. It is not started by this. */
  find(path: string): Server | undefined {
    const { toolEnv, root } = this;
    if (!this.holds(path)) return undefined;
    for (const spec of this.specs.filter((each) => languageOf(each, path))) {
      const program = !this.#servers.has(spec) && programOf(spec, toolEnv.place);
      if (program) this.#servers.set(spec, new Server(spec, program, root, toolEnv));
      if (this.#servers.has(spec)) return this.#servers.get(spec);
    }
  }

  /** As `find`, but throws when there is none, with what would help. */
  require(path: string): Server {
    const server = this.find(path);
    if (server) return server;
    const { place } = this.toolEnv;
    const spec = this.specs.find((each) => languageOf(each, path));
    const absent = spec && `${spec.id} is not installed (${remedyText(remedyOf(spec, place.platform))})`;
    const reason = this.holds(path) ? absent ?? "none is known for such files" : "it is outside the project";
    throw new MercuryError(`No language server serves "${shownPath(path, place)}": ${reason}. Use Grep.`);
  }

  holds(path: string): boolean {
    return covers(this.root, path, this.toolEnv.place.platform);
  }

  /** A line for each installed server, with its state, and then the names of the rest. */
  describe(): string {
    const { place } = this.toolEnv;
    const absent: string[] = [];
    const lines = this.specs.flatMap((spec) => {
      const program = programOf(spec, place);
      if (program) return `${serverLine(spec, program, place)}  ${this.#servers.get(spec)?.status ?? "not started"}`;
      absent.push(spec.id);
      return [];
    });
    if (absent.length > 0) lines.push(`Absent (see mercury lsp install): ${absent.join(", ")}`);
    return lines.join("\n");
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.close()));
  }
}
