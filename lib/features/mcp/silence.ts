// A server that is working and one that is stuck look alike, since most send nothing until they answer.
const DEFAULT_SILENCE_MS = 300_000;
/** The silence is shown each time that this share of the limit has passed: every 5 s by default. */
const TICKS = 60;

const spelled = (ms: number) => ms < 120_000 ? `${Math.round(ms / 1000)} s` : `${Math.floor(ms / 60_000)} min`;

interface Watch {
  limitMs: number | undefined;
  /** Whether the server is waiting for the user, which is no silence of its own. */
  isExcused(): boolean;
  show(line: string): void;
}

/** Says how long a call has gone without a word from its server, and gives it up at the limit. */
export class Silence implements Disposable {
  readonly #givenUp = new AbortController();
  readonly #timer: ReturnType<typeof setInterval>;
  #ticks = 0;

  constructor({ limitMs = DEFAULT_SILENCE_MS, isExcused, show }: Watch) {
    const tickMs = limitMs / TICKS;
    const reason =
      `it sent nothing for ${spelled(limitMs)}, so the call was cancelled. It may have run, so check before `
      + "you repeat it. The setting kit.silenceMs allows a slow server longer";
    this.#timer = setInterval(() => {
      if (isExcused()) return this.reset();
      if (++this.#ticks >= TICKS) return this.#givenUp.abort(new Error(reason));
      show(`No word from the server for ${spelled(this.#ticks * tickMs)}; the limit is ${spelled(limitMs)}`);
    }, tickMs);
  }

  get signal(): AbortSignal {
    return this.#givenUp.signal;
  }

  /** The server has been heard from. */
  reset(): void {
    this.#ticks = 0;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}
