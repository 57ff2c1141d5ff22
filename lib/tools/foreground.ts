/** The work that an agent's running calls wait for, and that could go on without them. */
export class Foreground {
  readonly #movers = new Set<() => void>();

  /** What `work` comes to, or "moved" if the user first sends it to the background. */
  hold<Value>(work: Promise<Value>): Promise<Value | "moved"> {
    let move: () => void;
    return new Promise<Value | "moved">((resolve, reject) => {
      this.#movers.add(move = () => resolve("moved"));
      work.then(resolve, reject);
    }).finally(() => this.#movers.delete(move));
  }

  /** Returns how many there were. */
  moveAll(): number {
    const { size } = this.#movers;
    for (const move of this.#movers) move();
    this.#movers.clear();
    return size;
  }
}
