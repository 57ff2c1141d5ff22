// `mercury acp`: an editor's sessions, served over the Agent Client Protocol.
import * as acp from "@agentclientprotocol/sdk";
import { realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { MercuryRefusal, MercuryUsageError } from "../../client/errors.ts";
import { listSessions } from "../../features/sessions/list-sessions.ts";
import { sessionWithId } from "../../journal/store.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { LaunchOptions } from "../../protocol/launch-options.ts";
import { MAX_INPUT_BYTES } from "../../protocol/limits.ts";
import { VERSION } from "../../protocol/version.ts";
import { providerContext } from "../../providers/provider-context.ts";
import { openSettings } from "../../settings/settings.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import type { Place } from "../../workspace/place.ts";
import { EditorSession } from "./editor-session.ts";
import { Editor } from "./editor.ts";
import { badRequest, failure, signedOut } from "./errors.ts";
import { promptParts } from "./prompt-parts.ts";

const PAGE = 100;
const SIGN_IN = "Run `mercury acp --login` in a terminal";

/** `model`, `effort` and `mode` are for new sessions. One that is loaded keeps its own. */
type AcpOptions = Pick<LaunchOptions, "model" | "effort" | "mode" | "trust" | "config">;

interface AcpConnection {
  input: ReadableStream<Uint8Array>;
  output: WritableStream<Uint8Array>;
  warn(text: string): void;
  /** Ends every session. */
  signal: AbortSignal;
}

const CAPABILITIES: acp.AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true, sse: true },
  sessionCapabilities: { list: {}, resume: {}, close: {}, additionalDirectories: {} },
};

function authMethod({ auth }: acp.ClientCapabilities): acp.AuthMethod {
  const method = { id: "terminal", name: "Sign in to a provider", description: SIGN_IN };
  return auth?.terminal ? { ...method, type: "terminal", args: ["--login"] } : method;
}

function folderNamed(path: string): string {
  if (isAbsolute(path) && isFolder(path)) return realpathSync.native(path);
  throw badRequest(`Cannot open "${path}": give the absolute path of a folder`);
}

/** The editor's servers, as `--mcp` takes them. */
function mcpOption(servers: acp.McpServer[]): string[] {
  const byName = (pairs: acp.EnvVariable[]) => Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  const entries = servers.map((server) => [
    server.name,
    "url" in server
      ? { type: server.type, url: server.url, headers: byName(server.headers) }
      : { command: server.command, args: server.args, env: byName(server.env) },
  ]);
  return entries.length > 0 ? [JSON.stringify({ mcpServers: Object.fromEntries(entries) })] : [];
}

function protocolError(error: unknown): acp.RequestError {
  if (error instanceof acp.RequestError) return error;
  const isRefused = error instanceof MercuryRefusal || error instanceof MercuryUsageError;
  return (isRefused ? badRequest : failure)(messageOf(error));
}

class Server {
  readonly #sessions = new Map<string, EditorSession>();
  #capabilities: acp.ClientCapabilities = {};

  constructor(
    private readonly place: Place,
    private readonly options: AcpOptions,
    private readonly warn: AcpConnection["warn"],
  ) {}

