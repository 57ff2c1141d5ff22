import { within } from "./waiting.ts";

/** Rung whenever some state changes, to wake those who wait for a condition on it. */
export class Bell {
  readonly #listeners = new Set<() => void>();

  ring(): void {
    for (const listener of this.#listeners) listener();
  }

  /** Whether the condition came true in time. */
  async until(condition: () => unknown, ms: number, signal: AbortSignal): Promise<boolean> {
    if (condition()) return true;
    let listener = () => {};
    const met = new Promise<true>((resolve) => this.#listeners.add(listener = () => condition() && resolve(true)));
    return await within(ms, met, signal).finally(() => this.#listeners.delete(listener)) ?? false;
  }
}
