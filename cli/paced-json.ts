import { stdout, writeJson } from "./output.ts";

/** About what a pipe holds. */
const BATCH_CHARS = 64 * 1024;

/** JSON for standard output, in order. A long series of lines is made only as fast as the reader takes it. */
export class PacedJson {
  #waiting: Iterable<string>[] = [];
  #pacing: Promise<void> | undefined;

  write(json: string): void {
    if (this.#pacing) this.#waiting.push([json]);
    else writeJson(json);
  }

  writeEach(lines: Iterable<string>): void {
    this.#waiting.push(lines);
    this.#pacing ??= this.#pace();
  }

  /** Resolves once nothing is held back from standard output. */
  async finished(): Promise<void> {
    await this.#pacing;
  }

  async #pace(): Promise<void> {
    await stdout.drained();
    let unsent = 0;
    for (const lines of this.#waiting) {
      for (const line of lines) {
        writeJson(line);
        if ((unsent += line.length) < BATCH_CHARS) continue;
        unsent = 0;
        await stdout.drained();
      }
    }
    this.#waiting = [];
    this.#pacing = undefined;
  }
}
