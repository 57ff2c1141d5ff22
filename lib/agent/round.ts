import { deferred } from "../protocol/deferred.ts";
import type { ToolCall } from "../protocol/messages.ts";
import { type Caller, endsTurn, type Settled } from "../tools/call.ts";
import { prepareCall } from "../tools/prepare-call.ts";
import { mayOverlap, runCall, type Running } from "../tools/run-call.ts";

/**
 * The calls of one reply. They take effect in the reply's order: adjacent read-only ones run side by side, and those
 * ahead of the first change start while the reply is still streaming.
 */
export class Round {
  readonly #results = new Map<string, Promise<Settled>>();
  readonly #ended = new AbortController();
  readonly #running: Running;
  /** Resolves once every call so far that must run alone has finished. */
  #lastChange: Promise<unknown> = Promise.resolve();
  readonly #whole = deferred<void>();
  #isWhole = false;
  readonly #forgetReads: () => void;

  constructor(private readonly caller: Caller, private readonly turn: Running) {
    this.#forgetReads = caller.toolEnv.seen.mark();
    turn.signal.addEventListener("abort", this.end);
    if (turn.signal.aborted) this.end();
    // Progress waits for the row of the call that it belongs to.
    this.#running = { signal: this.#ended.signal, update: (row) => this.#isWhole && turn.update(row) };
  }

  /** Takes a call as soon as it has arrived. */
  add(call: ToolCall): Promise<Settled> {
    const known = this.#results.get(call.id);
    if (known) return known;
    const earlier = [this.#whole.promise, ...this.#results.values()];
    const planned = this.#lastChange.then(async () => {
      const ready = await prepareCall(call, this.caller);
      return { ready, alone: "tool" in ready && !mayOverlap(ready, this.caller) };
    });
    const result = planned.then(async ({ ready, alone }) => {
      if ("status" in ready) return ready;
      if (alone) await Promise.all(earlier);
      else if (ready.tool.concurrent) await this.#whole.promise;
      const settled = await runCall(ready, this.caller, this.#running);
      if (endsTurn(settled)) this.end();
      return settled;
    });
    this.#lastChange = planned.then(({ alone }) => (alone ? result : undefined));
    this.#results.set(call.id, result);
    return result;
  }

  /** Lets changes begin, now that the reply is recorded, and gives each call's result to come. */
  settle(calls: ToolCall[]): Promise<Settled>[] {
    const results = calls.map((call) => this.add(call));
    this.#isWhole = true;
    this.#whole.resolve();
    return results;
  }

  /** Stops what is running, and starts nothing more. */
  readonly end = (): void => {
    // The model never gets the results of a reply that was dropped, so it has not seen what those calls read.
    if (!this.#isWhole && !this.#ended.signal.aborted) this.#forgetReads();
    this.#ended.abort();
    this.#whole.resolve();
    this.release();
  };

  /** For a round whose calls have all finished. */
  release(): void {
    this.turn.signal.removeEventListener("abort", this.end);
  }
}
