// The daemon's end of a runner that sessions share. To each session it looks like a process of its own.
import { errorOfExit, type Exit } from "../../client/errors.ts";
import { type MercuryProcess, STDERR_KEPT } from "../../client/start-mercury.ts";
import { type Deferred, deferred } from "../../protocol/deferred.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { frameOf, framesOf, Inflow } from "../../protocol/frames.ts";
import type { Transport } from "../../protocol/peer.ts";
import { type Admission, type Order, type Report, WHOLE_RUNNER } from "../shared/messages.ts";

const PING_MS = 2000;
/** Silence is counted in pings and not by the clock, which also runs while a laptop sleeps. */
const PINGS_TO_KILL = 8;
/** A runner that has been silent for more than this is given no new session. */
const PINGS_TO_SHUN = 1;
/** How long a runner has to answer an eviction. */
const EVICT_PATIENCE_MS = 4000;

/** A session's runner, shared or not. */
export interface SessionRunner extends Transport, Pick<MercuryProcess, "exit"> {
  /** Ends the session in good order. */
  park(): void;
  /** Ends it as the daemon's death would, and with it any other in its process. */
  abandon(): void;
  kill(): void;
}

/** A runner ended under several sessions, and nothing says which was to blame. */
export class RunnerLost extends MercuryError {}

interface Channel {
  input: Inflow;
  exit: Deferred<Exit>;
  stderr: string;
  onStderr(text: string): void;
}

export class SharedRunner {
  readonly #channels = new Map<number, Channel>();
  readonly #child: MercuryProcess;
  readonly #pinging = setInterval(() => this.#ping(), PING_MS);
  #lastChannel = WHOLE_RUNNER;
  #unanswered = 0;
  #isClosing = false;
  #wasStuck = false;
  /** Resolves once the process has gone. */
  readonly ended: Promise<void>;

  constructor(start: (onStderr: (text: string) => void) => MercuryProcess) {
    this.#child = start((text) => this.#channels.forEach(({ onStderr }) => onStderr(text)));
    this.ended = this.#listen();
  }

  /** Whether a new session would be served. */
  get isOpen(): boolean {
    return !this.#isClosing && this.#unanswered <= PINGS_TO_SHUN;
  }

  get guests(): number {
    return this.#channels.size;
  }

  admit(admission: Admission, onStderr: Channel["onStderr"]): SessionRunner {
    const number = ++this.#lastChannel;
    const channel: Channel = { input: new Inflow(), exit: deferred(), stderr: "", onStderr };
    this.#channels.set(number, channel);
    this.#order(number, "open", JSON.stringify(admission));
    return {
      input: channel.input,
      exit: channel.exit.promise,
      write: (text) => this.#order(number, "data", text),
      park: () => this.#order(number, "park"),
      abandon: () => this.#close(),
      kill: () => this.#evict(number),
    };
  }

  #order(channel: number, kind: Order, text?: string): void {
    if (!this.#isClosing) this.#child.write(frameOf(channel, kind, text));
  }

  /** The process goes too if it does not answer, or has nobody else to serve. */
  #evict(number: number): void {
    const kill = () => this.#channels.has(number) && this.#child.signal("SIGKILL");
    if (!this.isOpen || this.#channels.size === 1) return void kill();
    this.#order(number, "evict");
    setTimeout(kill, EVICT_PATIENCE_MS).unref();
  }

  #close(): void {
    this.#isClosing = true;
    this.#child.closeInput();
  }

  /** A session that has the process to itself holds up nobody, and may take as long as it likes. */
  #ping(): void {
    if (this.#unanswered++ === 0) this.#order(WHOLE_RUNNER, "ping");
    if (this.#unanswered <= PINGS_TO_KILL || this.#channels.size === 1) return;
    this.#wasStuck = true;
    this.#child.signal("SIGKILL");
  }

  async #listen(): Promise<void> {
    try {
      for await (const { channel, kind, bytes } of framesOf<Report>(this.#child.input)) {
        this.#hear(channel, kind, bytes);
      }
    } catch {
      this.#child.signal("SIGKILL");
    }
    this.#isClosing = true;
    const ending = await this.#child.exit.catch((error: Error) => error);
    clearInterval(this.#pinging);
    for (const { input, exit } of this.#channels.values()) {
      input.end();
      if (ending instanceof Error) exit.reject(ending);
      else if (this.#channels.size === 1) exit.resolve(ending);
      else exit.reject(new RunnerLost(this.#wasStuck ? "Mercury stopped answering" : errorOfExit(ending).message));
    }
    this.#channels.clear();
  }

  #hear(number: number, kind: Report, bytes: Uint8Array): void {
    this.#unanswered = 0;
    const channel = this.#channels.get(number);
    if (!channel) return;
    if (kind === "data") return channel.input.push(bytes);
    const text = new TextDecoder().decode(bytes);
    if (kind === "ended") return this.#dismiss(number, channel, Number(text));
    channel.stderr = (channel.stderr + text).slice(-STDERR_KEPT);
    channel.onStderr(text);
  }

  /** The last session takes the process with it, and has ended only when that has. */
  #dismiss(number: number, { input, exit, stderr }: Channel, code: number): void {
    this.#channels.delete(number);
    input.end();
    const tell = () => exit.resolve({ code, signal: null, stderr });
    if (this.#channels.size > 0) return tell();
    this.#close();
    this.ended.then(tell);
  }
}
