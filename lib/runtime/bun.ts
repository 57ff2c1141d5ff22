import process from "node:process";
import { C_LIBRARY } from "./c-library.ts";
import type { CFunction, Runtime, Spawned, SpawnOptions } from "./runtime.ts";

type Output = ReadableStream<Uint8Array> | undefined;

// The little of Bun that we use. Its own types would clash with Deno's, which check this project.
declare const Bun: {
  embeddedFiles: (Blob & { name: string })[];
  FFI: { dlopen(library: string, symbols: object): { symbols?: Record<string, CFunction> } };
  gc(full: boolean): void;
  zstdDecompressSync(bytes: Uint8Array): Uint8Array;
  hash(bytes: Uint8Array): bigint;
  spawn(argv: readonly string[], options: object): {
    pid: number;
    stdin?: { write(data: string | Uint8Array): unknown; flush(): unknown; end(): unknown };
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

const TIDY_AFTER_BYTES = 16_000_000;
let untidyBytes = 0;

/** Bun keeps a copy of each request for a while, which in a long conversation is most of our memory. */
function tidy(sentBytes: number): void {
  untidyBytes += sentBytes;
  if (untidyBytes < TIDY_AFTER_BYTES) return;
  untidyBytes = 0;
  Bun.gc(true);
}

function embeddedRipgrep() {
  const packed = Bun.embeddedFiles.find((file) => file.name.startsWith("rg-"));
  return packed && { name: packed.name, bytes: async () => Bun.zstdDecompressSync(await packed.bytes()) };
}

/** As `bun:ffi` numbers them. That module only wraps `Bun.FFI`, and loading it would slow every start. */
const FFI_TYPES = { i32: 5, buffer: 12 };

export const runtime: Runtime = {
  name: "bun",
  selfCommand: () => [process.execPath],
  spawn,
  tidy,
  cFunction: (name, args) =>
    C_LIBRARY
      ? Bun.FFI.dlopen(C_LIBRARY, { [name]: { args: args.map((type) => FFI_TYPES[type]), returns: FFI_TYPES.i32 } })
        .symbols?.[name]
      : undefined,
  fingerprint: (bytes) => String(Bun.hash(bytes)),
  embeddedRipgrep,
};
