/** Shorter runs are common in source code, which must come through as it is. */
const SHORTEST_RUN = 6;

/** Replaces each run of identical lines by one of them and a count, in text that arrives in pieces. */
export class RunFolder {
  /** The last whole line, with its line feed. */
  #line = "";
  #repeats = 0;
  #isInLine = false;

  push(text: string): string {
    let folded = "";
    let [copied, start] = [0, 0];
    for (let end; (end = text.indexOf("\n", start) + 1) > 0; start = end) {
      if (!this.#isInLine && end - start === this.#line.length && text.startsWith(this.#line, start)) {
        if (this.#repeats++ === 0) folded += text.slice(copied, start);
        copied = end;
        continue;
      }
      if (this.#repeats > 0) folded += this.finish();
      this.#line = this.#isInLine ? "" : text.slice(start, end);
      this.#isInLine = false;
    }
    this.#isInLine ||= start < text.length;
    return folded + (start < text.length ? this.finish() : "") + text.slice(copied);
  }

  /** Returns what stands for the run that is open. */
  finish(): string {
    const repeats = this.#repeats;
    this.#repeats = 0;
    const note = `[${this.#line === "\n" ? "that blank line" : "the line above"} ${repeats} more times]\n`;
    const isWorthFolding = repeats + 1 >= SHORTEST_RUN && note.length < repeats * this.#line.length;
    return isWorthFolding ? note : this.#line.repeat(repeats);
  }
}

export function foldRuns(text: string): string {
  const folder = new RunFolder();
  return folder.push(text) + folder.finish();
}
