import { nextMode } from "../../../lib/permissions/modes.ts";
import type { Facts } from "../../../lib/protocol/facts.ts";
import type { Mode } from "../../../lib/protocol/modes.ts";

const REST_MS = 700;
/** Sovereign runs whatever waits, so there is time to read its name and press on. */
const SOVEREIGN_REST_MS = 1500;

/** Shift+Tab. A mode takes effect once the presses come to rest on it, so one that is only passed releases nothing. */
export class ModeDial {
  #shown: Mode | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #applied: Promise<void> | undefined;

  constructor(private readonly apply: (mode: Mode) => Promise<void>) {}

  /** The facts, with the mode that the dial points at. */
  over(facts: Facts | undefined): Facts | undefined {
    return facts && this.#shown ? { ...facts, permission_mode: this.#shown } : facts;
  }

  turn({ permission_mode, available_modes }: Facts): void {
    clearTimeout(this.#timer);
    this.#shown = nextMode(this.#shown ?? permission_mode, available_modes);
    this.#timer = setTimeout(() => this.rest(), this.#shown === "sovereign" ? SOVEREIGN_REST_MS : REST_MS);
  }

  /** Applies the mode now, for a user who has gone on to something else. Resolves once it is in force. */
  async rest(): Promise<void> {
    const mode = this.#timer && this.#shown;
    this.stop();
    if (!mode) return await this.#applied;
    await (this.#applied = this.apply(mode));
    if (!this.#timer) this.#shown = undefined;
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
