import { PAUSE_MS } from "./lone-key.ts";

const GAPS_KEPT = 5;
const LONGEST_PAUSE_MS = 3000;

/** How fast someone types. What is a pause for most people is a slow typist's gap between two keys. */
export class Pace {
  /** The card may have opened between two keys. */
  #lastKeyAt = performance.now();
  #gaps: number[] = [];

  /** Twice the usual gap. */
  get pauseMs(): number {
    const median = this.#gaps.toSorted((a, b) => a - b)[(this.#gaps.length - 1) >> 1] ?? 0;
    return Math.min(Math.max(2 * median, PAUSE_MS), LONGEST_PAUSE_MS);
  }

  /** Notes a key, and tells whether a pause came before it. The wait before the first word is no gap. */
  press(isAmidWords: boolean): boolean {
    const gap = performance.now() - this.#lastKeyAt;
    const followsPause = gap >= this.pauseMs;
    this.#lastKeyAt += gap;
    this.#gaps = isAmidWords ? [...this.#gaps, gap].slice(-GAPS_KEPT) : [];
    return followsPause;
  }
}
