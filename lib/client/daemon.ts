// A window's side of the daemon: the sessions that it opens, and its project's board.
import { runtime } from "#runtime";
import { connect } from "node:net";
import process from "node:process";
import type {
  BoardRow,
  DaemonMethod,
  DaemonNews,
  DaemonParams,
  DaemonResult,
  Parting,
  SessionLaunch,
} from "../protocol/daemon.ts";
import { messageOf } from "../protocol/errors.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import { MODES } from "../protocol/modes.ts";
import { forever } from "../protocol/waiting.ts";
import type { Place } from "../workspace/place.ts";
import { ownLimits } from "../workspace/resource-limits.ts";
import { buildOf } from "./daemon-home.ts";
import { type DaemonLink, DaemonLost, reachDaemon, transportOf } from "./daemon-link.ts";
import { MercuryWireError } from "./errors.ts";
import { type Callbacks, MercurySession } from "./session.ts";

/** A daemon that is stuck must not keep the user from their prompt. */
const CLOSE_PATIENCE_MS = 1000;

/** Tells a session that was lost with the daemon from one that was lost with its runner. */
export const DAEMON_LOST = "The connection to the daemon was lost";

export interface DaemonOptions {
  /** The words that start Mercury, when that is not this program. */
  command?: string[];
  /** Hears what a session would have printed on standard error. */
  onWarning?(text: string): void;
}

/** What a hosted session's `closed` resolves to. When `why` is `lost`, `attach` brings it back. */
export class SessionParted extends MercuryWireError {
  override name = "SessionParted";
  constructor(readonly why: Parting, message: string) {
    super(message);
  }
}

/** A session that this window answers for: it brings it back when the daemon, or a runner that it shared, has died. */
interface Kept extends SessionLaunch {
  /** Ends the window's connection to it. */
  part?(reason: SessionParted): void;
}

/** With no card to show it on, an ask or a question waits for the next window that attaches. */
const leaveWaiting = (_ask: unknown, { signal }: { signal: AbortSignal }) => forever(signal);

/** Connects to the config home's daemon, and starts it if need be. */
export async function connectDaemon(place: Place, options: DaemonOptions = {}): Promise<DaemonClient> {
  const client = new DaemonClient(place, options);
  await client.connect();
  return client;
}

export class DaemonClient implements AsyncDisposable {
  /** Set while the daemon runs another build than this window: a sentence that says so, with the remedy. */
  mismatch: string | undefined;
  readonly #command: string[];
  readonly #build: string;
  readonly #kept = new Map<string, Kept>();
  readonly #watchers = new Set<(rows: BoardRow[]) => void>();
  #link: Promise<DaemonLink> | undefined;
  #isStopping = false;
  #isClosed = false;

  /** The place's environment is what the sessions get. */
  constructor(private readonly place: Place, private readonly options: DaemonOptions = {}) {
    this.#command = options.command ?? runtime.selfCommand();
    this.#build = buildOf(this.#command);
  }

  /** Every other method does this when it has to. */
  async connect(): Promise<void> {
    await this.#linked();
  }

  /**
   * Opens the session that these `LaunchOptions` describe, attended and with partial rows; one that is live already is
   * taken over. Add listeners, then call its `attach()`. Its `close()` only lets go of it: `park` ends it.
   */
  open(options: LaunchOptions, callbacks: Callbacks = {}, cwd = this.place.cwd): Promise<MercurySession> {
    return this.#join({ cwd, options: { ...options } }, callbacks);
  }

  /** As `open`, for a session of the board, live or parked. */
  attach(id: string, callbacks: Callbacks = {}): Promise<MercurySession> {
    const kept = this.#kept.get(id);
    return kept ? this.#join(kept, callbacks, id) : this.open({ resume: id }, callbacks);
  }

  /** Hears the project's board now, and whenever it changes. Returns a function that stops the listening. */
  watch(listener: (rows: BoardRow[]) => void): () => void {
    this.#watchers.add(listener);
    this.#request("board/watch", { cwd: this.place.cwd }).catch((error) => this.#warn(error));
    return () => void this.#watchers.delete(listener);
  }

  /** Ends a live session's turn, and what its commands left running. It stays live. */
  async stop(id: string): Promise<void> {
    await this.#request("session/stop", { id });
  }

  /** Ends a live session's runner in good order. It can be resumed. */
  async park(id: string): Promise<void> {
    await this.#request("session/park", { id });
  }

  /** Has a live session write its handoff note and park itself, and waits for neither. */
  async leave(id: string): Promise<void> {
    await this.#request("session/leave", { id });
  }

