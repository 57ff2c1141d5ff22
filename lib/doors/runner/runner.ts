// `mercury runner`: one session, served to a host over JSON-RPC.
import type { Frontend } from "../../agent/frontend.ts";
import { demandOf } from "../../agent/inputs/inputs.ts";
import type { Session } from "../../agent/session.ts";
import { type Answer, AnswerSchema, type Ask } from "../../protocol/asks.ts";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import type { LaunchOptions } from "../../protocol/launch-options.ts";
import { MAX_INPUT_BYTES } from "../../protocol/limits.ts";
import { FileTextSchema, type OpenFiles } from "../../protocol/methods/files.ts";
import { ElicitationAnswerSchema, type Elicitor } from "../../protocol/methods/mcp.ts";
import { CODES, type IncomingRequest, Peer, RpcError, type Transport } from "../../protocol/peer.ts";
import { type Handlers, type Method, METHODS, type ParamsOf, PROTOCOL, type ResultOf } from "../../protocol/runner.ts";
import { VERSION } from "../../protocol/version.ts";
import { untilAborted } from "../../protocol/waiting.ts";
import type { Place } from "../../workspace/place.ts";
import { assemble } from "../assemble.ts";
import { closeSession } from "../close-session.ts";
import { sessionMethods } from "./methods.ts";
import { refusal, refusing } from "./refusal.ts";

const HEARTBEAT_MS = 1000;

/** The requests that those behind them wait for, so that a host may send several without waiting itself. */
const ORDERED: string[] = [
  "initialize",
  "queue/add",
  "session/set_model",
  "session/rewind",
  "session/file_restore",
] satisfies Method[];

export interface Connection extends Transport, Pick<Frontend, "warn"> {
  pid: number;
  /** Ends the session at once. */
  signal: AbortSignal;
}

/** Serves until the input closes and the work that was accepted is done, or until the signal. */
export async function serveRunner(place: Place, options: LaunchOptions, connection: Connection): Promise<void> {
  const runner = new Runner(place, options, connection);
  try {
    await untilAborted(runner.serve(), connection.signal);
  } catch (error) {
    throw error instanceof RpcError ? new MercuryError(`${error.message}; send one JSON-RPC message a line`) : error;
  } finally {
    await runner.close();
  }
}

function checkpointsFor({ attended, file_checkpoints }: ParamsOf<"initialize">): NonNullable<Frontend["checkpoints"]> {
  if (attended) return { capture: true, source: "seat" };
  return file_checkpoints ? { capture: true, source: "initialize" } : { capture: false, source: "headless" };
}

