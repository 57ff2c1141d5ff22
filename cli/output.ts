// Standard output and error, written by descriptor: touching `process.stdout` costs more than the rest of start-up.
import { runtime } from "#runtime";
import { fstatSync, write, writeSync } from "node:fs";
import { deferred } from "../lib/protocol/deferred.ts";
import { plain, plainJson } from "../lib/protocol/plain.ts";

const RETRY_MS = 2;
/** What a pipe holds. Writing no more at once tells a slow reader from one that has stalled. */
const PIECE_BYTES = 64 * 1024;
const STALLED_MS = 2000;

/** Writes in order and never blocks the event loop, however slowly the other end reads. */
class Output {
  #queue: string[] = [];
  #writing: Promise<void> | undefined;
  #isFile: boolean | undefined;
  /** How many writes the reader has taken. */
  #writes = 0;
  readonly #stalled = deferred<void>();
  readonly #closed = new AbortController();
  /** Aborts when the reader has gone, or a write fails. Later text is dropped. */
  readonly closed = this.#closed.signal;

  constructor(private readonly descriptor: 1 | 2) {}

  write(text: string): void {
    if (this.closed.aborted) return;
    this.#queue.push(text);
    this.#writing ??= this.#flush();
  }

  /** Resolves once all that was written has been taken, or never can be. */
  async drained(): Promise<void> {
    if (this.#writing) await Promise.race([this.#writing, this.#stalled.promise]);
  }

  /** From now on, `drained` does not wait for a reader that has stopped reading. */
  limitPatience(): void {
    let seen = this.#writes;
    setInterval(() => {
      if (this.#writing && this.#writes === seen) this.#stalled.resolve();
      seen = this.#writes;
    }, STALLED_MS).unref();
  }

  async #flush(): Promise<void> {
    await null; // What the same tick writes goes out together.
    while (this.#queue.length > 0 && !this.closed.aborted) {
      let bytes = new TextEncoder().encode(this.#queue.splice(0).join(""));
      while (bytes.length > 0 && !this.closed.aborted) bytes = bytes.subarray(await this.#writeSome(bytes));
    }
    this.#writing = undefined;
  }

  #writeSome(bytes: Uint8Array): number | Promise<number> {
    try {
      // A file has no reader to wait for, so it needs no other thread.
      this.#isFile ??= fstatSync(this.descriptor).isFile();
      if (this.#isFile) return writeSync(this.descriptor, bytes);
      runtime.unblockOutput?.(this.descriptor);
    } catch (error) {
      this.#closed.abort(error);
      return 0;
    }
    return new Promise((resolve) =>
      write(this.descriptor, bytes, 0, Math.min(bytes.length, PIECE_BYTES), null, (error, written) => {
        if (error?.code === "EAGAIN") return setTimeout(resolve, RETRY_MS, 0);
        if (error) this.#closed.abort(error);
        this.#writes++;
        resolve(written ?? 0);
      })
    );
  }
}

export const stdout = new Output(1);
export const stderr = new Output(2);

/** Prints a line for people. Control sequences are stripped, so it is safe for text from any source. */
export const print = (text: string) => stdout.write(`${plain(text)}\n`);

/** Prints a line for people on standard error. */
export const warn = (text: string) => stderr.write(`${plain(text)}\n`);

/** Writes text that is JSON already. */
export const writeJson = (json: string) => stdout.write(plainJson(json));

/** Prints a value as one line of JSON. */
export const printJson = (value: unknown) => writeJson(`${JSON.stringify(value)}\n`);
