import process from "node:process";
import { C_LIBRARY } from "./c-library.ts";
import type { CFunction, Route, Runtime, Spawned, SpawnOptions } from "./runtime.ts";
import { trusted } from "./trusted.ts";

type Output = ReadableStream<Uint8Array> | undefined;

interface Sink {
  write(data: string | Uint8Array): unknown;
  flush(): unknown;
  end(): unknown;
}

// The little of Bun that we use. Its own types would clash with Deno's, which check this project.
declare const Bun: {
  embeddedFiles: (Blob & { name: string })[];
  FFI: { dlopen(library: string, symbols: object): { symbols?: Record<string, CFunction> } };
  gc(full: boolean): void;
  zstdDecompressSync(bytes: Uint8Array): Uint8Array;
  hash(bytes: Uint8Array): bigint;
  which(program: string, options: { PATH?: string; cwd: string }): string | null;
  file(descriptor: number): { writer(): Sink };
  spawn(argv: readonly string[], options: object): {
    pid: number;
    stdin?: Sink;
    stdio: (number | null)[];
    terminal: { write(data: string | Uint8Array): unknown; close(): void; unref(): void; localFlags: number };
    stdout: Output;
    stderr: Output;
    exited: Promise<number>;
    signalCode: string | null;
    unref(): void;
  };
};

async function pump(output: Output, listener: SpawnOptions["onStdout"]): Promise<void> {
  if (!output || !listener) return;
  const reader = output.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) listener(next.value);
}

/** A write to a closed pipe may throw or reject. */
const dropIfClosed = (write: () => unknown) => void new Promise((resolve) => resolve(write())).catch(() => {});

// deno-lint-ignore require-await
async function spawn(argv: readonly string[], options: SpawnOptions): Promise<Spawned> {
  const { cwd, env, stdin, onStdout, onStderr } = options;
  const { terminal } = options;
  // Behind a shell, a missing program would be an exit code in place of an error.
  if (terminal && (!terminal.onlyOutput || Bun.which(argv[0]!, { PATH: env.PATH, cwd }))) {
    return spawnInTerminal(argv, options, terminal);
  }
  const child = Bun.spawn(argv, {
    cwd,
    env,
    stdio: [stdin, onStdout, onStderr].map((wanted) => (wanted ? "pipe" : "ignore")),
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  return {
    pid: child.pid,
    exited: child.exited.then((code) => child.signalCode ?? code),
    drained: Promise.all([pump(child.stdout, onStdout), pump(child.stderr, onStderr)]),
    write: (data) => dropIfClosed(() => Promise.all([child.stdin?.write(data), child.stdin?.flush()])),
    endInput: () => dropIfClosed(() => child.stdin?.end()),
    unref: () => child.unref(),
  };
}

/** The flag of a terminal that hands over whole lines. */
const ICANON = process.platform === "darwin" ? 0x100 : 0x2;
/** Bun gives a terminal all three streams, so the pipe is a fourth that a shell moves into place. */
const STDIN_FROM_PIPE = ["/bin/sh", "-c", "exec \"$@\" <&3 3<&-", "sh"];

function spawnInTerminal(
  argv: readonly string[],
  { cwd, env, onStdout }: SpawnOptions,
  { columns, rows, onlyOutput }: NonNullable<SpawnOptions["terminal"]>,
): Spawned {
  let onClose!: () => void;
  const closed = new Promise<void>((resolve) => (onClose = resolve));
  // What this callback throws, Bun reports without saying whose it is, which would end every session in the process.
  const data = (_: unknown, chunk: Uint8Array) => void new Promise((resolve) => resolve(onStdout?.(chunk)));
  const child = Bun.spawn(onlyOutput ? [...STDIN_FROM_PIPE, ...argv] : argv, {
    cwd,
    env,
    ...(onlyOutput && { stdio: ["ignore", "ignore", "ignore", "pipe"] }),
    terminal: { cols: columns, rows, data, exit: onClose },
  });
  const { terminal } = child;
  const pipe = onlyOutput ? Bun.file(child.stdio[3]!).writer() : undefined;
  function hangUp(): void {
    dropIfClosed(() => pipe?.end());
    terminal.close();
  }
  Promise.all([closed, child.exited]).then(hangUp);
  return {
    pid: child.pid,
    exited: child.exited.then((code) => child.signalCode ?? code),
    drained: closed,
    write: (data) => dropIfClosed(() => (pipe ? Promise.all([pipe.write(data), pipe.flush()]) : terminal.write(data))),
    endInput: hangUp,
    readsKeys: () => (terminal.localFlags & ICANON) === 0,
    unref: () => [child, terminal].forEach((each) => each.unref()),
  };
}

async function transport(route: Route): Promise<object> {
  const proxy = route.proxy ? { url: route.proxy, respectNoProxy: false } : false;
  return { proxy, tls: await trusted(route), timeout: false };
}

/** A collection costs more as the conversation grows, so it waits for some requests as well as for some bytes. */
const [TIDY_AFTER_BYTES, TIDY_AFTER_REQUESTS] = [16_000_000, 8];
let untidyBytes = 0;

/** Bun keeps a copy of each request for a while, which in a long conversation is most of our memory. */
function tidy(sentBytes: number): void {
  untidyBytes += sentBytes;
  if (untidyBytes < Math.max(TIDY_AFTER_BYTES, TIDY_AFTER_REQUESTS * sentBytes)) return;
  untidyBytes = 0;
  Bun.gc(true);
}

function embeddedRipgrep() {
  const packed = Bun.embeddedFiles.find((file) => file.name.startsWith("rg-"));
  return packed && { name: packed.name, bytes: async () => Bun.zstdDecompressSync(await packed.bytes()) };
}

/** As `bun:ffi` numbers them. That module only wraps `Bun.FFI`, and loading it would slow every start. */
const FFI_TYPES = { i32: 5, i64: 7, buffer: 12 };

export const runtime: Runtime = {
  name: "bun",
  selfCommand: () => [process.execPath],
  hasTerminals: true,
  spawn,
  transport,
  tidy,
  cFunction: (name, args) =>
    C_LIBRARY
      ? Bun.FFI.dlopen(C_LIBRARY, { [name]: { args: args.map((type) => FFI_TYPES[type]), returns: FFI_TYPES.i32 } })
        .symbols?.[name]
      : undefined,
  fingerprint: (bytes) => String(Bun.hash(bytes)),
  embeddedRipgrep,
};
