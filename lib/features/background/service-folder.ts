// All that a service's keeper and any session know of each other is in one folder.
import { Buffer } from "node:buffer";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import type { Task } from "../../tools/task.ts";
import { type Identity, isAlive } from "../../workspace/identity.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import type { Definition } from "./service-input.ts";

/** The log is at most two files of about this size. */
const LOG_FILE_BYTES = 2 * 1024 * 1024;

export interface ServiceState {
  definition: Definition;
  /** Tells this start from earlier ones under the same name. */
  launch: string;
  keeper: Identity;
  status: Task["status"];
  /** Absent while it waits to be restarted. */
  pid?: number;
  /** When its latest process started, and where that one's output starts in the log. */
  startedAt: number;
  logStart: number;
  restarts: number;
  /** How its last process ended. */
  ending?: string;
}

export type Request = { stop: true } | { input: string };

let requestsSent = 0;

export class ServiceFolder {
  #logEnd = 0;
  #logFileStart = 0;

  constructor(readonly path: string) {}

  get exists(): boolean {
    return existsSync(this.path);
  }

  /** What the keeper last wrote, which is not the truth if it has since been killed. */
  written(): ServiceState | undefined {
    return attempt(() => JSON.parse(readFileSync(join(this.path, "state.json"), "utf8")));
  }

  state(): ServiceState | undefined {
    const first = this.written();
    if (first?.status !== "running" || isAlive(first.keeper)) return first;
    // It may have said its last between our two looks.
    const last = this.written() ?? first;
    if (last.status !== "running" || last.launch !== first.launch) return last;
    return { ...last, status: "failed", pid: undefined, ending: "Its keeper was killed, or the machine restarted" };
  }

  save(state: ServiceState): void {
    writeFileSafely(join(this.path, "state.json"), JSON.stringify(state), { mode: 0o600 });
  }

  /** For a new keeper: drops requests that were meant for the last one, and finds where the log ends. */
  prepare(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    this.takeRequests();
    this.#logFileStart = this.#logStarts().at(-1) ?? 0;
    this.#logEnd = this.#logFileStart + (attempt(() => statSync(this.#logFile(this.#logFileStart)).size) ?? 0);
  }

  /** Whether the process that started at this moment has been seen to be ready. */
  wasReady(startedAt: number): boolean {
    return attempt(() => readFileSync(join(this.path, "ready"), "utf8")) === String(startedAt);
  }

  noteReady(startedAt: number): void {
    writeFileSync(join(this.path, "ready"), String(startedAt));
  }

  /** Returns a test of whether the keeper has yet to take the request. */
  send(request: Request): () => boolean {
    const name = `${Date.now()}-${String(requestsSent++).padStart(6, "0")}-${crypto.randomUUID()}`;
    const [draft, file] = [join(this.path, `draft-${name}`), join(this.path, `request-${name}`)];
    writeFileSync(draft, JSON.stringify(request), { mode: 0o600 });
    renameSync(draft, file);
    return () => existsSync(file);
  }

  /** With the folder gone nobody could ever stop the service, so that counts as a request to. */
  takeRequests(): Request[] {
    const names = attempt(() => readdirSync(this.path));
    if (!names) return [{ stop: true }];
    return names.filter((name) => name.startsWith("request-")).sort().flatMap((name) => {
      const request = attempt((): Request => JSON.parse(readFileSync(join(this.path, name), "utf8")));
      rmSync(join(this.path, name), { force: true });
      return request ?? [];
    });
  }

  get logEnd(): number {
    return this.#logEnd;
  }

  /** A full disk costs lines of the log, not the service. */
  readonly log = (text: string): void => {
    attempt(() => {
      if (this.#logEnd - this.#logFileStart >= LOG_FILE_BYTES) {
        for (const start of this.#logStarts().slice(0, -1)) rmSync(this.#logFile(start), { force: true });
        this.#logFileStart = this.#logEnd;
      }
      appendFileSync(this.#logFile(this.#logFileStart), text, { mode: 0o600 });
      this.#logEnd += Buffer.byteLength(text);
    });
  };

  /** The log from a byte position on, or from the earliest that is still kept. */
  readLog(from: number): { start: number; text: string } {
    const files = this.#logStarts().flatMap((start) => {
      const bytes = attempt(() => readFileSync(this.#logFile(start)));
      return bytes ? [{ start, bytes }] : [];
    });
    const first = files[0]?.start ?? 0;
    const all = Buffer.concat(files.map(({ bytes }) => bytes));
    const skipped = Math.min(all.length, Math.max(0, from - first));
    return { start: first + skipped, text: all.toString("utf8", skipped) };
  }

  #logFile(start: number): string {
    return join(this.path, `log-${start}`);
  }

  #logStarts(): number[] {
    const names = attempt(() => readdirSync(this.path)) ?? [];
    return names.filter((name) => /^log-\d+$/.test(name)).map((name) => Number(name.slice(4))).sort((a, b) => a - b);
  }
}
