import { lastFrames } from "../../tools/shell/clean-stream.ts";
import { foldRuns } from "../../tools/shell/fold-runs.ts";
import type { SpillFile } from "../../tools/spill-file.ts";
import { tailOf } from "../../tools/text.ts";

const KEPT_CHARS = 1_000_000;
const RECENT_CHARS = 20_000;

/** The end of some output, from the start of a line. */
export function endOf(text: string, maxChars: number): string {
  const tail = tailOf(text, maxChars);
  return (tail.length < text.length ? tail.slice(tail.trimEnd().indexOf("\n") + 1) : tail).trimEnd();
}

/** What a background command has printed: all of it in a file, and its end in memory, with how much is unread. */
export class JobOutput {
  #text = "";
  #readChars = 0;

  constructor(readonly file: SpillFile) {
    file.append("");
  }

  readonly append = (text: string): void => {
    this.file.append(text);
    this.#text += text;
    if (this.#text.length > 2 * KEPT_CHARS) this.#keep(KEPT_CHARS);
  };

  recent(): string {
    return endOf(foldRuns(lastFrames(tailOf(this.#text, KEPT_CHARS))), RECENT_CHARS);
  }

  /** A line that has grown since it was read comes again whole. */
  unread(): string {
    const read = this.#readChars;
    if (!this.#text.slice(read).trim()) return "";
    const start = read === 0 || this.#text[read] === "\n" ? read : this.#text.lastIndexOf("\n", read - 1) + 1;
    return lastFrames(this.#text.slice(start)).replace(/^\n/, "");
  }

  markRead(): void {
    this.#readChars = this.#text.length;
    this.#keep(RECENT_CHARS);
  }

  #keep(chars: number): void {
    const kept = tailOf(this.#text, chars);
    this.#readChars = Math.max(0, this.#readChars - (this.#text.length - kept.length));
    this.#text = kept;
  }
}
