import { type Deferred, deferred } from "../protocol/deferred.ts";
import type { Row } from "../protocol/rows.ts";
import { MercuryRefusal } from "./errors.ts";
import { isMainThread } from "./rows.ts";
import type { Outcome } from "./schemas.ts";

/** Matches each input to the outcome of the turn that takes it, whether it starts that turn or joins it. */
export class OutcomeWatch {
  readonly #waiting = new Set<Deferred<Outcome> & { id: string; isTaken: boolean }>();

  /** The watch begins ahead of `send`, because a short turn can end before its input has been acknowledged. */
  async of(id: string, send: () => Promise<{ accepted: boolean }>): Promise<Outcome> {
    const waiting = { ...deferred<Outcome>(), id, isTaken: false };
    this.#waiting.add(waiting);
    try {
      if ((await send()).accepted) return await waiting.promise;
      throw new MercuryRefusal(`The session has seen the id "${id}" already; give each input its own`, "queue");
    } finally {
      this.#waiting.delete(waiting);
    }
  }

  see(row: Row): void {
    if (!isMainThread(row)) return;
    for (const waiting of this.#waiting) {
      if (row.type === "turn" && row.message_ids?.includes(waiting.id)) waiting.isTaken = true;
      if (row.type === "input" && row.id === waiting.id) waiting.isTaken = true;
      if (row.type === "notice" && row.input_id === waiting.id) waiting.reject(new MercuryRefusal(row.text, "hook"));
      if (row.type === "outcome" && waiting.isTaken) waiting.resolve(row);
    }
  }

  /** Gives up on one input, or on all. */
  fail(error: Error, id?: string): void {
    for (const waiting of this.#waiting) if (id === undefined || id === waiting.id) waiting.reject(error);
  }
}