class Runner {
  readonly #peer: Peer;
  readonly #requests = new Set<Promise<unknown>>();
  #session: Session | undefined;
  #handlers: Handlers = { initialize: (params) => this.#initialize(params) };
  #ordered: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly place: Place,
    private readonly options: LaunchOptions,
    private readonly connection: Connection,
  ) {
    this.#peer = new Peer(connection, {
      request: (method, params, request) => this.#schedule(method, params, request),
      notification: (method) => {
        if (method === "credentials/changed") this.#ordered = this.#ordered.then(() => this.#reopenModel());
      },
    });
  }

  async serve(): Promise<void> {
    await this.#peer.listen(MAX_INPUT_BYTES);
    await Promise.allSettled(this.#requests);
    const session = this.#session;
    if (!session) return;
    session.agent.asks?.abandon();
    // Only a write can tell a host that has closed its input from one that has gone.
    const heartbeat = setInterval(() => session.agent.transcript.showUnsaved({ type: "heartbeat" }), HEARTBEAT_MS);
    await session.idle().finally(() => clearInterval(heartbeat));
  }

  async close(): Promise<void> {
    this.#session?.stop();
    this.#peer.end(new Error("The session has ended"));
    await this.#ordered;
    if (this.#session) await closeSession(this.#session, this.options);
  }

  #schedule(method: string, params: unknown, request: IncomingRequest): Promise<unknown> {
    const isUrgent = method === "turn/interrupt" && this.#session?.turnId !== undefined;
    const result = (isUrgent ? Promise.resolve() : this.#ordered).then(() => this.#handle(method, params, request));
    const done: Promise<unknown> = result.catch(() => {}).then(() => this.#requests.delete(done));
    this.#requests.add(done);
    if (ORDERED.includes(method)) this.#ordered = done;
    return result;
  }

  #handle(method: string, params: unknown, request: IncomingRequest): unknown {
    request.signal.throwIfAborted();
    const handler = Object.hasOwn(this.#handlers, method) && this.#handlers[method as Method];
    if (handler) return handler(checked(METHODS[method as Method].params, params) as never, request);
    if (!this.#session) throw new RpcError(CODES.notInitialized, "Send initialize first");
    throw new RpcError(CODES.unknownMethod, `There is no method "${method.slice(0, 100)}"`);
  }

  async #initialize(params: ParamsOf<"initialize">): Promise<ResultOf<"initialize">> {
    const { protocol, capabilities, attended = false, schema = this.options.schema } = params;
    if (this.#session) throw refusal("already-initialized", "The session is open already; use session/attach");
    if (protocol !== PROTOCOL) {
      throw refusal("protocol", `Cannot speak protocol ${protocol}: this runner speaks ${PROTOCOL}`);
    }
    if (params.schema) await demandOf(params.schema);
    const frontend: Frontend = {
      viewer: { show: (row) => this.#peer.notify("row", row), echo: true, partial: capabilities.partial_rows },
      warn: this.connection.warn,
      attended,
      host: { put: (ask, signal) => this.#put(ask, signal), holdsAsks: capabilities.holds_asks },
      notify: (method, params) => this.#peer.notify(method, params),
      elicitor: capabilities.elicitation ? this.#elicitor() : undefined,
      openFiles: capabilities.fs_read_text_file ? this.#openFiles(capabilities.fs_write_text_file) : undefined,
      checkpoints: checkpointsFor(params),
    };
    const session = this.#session = await refusing(
      ({ kind }) => (kind === "auth" || kind === "model" ? "model" : "claim"),
      () => assemble(this.place, { ...this.options, schema }, frontend),
    );
    const { features, transcript } = session.agent;
    Object.assign(this.#handlers, sessionMethods(session, this.#peer), ...features.map(({ methods }) => methods));
    return {
      protocol: PROTOCOL,
      runner: { version: VERSION, pid: this.connection.pid },
      session_id: transcript.sessionId,
      file_checkpoints: frontend.checkpoints,
    };
  }

  async #put(ask: Ask, signal: AbortSignal): Promise<Answer | undefined> {
    try {
      return checked(AnswerSchema, await this.#peer.request("permission/request", ask, signal));
    } catch (error) {
      this.#noteBadAnswer(ask.tool_name, error, signal);
    }
  }

  #elicitor(): Elicitor {
    return {
      request: async (elicitation, signal) => {
        try {
          return checked(ElicitationAnswerSchema, await this.#peer.request("elicitation/request", elicitation, signal));
        } catch (error) {
          this.#noteBadAnswer(elicitation.server, error, signal);
          return { action: "cancel" };
        }
      },
      complete: (completion) => this.#peer.notify("elicitation/complete", completion),
    };
  }

  #openFiles(isWritable = false): OpenFiles {
    const peer = this.#peer;
    return {
      read: async (path, signal) =>
        checked(FileTextSchema, await peer.request("fs/read_text_file", { path }, signal)).content,
      write: isWritable
        ? async (path, content) => void await peer.request("fs/write_text_file", { path, content })
        : undefined,
    };
  }

  #noteBadAnswer(asker: string, error: unknown, signal: AbortSignal): void {
    if (signal.aborted) return;
    const text = `The host gave no usable answer for ${asker}: ${messageOf(error)}`;
    this.#session?.agent.transcript.showUnsaved({ type: "notice", level: "warning", code: "bad_answer", text });
  }

  /** Keys are read afresh for each call, but a new one may belong at another of its provider's addresses. */
  async #reopenModel(): Promise<void> {
    const session = this.#session;
    if (!session) return;
    const { agent } = session;
    try {
      const opened = await agent.openModel(agent.model.id);
      agent.turnGate.betweenTurns(() => {
        if (opened.id === agent.model.id) agent.model = opened;
      });
    } catch (error) {
      this.connection.warn(messageOf(error));
    }
  }
}
