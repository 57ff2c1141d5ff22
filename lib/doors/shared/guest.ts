import { realpathSync } from "node:fs";
import process from "node:process";
import { deferred } from "../../protocol/deferred.ts";
import { complaintOf, UsageError } from "../../protocol/errors.ts";
import { frameOf, Inflow } from "../../protocol/frames.ts";
import { plain } from "../../protocol/plain.ts";
import { clearLeftovers } from "../../workspace/leftovers.ts";
import { placeOf, type Platform } from "../../workspace/place.ts";
import { endChildren } from "../../workspace/process-tree.ts";
import { privateTemp } from "../../workspace/project.ts";
import { Tenant } from "../../workspace/tenant.ts";
import { serveHosted } from "../runner/serve-hosted.ts";
import type { FairWriter } from "./fair-writer.ts";
import type { Admission, Report } from "./messages.ts";

/** How long a session that has thrown may take to close. */
const FAULT_PATIENCE_MS = 5000;

/** One session in a shared runner. It begins, fails and ends as a process of its own would. */
export class Guest extends Tenant {
  readonly input = new Inflow();
  readonly #parking = new AbortController();
  readonly #evicted = deferred<void>();
  #exitCode = 0;

  constructor(private readonly channel: number, readonly admission: Admission, private readonly writer: FairWriter) {
    super();
  }

  /** Resolves, to an exit code, once nothing of the session is left. */
  async stay(): Promise<number> {
    await Promise.race([this.#serve().catch((error) => this.fail(error)), this.#evicted.promise]);
    await endChildren();
    this.end();
    this.input.end();
    return this.#exitCode;
  }

  park(): void {
    this.#parking.abort();
  }

  evict(): void {
    this.park();
    this.#evicted.resolve();
  }

  /** For an error that nothing of the session's has caught. */
  fail(error: unknown): void {
    if (this.#exitCode !== 0) return;
    this.#exitCode = error instanceof UsageError ? 2 : 1;
    this.#warn(complaintOf(error));
    this.park();
    setTimeout(this.#evicted.resolve, FAULT_PATIENCE_MS).unref();
  }

  async #serve(): Promise<void> {
    const { cwd, env, options } = this.admission;
    const place = placeOf(realpathSync.native(cwd), env, process.platform as Platform);
    clearLeftovers(() => privateTemp(place));
    await serveHosted(place, options, {
      input: this.input,
      write: (text) => this.#send("data", [text]),
      writeEach: (texts) => this.#send("data", texts),
      warn: (text) => this.#warn(text),
      pid: process.pid,
      signal: this.#parking.signal,
    });
  }

  #warn(text: string): void {
    this.#send("warning", [`${plain(text)}\n`]);
  }

  #send(kind: Report, texts: Iterable<string>): void {
    if (!this.hasEnded) this.writer.add(this.channel, this.#framed(kind, texts));
  }

  /** A replay reads its journal as it goes, and that may fail while the writer serves everyone. */
  *#framed(kind: Report, texts: Iterable<string>): Generator<string> {
    try {
      for (const text of texts) yield frameOf(this.channel, kind, text);
    } catch (error) {
      this.fail(error);
    }
  }
}
