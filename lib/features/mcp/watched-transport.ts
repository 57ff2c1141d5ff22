import type { JSONRPCMessage, Transport, TransportSendOptions } from "@modelcontextprotocol/client";
import { CODES } from "../../protocol/peer.ts";
import { readMessages, type Unreadable, withGreetingFilled } from "./read-message.ts";

/** What looked like a torn answer may be a log of it, with the real one close behind. */
const SECOND_CHANCE_MS = 500;
const MAY_HAVE_RUN = "The call may have run, so check before you repeat it";
/** In the answers to these, null is a value. In the rest it stands for a field that was left out. */
const HOLD_DATA = ["tools/call", "tools/list"];

/** How a transport tells of what the SDK would pass over. */
export interface Watch {
  /** The sound messages in some text from the server. An answer that is not sound fails its request. */
  read(text: string): JSONRPCMessage[];
  /** The connection is gone for good. */
  lost(reason: string): void;
}

/** A request that the server never saw, and that can be made again on a new connection. */
class NotSent extends Error {
  readonly isUnsent = true;
}

/** Sees to it that every request ends: when its answer cannot come any more, it fails with the reason. */
export class WatchedTransport implements Transport, Watch {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  #inner!: Transport & { ending?: string };
  /** The methods of the requests that wait, by id. */
  readonly #waiting = new Map<number, string>();
  /** Why each answer that named no request could not be read. */
  #strays: string[] = [];
  #lastId = -1;
  #lost: string | undefined;

  static async open(make: (watch: Watch) => Transport | Promise<Transport>): Promise<WatchedTransport> {
    const watched = new WatchedTransport();
    const inner = watched.#inner = await make(watched);
    inner.onmessage = (message) => watched.#take(message);
    inner.onclose = () => watched.onclose?.();
    return watched;
  }

  /** Why the server has gone, once it has. */
  get ending(): string | undefined {
    return this.#inner.ending;
  }

  start(): Promise<void> {
    return this.#inner.start();
  }

  close(): Promise<void> {
    return this.#inner.close();
  }

  setProtocolVersion(version: string): void {
    this.#inner.setProtocolVersion?.(version);
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (this.#lost) throw new NotSent(this.#lost);
    if (!("method" in message)) return await this.#inner.send(message, options);
    if (message.method === "notifications/cancelled") this.#forget(Number(message.params?.requestId));
    if (!("id" in message)) return await this.#inner.send(message, options);
    const id = Number(message.id);
    this.#waiting.set(this.#lastId = id, message.method);
    const onRequestStreamEnd = () => this.#failSoon({ id, reason: "the connection ended before its answer came" });
    await this.#inner.send(message, { ...options, onRequestStreamEnd }).catch((error) => {
      this.#forget(id);
      throw error;
    });
  }

  read(text: string): JSONRPCMessage[] {
    return readMessages(text).flatMap((message) => ("reason" in message ? this.#failSoon(message) ?? [] : message));
  }

  lost(reason: string): void {
    this.#lost = reason;
    this.#inner.onclose = undefined;
    this.#inner.close().catch(() => {});
    for (const id of this.#waiting.keys()) this.#failSoon({ id, reason });
  }

  #take(message: JSONRPCMessage): void {
    if ("method" in message) return this.onmessage?.(message);
    const method = this.#waiting.get(Number(message.id));
    const wasAsked = Number(message.id) <= this.#lastId;
    if (!wasAsked) {
      this.#failSoon({ reason: `its answer has the id ${JSON.stringify(message.id)}, which no request had` });
    }
    if (!method) return;
    this.#forget(Number(message.id));
    const withoutNulls = () => JSON.parse(JSON.stringify(message), (_, value) => value ?? undefined);
    const answer = HOLD_DATA.includes(method) ? message : withoutNulls();
    this.onmessage?.(method === "initialize" ? withGreetingFilled(answer) : answer);
  }

  #forget(id: number): void {
    this.#waiting.delete(id);
    if (this.#waiting.size === 0) this.#strays = [];
    this.#blameStrays();
  }

  /** Once no more requests wait than answers went astray, those answers were theirs. */
  #blameStrays(): void {
    if (this.#waiting.size > this.#strays.length) return;
    const reasons = this.#strays.splice(0);
    [...this.#waiting.keys()].forEach((id, index) => this.#failSoon({ id, reason: reasons[index]! }));
  }

  #failSoon({ id, reason }: Unreadable): undefined {
    if (id === undefined) {
      this.#strays.push(reason);
      this.#blameStrays();
    } else if (this.#waiting.has(id)) {
      const message = this.#waiting.get(id) === "tools/call" ? `${reason}. ${MAY_HAVE_RUN}` : reason;
      setTimeout(() => this.#take({ jsonrpc: "2.0", id, error: { code: CODES.internal, message } }), SECOND_CHANCE_MS);
    }
  }
}
