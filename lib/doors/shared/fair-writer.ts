/** About what a pipe holds. */
const TURN_CHARS = 64 * 1024;

export interface Outlet {
  write(text: string): void;
  /** Resolves once all that was written has been taken. */
  drained(): Promise<void>;
}

/** Has channels take turns at one outlet, so that one with much to say holds up no other. */
export class FairWriter {
  readonly #waiting = new Map<number, Iterable<string>[]>();
  readonly #begun = new Map<number, Iterator<string>>();
  #writing: Promise<void> | undefined;

  constructor(private readonly outlet: Outlet) {}

  /** Each text is asked for only when its turn has come. A channel's texts keep their order. */
  add(channel: number, texts: Iterable<string>): void {
    if (!this.#waiting.has(channel)) this.#waiting.set(channel, []);
    this.#waiting.get(channel)!.push(texts);
    this.#writing ??= this.#write();
  }

  async finished(): Promise<void> {
    await this.#writing;
  }

  async #write(): Promise<void> {
    await null; // What the same tick adds goes out together.
    while (this.#waiting.size > 0) {
      for (const [channel, series] of this.#waiting) this.#takeTurn(channel, series);
      await this.outlet.drained();
    }
    this.#writing = undefined;
  }

  #takeTurn(channel: number, series: Iterable<string>[]): void {
    for (let room = TURN_CHARS; room > 0;) {
      const texts = this.#begun.get(channel) ?? inOrder(series.splice(0));
      this.#begun.set(channel, texts);
      const next = texts.next();
      if (next.done) {
        this.#begun.delete(channel);
        if (series.length === 0) return void this.#waiting.delete(channel);
      } else {
        this.outlet.write(next.value);
        room -= next.value.length;
      }
    }
  }
}

function* inOrder(series: Iterable<string>[]): Generator<string> {
  for (const texts of series) yield* texts;
}
