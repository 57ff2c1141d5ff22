import { plain } from "../../protocol/plain.ts";
import { Masker, type Secrets } from "../../tools/secrets.ts";

/** Turns one of a program's streams into text that is safe to keep, as soon as it is known to be safe. */
export class CleanStream {
  readonly #decoder = new TextDecoder();
  readonly #secretLines: string[];
  readonly #longest: number;
  #masker: Masker;
  #recent = "";

  constructor(private readonly secrets: Secrets, private readonly onText: (text: string) => void) {
    this.#masker = new Masker(secrets);
    this.#secretLines = [...secrets.values()].flatMap((secret) => secret.split(/\s*\n\s*/));
    this.#longest = Math.max(1, ...this.#secretLines.map(({ length }) => length));
  }

  readonly push = (chunk: Uint8Array): void => {
    const text = plain(this.#decoder.decode(chunk, { stream: true }));
    this.#recent = (this.#recent + text).slice(-this.#longest);
    this.#emit(this.#masker.push(text));
    // A prompt has no line end, and the program may now wait for ever.
    if (!text.endsWith("\n") && !this.#mayEndInSecret()) this.flush();
  };

  /** Passes on what was held back. */
  flush(): void {
    this.#emit(this.#masker.finish());
    this.#masker = new Masker(this.secrets);
  }

  #mayEndInSecret(): boolean {
    const endings = Array.from({ length: this.#recent.length }, (_, start) => this.#recent.slice(start));
    return this.#secretLines.some((secret) => endings.some((ending) => secret.startsWith(ending)));
  }

  #emit(text: string): void {
    if (text) this.onText(text);
  }
}
