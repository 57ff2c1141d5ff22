import process from "node:process";
import { attempt, messageOf } from "../../protocol/errors.ts";
import { CleanStream } from "../../tools/shell/clean-stream.ts";
import { endingOf } from "../../tools/shell/run-command.ts";
import { ownIdentity } from "../../workspace/identity.ts";
import type { Env } from "../../workspace/place.ts";
import { type Child, startProcess } from "../../workspace/processes.ts";
import { ServiceFolder, type ServiceState } from "./service-folder.ts";
import type { Definition } from "./service-input.ts";

/** After Mercury's own name, the words that run a keeper in a process of its own. */
export const KEEPER_WORDS = ["keep-service"];

const REQUEST_POLL_MS = 100;
/** The pauses before each restart in a row. After the last, the service has failed. */
const BACKOFF_MS = [100, 200, 500, 1000, 2000];
/** A process that lasted this long starts the pauses afresh. */
const HEALTHY_MS = 30_000;

/** Most programs hold back what they print to a pipe, and none what it prints to a terminal. */
const OUTPUT_TERMINAL = { columns: 200, rows: 3, onlyOutput: true };

export interface Orders {
  definition: Definition;
  launch: string;
  folder: string;
  /** The program as it is really started: inside the sandbox, when there is one. */
  argv: string[];
  env: Env;
  secrets: [string, string][];
}

/** Runs one service: keeps its log and state, restarts it, and does what is requested in its folder. */
export class Keeper {
  readonly ended: Promise<void>;
  readonly #folder: ServiceFolder;
  readonly #stopping = new AbortController();
  #state: ServiceState;
  #child: Child | undefined;

  constructor(private readonly orders: Orders) {
    const { definition, launch } = orders;
    this.#folder = new ServiceFolder(orders.folder);
    this.#folder.prepare();
    const start = { startedAt: Date.now(), logStart: this.#folder.logEnd, restarts: 0 };
    this.#state = { definition, launch, keeper: ownIdentity(), status: "running", ...start };
    const poll = setInterval(() => this.#obey(), REQUEST_POLL_MS);
    this.ended = this.#keep()
      .catch((error) => ({ status: "failed", ending: messageOf(error) } as const))
      .then((last) => this.#note(this.#stopping.signal.aborted ? { status: "stopped", ending: undefined } : last))
      .finally(() => clearInterval(poll));
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.ended;
  }

  async #keep(): Promise<Partial<ServiceState>> {
    for (let failures = 0;; failures++) {
      const exit = await this.#runOnce();
      const ending = endingOf(exit);
      this.#state.pid = undefined;
      if (exit.code === 0) return { status: "completed", ending };
      if (Date.now() - this.#state.startedAt > HEALTHY_MS) failures = 0;
      const pause = this.orders.definition.restart === "on-failure" ? BACKOFF_MS[failures] : undefined;
      if (pause === undefined || this.#stopping.signal.aborted) return { status: "failed", ending };
      this.#folder.log(`[${ending}; restarting]\n`);
      this.#note({ ending, restarts: this.#state.restarts + 1 });
      await this.#rest(pause);
    }
  }

  async #runOnce() {
    const { argv, env, definition, secrets } = this.orders;
    const openStream = () => new CleanStream(new Map(secrets), this.#folder.log);
    const [stdout, stderr] = [openStream(), openStream()];
    const logStart = this.#folder.logEnd;
    const child = await startProcess(argv, {
      cwd: definition.cwd,
      env,
      stdin: true,
      terminal: process.platform === "win32" ? undefined : OUTPUT_TERMINAL,
      startsJobs: true,
      signal: this.#stopping.signal,
      onStdout: stdout.push,
      onStderr: stderr.push,
    });
    this.#child = child;
    this.#note({ pid: child.pid, startedAt: Date.now(), logStart });
    const exit = await child.exited;
    this.#child = undefined;
    // What it left behind would hold its port, with nobody to stop it.
    await child.end();
    for (const stream of [stdout, stderr]) stream.end();
    return exit;
  }

  #rest(ms: number): Promise<unknown> {
    return new Promise((wake) => {
      setTimeout(wake, ms).unref();
      this.#stopping.signal.addEventListener("abort", wake, { once: true });
    });
  }

  #obey(): void {
    for (const request of this.#folder.takeRequests()) {
      if ("stop" in request) this.stop();
      else this.#child?.write(request.input);
    }
  }

  #note(changes: Partial<ServiceState>): void {
    this.#state = { ...this.#state, ...changes };
    if (this.#folder.exists) attempt(() => this.#folder.save(this.#state));
  }
}
