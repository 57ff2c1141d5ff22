import type { Guard } from "../permissions/guard.ts";
import type { Answer, Ask } from "../protocol/asks.ts";
import { UsageError } from "../protocol/errors.ts";
import type { Mode } from "../protocol/modes.ts";
import { LONGEST_TIMER_MS } from "../protocol/waiting.ts";
import { idleTimeoutIn } from "../providers/endpoint-of.ts";
import type { Asking } from "../tools/call.ts";
import { isForbidden } from "../tools/permit-call.ts";
import type { Env } from "../workspace/place.ts";

/** Puts an ask to the host. The signal withdraws it, with the reason in words. Resolves to nothing for no answer. */
export type PutAsk = (ask: Ask, signal: AbortSignal) => Promise<Answer | undefined>;

interface Waiting extends Asking {
  /** Withdraws the request that the host has now. */
  request?: AbortController;
  clock?: { ms: number | undefined; timer?: ReturnType<typeof setTimeout> };
  settle(answer: Answer | undefined, why?: string): void;
}

/** The asks that wait for a session's host. */
export class Asks {
  readonly #waiting = new Set<Waiting>();
  #isAbandoned = false;

  constructor(private readonly put: PutAsk, private readonly clock: AskClock, private readonly guard: Guard) {}

  /** Resolves to nothing when the ask expires, its call is interrupted or the host has gone. */
  ask(asking: Asking): Promise<Answer | undefined> {
    const { signal } = asking;
    return new Promise((resolve) => {
      if (this.#isAbandoned || signal.aborted) return resolve(undefined);
      const interrupted = () => waiting.settle(undefined, "interrupted");
      const waiting: Waiting = {
        ...asking,
        settle: (answer, why) => {
          this.#waiting.delete(waiting);
          clearTimeout(waiting.clock?.timer);
          signal.removeEventListener("abort", interrupted);
          if (why) waiting.request?.abort(why);
          resolve(answer);
        },
      };
      signal.addEventListener("abort", interrupted);
      this.#waiting.add(waiting);
      // The mode can change while an ask is being made ready.
      if (this.#review(waiting)) this.#put(waiting);
    });
  }

  /** After a change of mode or rules: settles the asks that no longer need an answer. */
  review(): void {
    for (const waiting of this.#waiting) this.#review(waiting);
  }

  /** For a host that has taken another's place. */
  putAgain(): void {
    for (const waiting of this.#waiting) this.#put(waiting);
  }

  /** Nobody will answer, now or later. */
  abandon(): void {
    this.#isAbandoned = true;
    for (const waiting of this.#waiting) waiting.settle(undefined, "closed");
  }

  async #put(waiting: Waiting): Promise<void> {
    waiting.request?.abort("replaced");
    const { signal } = waiting.request = new AbortController();
    const answer = await this.put({ ...waiting.ask, mode: this.guard.mode }, signal);
    if (!signal.aborted) waiting.settle(answer);
  }

  /** Says whether it still waits. A new deny rule refuses an ask, and a change of mode can only release it. */
  #review(waiting: Waiting): boolean {
    const ruling = waiting.rejudge();
    if (ruling.decision === "allow") waiting.settle({ outcome: "allow" }, "settled");
    else if (isForbidden(ruling)) waiting.settle({ outcome: "deny" }, "settled");
    else this.#wind(waiting);
    return this.#waiting.has(waiting);
  }

  /** A mode with another clock starts that clock afresh. */
  #wind(waiting: Waiting): void {
    const ms = this.clock(this.guard.mode, waiting.ask.agent_id !== undefined);
    if (ms === waiting.clock?.ms) return;
    clearTimeout(waiting.clock?.timer);
    waiting.clock = { ms, timer: ms === undefined ? undefined : setTimeout(waiting.settle, ms, undefined, "expired") };
  }
}

/** How many milliseconds an ask waits. Nothing, when it waits for ever. */
type AskClock = (mode: Mode, isCrewmate: boolean) => number | undefined;

const MINUTES: Partial<Record<Mode, number>> = { flow: 10, sovereign: 3 };
const CREWMATE_MINUTES = 10;
const VARIABLE = "MERCURY_PERMISSION_ASK_EXPIRY_MINUTES";

function minutesIn(env: Env): number | undefined {
  const value = env[VARIABLE]?.trim();
  if (!value) return undefined;
  if (Number(value) >= 0) return Number(value);
  throw new UsageError(`Cannot use ${VARIABLE}="${value}": give a number of minutes, or 0 for no expiry`);
}

/** A session's clock. With a host that does not hold asks, one also ends as a silent reply would. */
export function askClock(env: Env, { attended, holdsAsks }: { attended: boolean; holdsAsks: boolean }): AskClock {
  if (attended) return () => undefined;
  const chosen = minutesIn(env);
  const noProgressMs = holdsAsks ? Infinity : idleTimeoutIn(env);
  return (mode, isCrewmate) => {
    const usual = MINUTES[mode] ?? (isCrewmate ? CREWMATE_MINUTES : 0);
    const minutes = usual && (chosen ?? usual);
    const ms = Math.min(minutes * 60_000 || Infinity, noProgressMs);
    return ms > LONGEST_TIMER_MS ? undefined : ms;
  };
}
