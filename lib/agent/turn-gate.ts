/** Holds back the changes that no turn may see half of, such as another model or another list of tools. */
export class TurnGate {
  /** Present while a turn runs. */
  #waiting: (() => void)[] | undefined;
  /** Settles when the last of the work that holds turns back has. */
  #held: Promise<unknown> | undefined;

  /** Does work that no turn may start in the middle of, after any such work that came before. */
  holding<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#held ? this.#held.then(work) : work();
    const held = this.#held = done.catch(() => {}).then(() => {
      if (this.#held === held) this.#held = undefined;
    });
    return done;
  }

  /** Resolves once nothing holds turns back. */
  async opened(): Promise<void> {
    while (this.#held) await this.#held;
  }

  /** Makes the change now if no turn is running, and otherwise when it ends. */
  betweenTurns(change: (at: "now" | "turn_end") => void): "now" | "turn_end" {
    if (this.#waiting) this.#waiting.push(() => change("turn_end"));
    else change("now");
    return this.#waiting ? "turn_end" : "now";
  }

  async during<Result>(turn: () => Promise<Result>): Promise<Result> {
    while (this.#held) await this.#held;
    const waiting: (() => void)[] = this.#waiting = [];
    try {
      return await turn();
    } finally {
      this.#waiting = undefined;
      for (const change of waiting) change();
    }
  }
}
