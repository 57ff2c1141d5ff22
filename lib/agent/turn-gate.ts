/** Holds back the changes that no turn may see half of, such as another model or another list of tools. */
export class TurnGate {
  /** Present while a turn runs. */
  #waiting: (() => void)[] | undefined;

  /** Makes the change now if no turn is running, and otherwise when it ends. */
  betweenTurns(change: (at: "now" | "turn_end") => void): "now" | "turn_end" {
    if (this.#waiting) this.#waiting.push(() => change("turn_end"));
    else change("now");
    return this.#waiting ? "turn_end" : "now";
  }

  async during<Result>(turn: () => Promise<Result>): Promise<Result> {
    const waiting: (() => void)[] = this.#waiting = [];
    try {
      return await turn();
    } finally {
      this.#waiting = undefined;
      for (const change of waiting) change();
    }
  }
}