  readonly handlers: Partial<acp.AgentRequestHandlersByMethod> = {
    initialize: ({ params }) => ({
      protocolVersion: acp.PROTOCOL_VERSION,
      agentInfo: { name: "mercury", title: "Mercury", version: VERSION },
      agentCapabilities: CAPABILITIES,
      authMethods: [authMethod(this.#capabilities = params.clientCapabilities ?? {})],
    }),
    authenticate: async () => {
      if (!await this.#hasModel(this.place)) throw signedOut(`Mercury is not signed in to any provider. ${SIGN_IN}`);
      return {};
    },
    "session/new": async ({ params, client }) => {
      const sessionId = crypto.randomUUID();
      return { sessionId, ...await this.#open({ ...params, sessionId }, client, this.options, false) };
    },
    "session/load": ({ params, client }) => this.#load(params, client, true),
    "session/resume": ({ params, client }) => this.#load(params, client, false),
    "session/list": ({ params }) => this.#list(params),
    "session/prompt": async ({ params, signal }) => ({
      stopReason: await this.#session(params).prompt(promptParts(params.prompt), signal),
    }),
    "session/set_mode": async ({ params }) => {
      await this.#session(params).setMode(params.modeId);
      return {};
    },
    "session/set_config_option": async ({ params }) => {
      const session = this.#session(params);
      await session.setOption(params.configId, params.value);
      return { configOptions: session.configOptions };
    },
    "session/close": async ({ params }) => {
      const session = this.#session(params);
      this.#sessions.delete(params.sessionId);
      await session.close();
      return {};
    },
  };

  cancel(sessionId: string): Promise<void> | undefined {
    return this.#sessions.get(sessionId)?.cancel();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => session.close()));
  }

  #session({ sessionId }: { sessionId: string }): EditorSession {
    const session = this.#sessions.get(sessionId);
    if (session) return session;
    throw acp.RequestError.sessionNotFound(sessionId);
  }

  async #hasModel(place: Place): Promise<boolean> {
    const { usableModel } = await import("../../providers/choose-model.ts");
    const settings = openSettings(place, { ...this.options, warn() {} });
    return await usableModel(undefined, providerContext(place, settings)) !== undefined;
  }

  async #load(params: acp.ResumeSessionRequest, client: acp.AgentContext, replay: boolean) {
    const open = this.#sessions.get(params.sessionId);
    if (!open && !sessionWithId(this.place, params.sessionId)) throw acp.RequestError.sessionNotFound(params.sessionId);
    const { trust, config } = this.options;
    return await this.#open(params, client, { trust, config }, replay);
  }

  async #open(params: acp.ResumeSessionRequest, client: acp.AgentContext, standing: AcpOptions, replay: boolean) {
    const { sessionId, cwd, mcpServers = [], additionalDirectories = [] } = params;
    const place = { ...this.place, cwd: folderNamed(cwd) };
    const options = { ...standing, mcp: mcpOption(mcpServers), addDirs: additionalDirectories.map(folderNamed) };
    const session = new EditorSession(new Editor(client, this.#capabilities, sessionId), place, options, this.warn);
    const earlier = this.#sessions.get(sessionId);
    this.#sessions.set(sessionId, session);
    try {
      await earlier?.close();
      return await session.open({ replay });
    } catch (error) {
      if (this.#sessions.get(sessionId) === session) this.#sessions.delete(sessionId);
      await session.close();
      const lacksModel = error instanceof MercuryRefusal && error.refusal === "model";
      throw lacksModel && !await this.#hasModel(place) ? signedOut(error.message) : error;
    }
  }

  #list({ cwd, cursor }: acp.ListSessionsRequest): acp.ListSessionsResponse {
    if (cursor && !/^\d+$/.test(cursor)) throw badRequest(`Cannot use the cursor "${cursor}": give a nextCursor`);
    const start = Number(cursor ?? 0);
    const place = cwd ? { ...this.place, cwd: folderNamed(cwd) } : this.place;
    const found = listSessions(place, { all: !cwd }).filter((each) => (cwd ? each.cwd === place.cwd : each.cwd));
    const sessions = found.slice(start, start + PAGE).map((each) => ({
      sessionId: each.id,
      cwd: cwd ?? each.cwd!,
      title: each.title ?? each.prompt,
      updatedAt: new Date(each.writtenAt).toISOString(),
    }));
    return { sessions, nextCursor: found.length > start + PAGE ? String(start + PAGE) : undefined };
  }
}

/** Serves until the editor closes the connection, or until the signal. No runner outlives it. */
export async function serveAcp(place: Place, options: AcpOptions, connection: AcpConnection): Promise<void> {
  const { input, output, warn, signal } = connection;
  const server = new Server(place, options, warn);
  const app = acp.agent({ name: "mercury" })
    .onNotification("session/cancel", ({ params }) => server.cancel(params.sessionId));
  for (const [method, handler] of Object.entries(server.handlers)) {
    app.onRequest(method as "initialize", async (context) => {
      try {
        return await handler(context as never) as never;
      } catch (error) {
        throw protocolError(error);
      }
    });
  }
  const served = app.connect(acp.ndJsonStream(output, input, { maxMessageBytes: MAX_INPUT_BYTES }));
  signal.addEventListener("abort", () => served.close());
  await served.closed;
  await server.close();
  if (served.signal.reason instanceof acp.MessageTooLargeError) {
    throw new MercuryUsageError(served.signal.reason.message);
  }
}
