// The daemon: it keeps the screen's sessions running while windows come and go.
import type { Socket } from "node:net";
import * as v from "valibot";
import type { DaemonMethod, DaemonParams, DaemonResult } from "../../protocol/daemon.ts";
import { type Address, DAEMON_PARAMS, JoinSchema } from "../../protocol/daemon.ts";
import { deferred } from "../../protocol/deferred.ts";
import { checked } from "../../protocol/issues.ts";
import { CODES, RpcError } from "../../protocol/peer.ts";
import type { Place } from "../../workspace/place.ts";
import { refusal, refusing } from "../runner/refusal.ts";
import { Boards } from "./boards.ts";
import { Connection } from "./connection.ts";
import type { HostedSession } from "./hosted-session.ts";
import { removeFromBoard } from "./parked.ts";
import { Runners } from "./runners.ts";
import { Sessions } from "./sessions.ts";
import { RunnerLost } from "./shared-runner.ts";

/** How long a daemon that was started on demand stays with no session and no connection. */
const LINGER_MS = 2000;
/** How long idle sessions stay live after the last window that had them has died. */
const ABANDONED_MS = 60 * 60 * 1000;

export interface DaemonSelf {
  pid: number;
  build: string;
  /** Whether a window started it. One that the user ran stays until it is stopped. */
  onDemand: boolean;
}

type Handlers = {
  [Name in DaemonMethod]: (
    params: DaemonParams<Name>,
    from: Connection,
    address: Address,
  ) => DaemonResult<Name> | Promise<DaemonResult<Name>>;
};

