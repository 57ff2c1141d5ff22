// Ways to wait. None of them stops the work that it gives up on, and none leaves a timer or a listener behind.

/** The longest delay that a timer can hold. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A pause. With no length, it lets timers and input have a turn. */
export const sleep = (ms = 0): Promise<void> => new Promise((wake) => setTimeout(wake, ms));

/** For a long loop to call at each round. It returns a pause whenever the loop has kept others waiting for `ms`. */
export function pacer(ms = 10): () => Promise<void> | undefined {
  let since = performance.now();
  return () => performance.now() - since < ms ? undefined : sleep().then(() => void (since = performance.now()));
}

/** What `work` comes to, or undefined if the signal aborts first. */
export function untilAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value | undefined> {
  return raceSignal<Value | undefined>(work, signal, (resolve) => resolve(undefined));
}

/** What `work` comes to. Rejects with the signal's reason if that aborts first. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return raceSignal(work, signal, (_resolve, reject) => reject(signal.reason));
}

/** Waits for as long as the signal allows, and then rejects with its reason. */
export const forever = (signal: AbortSignal): Promise<never> => unlessAborted(new Promise<never>(() => {}), signal);

/** What `work` comes to, or undefined once `ms` have passed. Rejects if the signal aborts first. */
export function within<Value>(ms: number, work: Promise<Value>, signal?: AbortSignal): Promise<Value | undefined> {
  let timer: ReturnType<typeof setTimeout>;
  const first = Promise.race([work, new Promise<undefined>((resolve) => (timer = setTimeout(resolve, ms, undefined)))]);
  return (signal ? unlessAborted(first, signal) : first).finally(() => clearTimeout(timer));
}

function raceSignal<Value>(
  work: Promise<Value>,
  signal: AbortSignal,
  giveWay: (resolve: (value: Value) => void, reject: (reason: unknown) => void) => void,
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const onAbort = () => giveWay(resolve, reject);
    if (signal.aborted) onAbort();
    else signal.addEventListener("abort", onAbort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}
