// A language server as a session has it: started on first use, kept in step with the disk, and given one job at a time.
import { attempt, MercuryError, messageOf } from "../../protocol/errors.ts";
import { within } from "../../protocol/waiting.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { statsOf } from "../../workspace/path-kind.ts";
import { readText } from "../../workspace/read-text.ts";
import { languageOf, type ServerSpec } from "./catalogue.ts";
import type { Connection } from "./connection.ts";

const MAX_STARTS = 3;
const MAX_FILE_BYTES = 2 * 1024 * 1024;
const ANSWER_MS = 30_000;
/** How many documents stay open between jobs, and how many a search may open for one. */
const MOST_KEPT = 30;
const MOST_OPENED = 300;
const [CREATED, CHANGED, DELETED] = [1, 2, 3];

/** A source file's text, or undefined when there is none or it is too large to be worth a server's time. */
export function sourceOf(path: string): string | undefined {
  const stats = statsOf(path);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? attempt(() => readText(path)) : undefined;
}

export class Server {
  /** Whether its last check of an edit took too long, so that the next edit does not wait for it. */
  isSlow = false;
  #connection: Connection | undefined;
  #starts = 0;
  #jobs: Promise<unknown> = Promise.resolve();
  /** When each of its files had last changed, at the last look. */
  #changedAt: Map<string, number> | undefined;
  readonly #closed = new AbortController();

  constructor(
    readonly spec: ServerSpec,
    private readonly program: string,
    private readonly root: string,
    private readonly toolEnv: ToolEnv,
  ) {}

  get hasStarted(): boolean {
    return this.#starts > 0;
  }

  get status(): string {
    const gone = this.#connection?.channel.gone;
    if (!gone) return "not started";
    return gone.aborted ? `stopped: ${messageOf(gone.reason)}` : "running";
  }

  /** Runs a job after those before it, once the server knows the files as they are. */
  use<Result>(job: (connection: Connection) => Promise<Result>): Promise<Result> {
    const result = this.#jobs.then(async () => {
      const connection = await this.#connect();
      await this.#catchUp(connection);
      return await job(connection);
    }).catch((cause) => {
      if (cause instanceof MercuryError) throw cause;
      throw new MercuryError(`The ${this.spec.id} language server failed: ${messageOf(cause)}`, "command", { cause });
    });
    this.#jobs = result.catch(() => {});
    return result;
  }

  /** As `use`, for a call that waits for the answer. */
  async ask<Result extends object>(job: (connection: Connection) => Promise<Result>, signal?: AbortSignal) {
    const result = await within(ANSWER_MS, this.use(job), signal);
    if (result) return result;
    throw new MercuryError(`The ${this.spec.id} language server is still busy. Use Grep, or try again later.`);
  }

  /** Opens the files that hold a word, since many servers search only what they have been shown or have indexed. */
  async openHolders(word: string, connection: Connection): Promise<void> {
    const holders = await this.#files("--files-with-matches", "--fixed-strings", "--regexp", word);
    for (const path of holders.sort().slice(0, MOST_OPENED)) connection.show(path, sourceOf(path));
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.#connection?.channel.end();
    await this.#jobs;
  }

  async #connect(): Promise<Connection> {
    this.#closed.signal.throwIfAborted();
    const old = this.#connection;
    if (old && !old.channel.gone.aborted) return old;
    await old?.channel.end();
    if (this.#starts++ >= MAX_STARTS) throw old?.channel.gone.reason ?? new Error("it does not start");
    if (this.spec.hasChanged?.()) throw new Error("its extension has changed since it was approved");

    const { Connection } = await import("./connection.ts");
    const connection = this.#connection = await Connection.open(this.spec, this.program, this.root, this.toolEnv);
    this.#changedAt = undefined;
    try {
      this.#closed.signal.throwIfAborted();
      await connection.initialize();
      return connection;
    } catch (error) {
      await connection.channel.end();
      throw error;
    }
  }

  /** Commands and editors change files too, and few servers watch the disk for themselves. */
  async #catchUp(connection: Connection): Promise<void> {
    const { uriOf } = await import("./connection.ts");
    const now = new Map((await this.#files("--files")).map((path) => [path, statsOf(path)?.mtimeMs ?? 0]));
    const then = this.#changedAt ?? now;
    this.#changedAt = now;
    const changes = [...new Set([...then.keys(), ...now.keys()])]
      .filter((path) => then.get(path) !== now.get(path))
      .map((path) => {
        const type = then.has(path) ? CHANGED : CREATED;
        return { uri: uriOf(path), type: now.has(path) ? type : DELETED };
      });
    if (changes.length > 0) connection.notify("workspace/didChangeWatchedFiles", { changes });

    const open = [...connection.documents.keys()];
    open.forEach((path, index) => connection.show(path, index < open.length - MOST_KEPT ? undefined : sourceOf(path)));
  }

  /** Those of the files that ripgrep lists which this server serves. */
  async #files(...words: string[]): Promise<string[]> {
    const { ripgrep } = await import("../../tools/search/ripgrep.ts");
    const context = { toolEnv: this.toolEnv, signal: this.#closed.signal, callId: "", progress() {} };
    const types = Object.keys(this.spec.languages).map((ending) => `--type-add=served:*${ending}`);
    const found: string[] = [];
    await ripgrep([...types, "--type=served", ...words, "--null", "--", this.root], "\0", context, (path) => {
      if (languageOf(this.spec, path) && !/[\\/]node_modules[\\/]/.test(path.slice(this.root.length))) found.push(path);
    });
    return found;
  }
}