export class Daemon {
  readonly #done = deferred<{ successor?: string[] }>();
  /** Resolves when it is time to go; for a restart, with the words that start the next daemon. */
  readonly done = this.#done.promise;
  readonly #connections = new Set<Connection>();
  readonly #windows = new Set<Connection>();
  readonly #boards = new Boards((project) => this.#sessions.rowsOf(project));
  readonly #sessions: Sessions;
  #successor: string[] | undefined;
  #leaving: "stop" | "restart" | undefined;
  /** When a window's going has a session parked, once it is idle and if no other window has it. */
  readonly #parkAt = new WeakMap<HostedSession, number>();
  #exitTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly place: Place, private readonly self: DaemonSelf) {
    this.#sessions = new Sessions(place, new Runners(place, self.build), {
      changed: () => this.#boards.changed(),
      settled: () => void this.#review(),
      ended: (session, reason) => this.#ended(session, reason),
    });
    this.#review();
  }

  /** A connection opens with `daemon/hello`, or else with `session/join`, and is then that session's screen. */
  accept(socket: Socket, address: Address): void {
    let isKnown = false;
    let shown: HostedSession | undefined;
    const connection: Connection = new Connection(socket, {
      request: (method, params, request) => {
        if (shown) return shown.forward(connection, method, params, request);
        isKnown ||= method === "daemon/hello" && checked(DAEMON_PARAMS[method], params).key === address.key;
        if (!isKnown) throw refusal("key", "Send daemon/hello first, with the key from the daemon's address file");
        return this.#handle(method, params, connection, address);
      },
      notification: (method, params) => {
        if (shown) return shown.notify(method, params);
        const isJoin = method === "session/join" && v.is(JoinSchema, params) && params.key === address.key;
        shown = isJoin ? this.#sessions.get(params.id) : undefined;
        if (shown) shown.show(connection);
        else connection.cut();
      },
    });
    this.#connections.add(connection);
    clearTimeout(this.#exitTimer);
    connection.closed.then(() => this.#left(connection));
  }

  /** Has `done` resolve, with no successor. */
  stop(): void {
    this.#leave("stop");
  }

  /** After `done`: ends every runner. For a restart, their windows bring them back. */
  async endSessions(): Promise<void> {
    const end = (session: HostedSession) => (this.#leaving === "restart" ? session.abandon() : session.park());
    while (this.#sessions.all.length > 0) await Promise.all(this.#sessions.all.map(end));
  }

  /** Last of all. */
  async hangUp(): Promise<void> {
    if (this.#leaving === "stop") this.#boards.flush();
    const connections = [...this.#connections];
    const timer = setTimeout(() => connections.forEach((connection) => connection.cut()), LINGER_MS);
    await Promise.all(connections.map((connection) => (connection.end(), connection.closed)));
    clearTimeout(timer);
  }

  readonly #handlers: Handlers = {
    "daemon/hello": ({ window }, from, { proof }) => {
      if (window) this.#windows.add(from);
      return { proof, build: this.self.build };
    },
    "daemon/status": (_params, _from, { socket }) => ({
      pid: this.self.pid,
      build: this.self.build,
      folder: this.place.cwd,
      socket,
      windows: this.#windows.size,
      restarting: this.#successor !== undefined,
      sessions: this.#sessions.all.map(({ activity, pid }) => ({ ...activity.row, pid })),
    }),
    "daemon/stop": () => this.stop(),
    "daemon/restart": async ({ command }) => {
      this.#successor = command;
      return { busy: await this.#review() };
    },
    "window/close": async (_params, from) => {
      this.#dismiss(from, 0);
      await this.#review();
    },
    "board/watch": ({ cwd }, from) => this.#boards.watch(from, { ...this.place, cwd }),
    "board/remove": async ({ id }) => {
      await this.#sessions.get(id)?.park();
      removeFromBoard(this.place, id);
      this.#boards.changed({ parked: true });
    },
    "session/open": async (opening, from) => {
      // The window asks the next daemon, once this one has hung up.
      if (this.#leaving) await new Promise(() => {});
      const { id, launch } = await refusing("claim", () => this.#sessions.open(from, opening));
      return { id, ...launch };
    },
    "session/stop": ({ id }) => this.#sessions.get(id)?.stop(),
    "session/leave": ({ id }) => void this.#sessions.get(id)?.leave(),
    "session/park": ({ id }) => this.#sessions.get(id)?.park(),
    "session/release": async ({ id }) => {
      const session = this.#sessions.get(id);
      if (session?.isEnding) await session.park();
    },
    "credentials/changed": () => this.#sessions.all.forEach((session) => session.notify("credentials/changed")),
  };

  async #handle(method: string, params: unknown, from: Connection, address: Address): Promise<unknown> {
    if (!Object.hasOwn(this.#handlers, method)) {
      throw new RpcError(
        CODES.unknownMethod,
        `The daemon has no "${method.slice(0, 100)}"; run mercury daemon restart`,
      );
    }
    const name = method as DaemonMethod;
    return await this.#handlers[name](checked(DAEMON_PARAMS[name], params) as never, from, address) ?? {};
  }

  /** Whether a window opened the session, or has it on its board. */
  #has(window: Connection, session: HostedSession): boolean {
    const project = this.#sessions.projectOf(session);
    return session.window === window || (project !== undefined && project === this.#boards.projectOf(window));
  }

  /** Gives a window's sessions, or all of them if it is the last, `graceMs` to be taken up by another. */
  #dismiss(window: Connection, graceMs: number): void {
    if (!this.#windows.delete(window)) return;
    const left = this.#sessions.all.filter((session) => this.#windows.size === 0 || this.#has(window, session));
    for (const session of left) this.#parkAt.set(session, performance.now() + graceMs);
    // A timer may fire a little early.
    if (graceMs > 0) setTimeout(() => this.#review(), graceMs + LINGER_MS).unref();
  }

  #isForsaken(session: HostedSession): boolean {
    const isDue = (this.#parkAt.get(session) ?? Infinity) <= performance.now();
    return isDue && ![...this.#windows].some((window) => this.#has(window, session));
  }

  #left(connection: Connection): void {
    this.#connections.delete(connection);
    this.#dismiss(connection, ABANDONED_MS);
    this.#review();
  }

  #ended({ id, isEnding }: HostedSession, reason: Error): void {
    if (this.#leaving === "restart") return;
    const parked = this.#leaving ? "The daemon was stopped" : "The session was parked";
    const why = reason instanceof RunnerLost ? "lost" : "failed";
    const isParked = isEnding || this.#leaving;
    for (const window of this.#windows) {
      window.tell(
        "session/parted",
        isParked ? { id, why: "parked", message: parked } : { id, why, message: reason.message },
      );
    }
    this.#boards.changed({ parked: true });
    this.#review();
  }

  /** Does what waits for sessions to be idle or gone. Resolves to the number of busy ones, if that matters. */
  async #review(): Promise<number> {
    const sessions = this.#sessions.all;
    clearTimeout(this.#exitTimer);
    if (this.self.onDemand && sessions.length + this.#connections.size === 0) {
      this.#exitTimer = setTimeout(() => this.stop(), LINGER_MS);
    }
    if (this.#leaving) return 0;
    const concerned = sessions.filter((session) => this.#successor || this.#isForsaken(session));
    const isRestarting = this.#successor !== undefined;
    const areBusy = await Promise.all(concerned.map(async (session) => {
      const isBusy = await session.isBusy();
      if (!isBusy && this.#isForsaken(session)) session.leave();
      return isBusy;
    }));
    const busy = areBusy.filter(Boolean).length;
    if (busy === 0 && isRestarting) this.#leave("restart");
    return busy;
  }

  #leave(how: "stop" | "restart"): void {
    if (this.#leaving) return;
    this.#leaving = how;
    if (how === "stop") this.#windows.forEach((window) => window.tell("daemon/stopping", {}));
    this.#done.resolve({ successor: how === "restart" ? this.#successor : undefined });
  }
}
