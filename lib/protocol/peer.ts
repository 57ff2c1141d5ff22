// JSON-RPC 2.0, one message a line. The runner and its client are each a `Peer`.
import * as v from "valibot";
import { messageOf } from "./errors.ts";
import { ShapeError } from "./issues.ts";
import { type Line, linesOf, TOO_LONG } from "./lines.ts";
import { parseJson } from "./parse-json.ts";

export const CODES = {
  malformed: -32700,
  invalidRequest: -32600,
  unknownMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  notInitialized: -32002,
  refused: -32010,
  cancelled: -32800,
} as const;

const CANCEL = "$/cancel_request";
const MALFORMED_IN_A_ROW = 3;

/** An error as it travels. */
export class RpcError extends Error {
  constructor(readonly code: number, message: string, readonly data?: unknown) {
    super(message);
  }
}

/** Any two-way stream of bytes: a child's pipes, or a socket. */
export interface Transport {
  input: AsyncIterable<Uint8Array>;
  write(text: string): unknown;
  /** Takes each text only when the reader is ready for it. What is written later waits behind them all. */
  writeEach?(texts: Iterable<string>): void;
}

export interface IncomingRequest {
  id: number;
  /** Aborts when the other side cancels. */
  signal: AbortSignal;
}

/** What a peer does with the other side's messages. */
export interface Service {
  request(method: string, params: unknown, request: IncomingRequest): unknown;
  notification(method: string, params: unknown): void;
}

const id = v.pipe(v.number(), v.safeInteger(), v.minValue(1));
const jsonrpc = v.literal("2.0");
const withId = v.object({ id });
const call = v.object({ jsonrpc, id: v.optional(id), method: v.string(), params: v.optional(v.unknown()) });
const failure = v.object({
  jsonrpc,
  id: v.nullable(id),
  error: v.object({ code: v.number(), message: v.string(), data: v.optional(v.unknown()) }),
});
const success = v.object({ jsonrpc, id, result: v.unknown() });
const cancellation = v.object({ request_id: id, reason: v.optional(v.string()) });

const lineOf = (message: object) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

function onTheWire(error: unknown, signal: AbortSignal): Pick<RpcError, "code" | "message" | "data"> {
  if (signal.aborted) return { code: CODES.cancelled, message: "The request was cancelled" };
  const message = messageOf(error);
  if (error instanceof RpcError) return { code: error.code, message, data: error.data };
  if (error instanceof ShapeError) return { code: CODES.invalidParams, message, data: { issues: error.issues } };
  return { code: CODES.internal, message };
}

export class Peer {
  readonly #sent = new Map<number, { resolve(result: unknown): void; reject(error: unknown): void }>();
  readonly #serving = new Map<number, AbortController>();
  #lastId = 0;
  #malformed = 0;
  #endedBy: Error | undefined;

  constructor(private readonly transport: Transport, private readonly service: Service) {}

  /** Reads until the input ends. Rejects at the third malformed line in a row. */
  async listen(limit?: number): Promise<void> {
    for await (const line of linesOf(this.transport.input, limit)) this.#receive(line);
  }

  /** Resolves to the result, or rejects with an `RpcError`. An abort cancels the request, and rejects with its reason. */
  request(method: string, params: unknown, signal?: AbortSignal): Promise<unknown> {
    const id = ++this.#lastId;
    const cancel = () => {
      const reason = signal?.reason;
      this.notify(CANCEL, { request_id: id, reason: messageOf(reason) });
      this.#take(id)?.reject(reason);
    };
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.#endedBy) throw this.#endedBy;
      this.#sent.set(id, { resolve, reject });
      signal?.addEventListener("abort", cancel);
      this.#send({ id, method, params });
    }).finally(() => signal?.removeEventListener("abort", cancel));
  }

  notify(method: string, params?: unknown): void {
    this.#send({ method, params });
  }

  /** Any number of notifications in a row. Where the transport can, it makes each only as the other side reads. */
  notifyEach(method: string, each: Iterable<unknown>): void {
    function* lines() {
      for (const params of each) yield lineOf({ method, params });
    }
    if (this.transport.writeEach) this.transport.writeEach(lines());
    else for (const line of lines()) this.transport.write(line);
  }

  /** The other side has gone: our requests fail with this error, and the work on its own is cancelled. */
  end(error: Error): void {
    this.#endedBy ??= error;
    for (const id of this.#sent.keys()) this.#take(id)?.reject(error);
    for (const request of this.#serving.values()) request.abort(error);
  }

  #send(message: object): void {
    this.transport.write(lineOf(message));
  }

  #take(id: number) {
    const sent = this.#sent.get(id);
    this.#sent.delete(id);
    return sent;
  }

  #receive(line: Line): void {
    if (line === TOO_LONG) return this.#invalid(null, "The message passes the limit of 32 MiB");
    let message: unknown;
    try {
      message = parseJson(line);
    } catch (error) {
      this.#send({ id: null, error: { code: CODES.malformed, message: `Cannot parse the line: ${messageOf(error)}` } });
      if (++this.#malformed < MALFORMED_IN_A_ROW) return;
      throw new RpcError(CODES.malformed, `Stopped after ${MALFORMED_IN_A_ROW} lines in a row that are not JSON`);
    }
    this.#malformed = 0;
    this.#route(message);
  }

  #route(message: unknown): void {
    if (v.is(call, message)) {
      const { id, method, params = {} } = message;
      if (id !== undefined) return void this.#serve(id, method, params);
      if (method !== CANCEL) return this.service.notification(method, params);
      if (v.is(cancellation, params)) this.#serving.get(params.request_id)?.abort(params.reason);
    } else if (v.is(failure, message)) {
      const { id, error } = message;
      if (id !== null) this.#take(id)?.reject(new RpcError(error.code, error.message, error.data));
    } else if (v.is(success, message)) {
      this.#take(message.id)?.resolve(message.result);
    } else {
      // Each side counts on its own, so the id of a wrong reply must not be answered as if it were a request's.
      const isRequest = v.is(withId, message) && !("result" in message || "error" in message);
      this.#invalid(isRequest ? message.id : null, "Give jsonrpc: \"2.0\", a method, and an id above zero");
    }
  }

  #invalid(id: number | null, message: string): void {
    this.#send({ id, error: { code: CODES.invalidRequest, message } });
  }

  async #serve(id: number, method: string, params: unknown): Promise<void> {
    const request = new AbortController();
    const { signal } = request;
    this.#serving.set(id, request);
    try {
      this.#send({ id, result: await this.service.request(method, params, { id, signal }) });
    } catch (error) {
      this.#send({ id, error: onTheWire(error, signal) });
    } finally {
      this.#serving.delete(id);
    }
  }
}
