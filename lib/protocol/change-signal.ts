import { within } from "./waiting.ts";

/** Lets code wait until a condition holds. Whoever changes the state that the condition reads calls `notify`. */
export class ChangeSignal {
  readonly #listeners = new Set<() => void>();

  notify(): void {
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
