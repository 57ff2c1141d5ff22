export interface SpawnOptions {
  cwd: string;
  env: Readonly<Record<string, string | undefined>>;
  /** Whether stdin is a pipe. Otherwise it is empty. */
  stdin?: boolean;
  /** Output that has no listener is thrown away. */
  onStdout?(chunk: Uint8Array): void;
  onStderr?(chunk: Uint8Array): void;
  /**
   * Gives it a pseudo-terminal, where the runtime `hasTerminals`. All output then goes to `onStdout`, and `endInput`
   * hangs up. With `onlyOutput`, stdin stays a pipe; that needs /bin/sh.
   */
  terminal?: { columns: number; rows: number; onlyOutput?: boolean };
}

export interface Spawned {
  pid: number;
  /** The exit code, or the name of the signal that ended it. */
  exited: Promise<number | string>;
  /** Resolves when its output has closed, which a process that it left behind can put off for ever. */
  drained: Promise<unknown>;
  /** Queues input. Input for a program that has stopped reading is dropped. */
  write(data: string | Uint8Array): void;
  endInput(): void;
  /** For one in a terminal: whether it takes each key as it comes, and not a line at a time. */
  readsKeys?(): boolean;
  /** Lets our own process exit while this one runs. */
  unref(): void;
}

/** How to reach one origin. */
export interface Route {
  url: URL;
  /** Absent for a direct connection, whatever the process's own environment says. */
  proxy?: string;
  /** PEM certificates to trust beside the usual ones. */
  extraCertificates?: string;
}

export type CFunction = (...values: (number | Uint8Array)[]) => number;

/** What Bun, Deno and Node do differently. Import the one that fits as `{ runtime } from "#runtime"`. */
export interface Runtime {
  name: "bun" | "deno" | "node";
  /** The words that start another Mercury like this one. */
  selfCommand(): string[];
  hasTerminals?: boolean;
  /** Starts a program, in a session of its own where there are sessions. Use `startProcess`. */
  spawn(argv: readonly string[], options: SpawnOptions): Promise<Spawned>;
  /**
   * The options that make `fetch` take a route, with no time limit of its own. They hold its connections, so keep them
   * for the next request.
   */
  transport(route: Route): object | Promise<object>;
  /** A function of the C library that returns an int. Node has none. */
  cFunction?(name: string, parameters: ("i32" | "i64" | "buffer")[]): CFunction | undefined;
  /** A quick hash that tells whether content has changed. It does not resist forgery. */
  fingerprint(bytes: Uint8Array): string;
  /** Makes writes to a full pipe fail with EAGAIN, where the process could not exit while one of them waits. */
  unblockOutput?(descriptor: 1 | 2): void;
  /** Frees what requests leave behind, once enough has been sent. Call it while waiting for the answer. */
  tidy?(sentBytes: number): void;
  /** The ripgrep binary that is packed into this executable, under a file name that changes with its content. */
  embeddedRipgrep?(): { name: string; bytes(): Promise<Uint8Array> } | undefined;
}
