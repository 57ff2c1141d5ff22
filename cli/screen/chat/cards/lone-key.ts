/** Longer than the gap between two keys of one sentence. */
export const PAUSE_MS = 450;

/** A key that answers a card if a pause follows it, and is the start of some words if another key does. */
export class LoneKey {
  #held: { key: string; answer(): void; timer: ReturnType<typeof setTimeout> } | undefined;

  /** The key that waits for its pause. */
  get key(): string | undefined {
    return this.#held?.key;
  }

  hold(key: string, answer: () => void, pauseMs = PAUSE_MS): void {
    this.#held = { key, answer, timer: setTimeout(() => this.confirm(), pauseMs) };
  }

  /** Answers without waiting any longer. */
  confirm(): void {
    const held = this.#held;
    this.release();
    held?.answer();
  }

  /** Gives the key back, as it was no answer. */
  release(): string | undefined {
    const held = this.#held;
    clearTimeout(held?.timer);
    this.#held = undefined;
    return held?.key;
  }
}
