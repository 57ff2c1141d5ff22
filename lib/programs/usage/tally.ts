import type { Cost } from "../../journal/records.ts";

export interface UsageRow {
  key: string;
  turns: number;
  /** Model calls. */
  steps: number;
  /** Cache reads and writes included. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  /** From 0 to 1. */
  cacheHitRate: number;
  /** Of the priced calls. */
  costUSD: number;
  /** Turns with a call that had no price. */
  unpricedTurns: number;
}

/** Providers count no tokens by tool, so these are estimates from the length of the results. */
export interface ToolRow {
  key: string;
  calls: number;
  resultTokens: number;
  /** Its results, counted once for each later request that carried them. */
  inputTokens: number;
}

/** The running sums of one row. The calls of a turn must arrive together. */
export class Tally {
  readonly #sums = {
    turns: 0,
    steps: 0,
    inputTokens: 0,
    outputTokens: 0,
    cacheReadTokens: 0,
    costUSD: 0,
    unpricedTurns: 0,
  };
  #lastTurn = -1;
  #lastUnpricedTurn = -1;

  constructor(private readonly key: string) {}

  add({ usage, costUsd }: Cost, turn: number): void {
    const sums = this.#sums;
    if (turn !== this.#lastTurn) sums.turns++;
    this.#lastTurn = turn;
    sums.steps++;
    sums.inputTokens += usage.input_tokens;
    sums.outputTokens += usage.output_tokens;
    sums.cacheReadTokens += usage.cached_input_tokens;
    sums.costUSD += costUsd ?? 0;
    if (costUsd !== undefined || turn === this.#lastUnpricedTurn) return;
    sums.unpricedTurns++;
    this.#lastUnpricedTurn = turn;
  }

  row(): UsageRow {
    const { inputTokens, cacheReadTokens, costUSD } = this.#sums;
    const cacheHitRate = inputTokens && cacheReadTokens / inputTokens;
    return { key: this.key, ...this.#sums, costUSD: Number(costUSD.toFixed(9)), cacheHitRate };
  }
}

/** A tally for each key. */
export class Tallies {
  readonly #byKey = new Map<string, Tally>();

  of(key: string): Tally {
    if (!this.#byKey.has(key)) this.#byKey.set(key, new Tally(key));
    return this.#byKey.get(key)!;
  }

  dearestFirst(): UsageRow[] {
    return [...this.#byKey.values()].map((tally) => tally.row())
      .sort((a, b) => b.costUSD - a.costUSD || b.inputTokens - a.inputTokens);
  }
}