  /** Parks a session and takes it off the board, until it is next opened. Its transcript stays. */
  async remove(id: string): Promise<void> {
    await this.#request("board/remove", { id });
  }

  /** Tells every live session of a sign-in. */
  async credentialsChanged(): Promise<void> {
    await this.#request("credentials/changed", {});
  }

  /** Closes the window in good order. Each session that no other window has is parked as soon as it is idle. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const link = await this.#link?.catch(() => undefined);
    const timer = setTimeout(() => link?.close(), CLOSE_PATIENCE_MS);
    await link?.request("window/close", {}).catch(() => {});
    clearTimeout(timer);
    for (const { part } of this.#kept.values()) part?.(new SessionParted("left", "The window has closed"));
    await link?.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #linked(): Promise<DaemonLink> {
    if (this.#isClosed) return Promise.reject(new MercuryWireError("The window has closed"));
    return this.#link ??= this.#reach().catch((error) => {
      this.#link = undefined;
      throw error;
    });
  }

  async #reach(): Promise<DaemonLink> {
    const hear = (method: string, params: unknown) => this.#hear(method, params);
    const link = await reachDaemon(this.place, { command: this.#command, hear });
    this.#isStopping = false;
    this.mismatch = link.build === this.#build
      ? undefined
      : `The daemon runs build ${link.build}, and this is ${this.#build}; mercury daemon restart switches it`;
    link.closed.then(() => this.#recover());
    if (this.#watchers.size > 0) link.request("board/watch", { cwd: this.place.cwd }).catch(() => {});
    return link;
  }

  #recover(): void {
    this.#link = undefined;
    if (this.#isClosed || this.#isStopping) return;
    this.#linked().catch((error) => this.#warn(error));
    for (const [id, kept] of this.#kept) this.#host(kept, id).catch((error) => this.#warn(error));
  }

  /** A request that the daemon's end cuts off is put to its successor. */
  async #request<Name extends DaemonMethod>(method: Name, params: DaemonParams<Name>): Promise<DaemonResult<Name>> {
    const link = await this.#linked();
    try {
      return await link.request(method, params);
    } catch (error) {
      if (!(error instanceof DaemonLost)) throw error;
      await link.closed;
      return await (await this.#linked()).request(method, params);
    }
  }

  async #host({ cwd, options }: SessionLaunch, returning?: string) {
    const env = this.place.env as Record<string, string>;
    const terminal = { env, umask: process.umask(), limits: await ownLimits(this.place) };
    return await this.#request("session/open", { cwd, options, returning, ...terminal, command: this.#command });
  }

  async #join(launch: SessionLaunch, callbacks: Callbacks, returning?: string): Promise<MercurySession> {
    const { id, cwd, options } = await this.#host(launch, returning);
    const { address } = await this.#linked();
    const socket = connect(address.socket);
    const transport = transportOf(socket);
    let reason = new SessionParted("lost", DAEMON_LOST);
    function part(why: SessionParted): void {
      reason = why;
      socket.end();
    }
    const kept = { cwd, options, part };
    this.#kept.get(id)?.part?.(new SessionParted("taken", "The session has been opened again"));
    this.#kept.set(id, kept);

    transport.write(
      `${JSON.stringify({ jsonrpc: "2.0", method: "session/join", params: { key: address.key, id } })}\n`,
    );
    const close = () => part(new SessionParted("left", "The window has let go of the session"));
    const session = new MercurySession(
      { ...transport, close, ended: () => Promise.resolve(reason) },
      { onPermissionRequest: leaveWaiting, onElicitation: leaveWaiting, ...callbacks },
    );
    session.sessionId = id;
    // Before its first input a session has no journal to keep its mode in.
    session.on(
      "mode",
      ({ mode }) => (kept.options = { ...options, mode: MODES.find((each) => each === mode), sovereign: undefined }),
    );
    return session;
  }

  #hear(method: string, params: unknown): void {
    if (method === "daemon/stopping") this.#isStopping = true;
    if (method === "session/warning") this.#warn((params as DaemonNews[typeof method]).text);
    if (method === "board/changed") {
      for (const watcher of this.#watchers) watcher((params as DaemonNews[typeof method]).rows);
    }
    if (method === "session/parted") {
      const { id, why, message } = params as DaemonNews[typeof method];
      const kept = this.#kept.get(id);
      kept?.part?.(new SessionParted(why, message));
      if (why !== "lost") this.#kept.delete(id);
      else if (kept) this.#host(kept, id).catch((error) => this.#warn(error));
    }
  }

  #warn(problem: unknown): void {
    if (!this.#isClosed) this.options.onWarning?.(messageOf(problem));
  }
}
