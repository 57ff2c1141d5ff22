// `mercury run`: a session with nobody to answer its asks, from its first input to its last.
import process from "node:process";
import type { Agent } from "../agent/agent.ts";
import { ending } from "../agent/endings.ts";
import type { Frontend } from "../agent/frontend.ts";
import type { Session } from "../agent/session.ts";
import { MercuryError, UsageError } from "../protocol/errors.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import { LONGEST_TIMER_MS } from "../protocol/waiting.ts";
import type { Place } from "../workspace/place.ts";
import { assemble } from "./assemble.ts";
import { closeSession } from "./close-session.ts";

const AS_ROOT = "Sovereign mode is on as root: every command runs with full power over this machine, unasked.";

export interface Run extends Pick<Frontend, "viewer" | "warn"> {
  /** A prompt, or a stream of input rows. */
  input: string | AsyncIterable<Uint8Array>;
  /** Interrupts the run. */
  signal: AbortSignal;
  maxTimeMs?: number;
  /** Whether text was being piped in beside the prompt, and had not ended when the run began. */
  isInputCut?: boolean;
}

export async function run(
  place: Place,
  options: LaunchOptions,
  { input, signal, maxTimeMs, isInputCut, ...frontend }: Run,
) {
  if (options.mode === "apollo") {
    throw new UsageError(
      "Cannot use --mode apollo here: its interview needs the chat or an editor; start mercury itself",
    );
  }
  const startedAt = performance.now();
  const limitMs = maxTimeMs && Math.min(Math.ceil(maxTimeMs), LONGEST_TIMER_MS);
  const hurry = limitMs ? AbortSignal.any([signal, AbortSignal.timeout(limitMs)]) : signal;
  const session = await assemble(place, options, { ...frontend, attended: false }, hurry);
  if (session.agent.guard.mode === "sovereign" && process.getuid?.() === 0) frontend.warn(AS_ROOT);
  if (isInputCut) reportCutInput(session.agent);
  const timeUp = ending("time_limit", "time_limit", "The run reached its time limit; raise --max-time");
  let timer: ReturnType<typeof setTimeout> | undefined;
  const cutShort = new Promise<void>((resolve, reject) => {
    const interrupt = () => resolve(void session.stop());
    // With no turn running, there is no outcome to say that the time is up.
    const expire = () => (session.stop(timeUp) ? resolve() : reject(new MercuryError(timeUp.error!.message)));
    if (limitMs) timer = setTimeout(expire, Math.max(0, startedAt + limitMs - performance.now()));
    if (signal.aborted) interrupt();
    signal.addEventListener("abort", interrupt);
  });
  try {
    await Promise.race([feed(session, input).finally(() => session.finish()), cutShort]);
  } finally {
    clearTimeout(timer);
    await closeSession(session, options);
  }
}

function reportCutInput({ transcript, frontend }: Agent): void {
  const fact = "Standard input was still open after a second of silence, so what came later was not read";
  frontend.warn(
    `${fact}. Send it to a file first, or pipe the whole prompt to mercury run -; with nothing to send, add < /dev/null`,
  );
  transcript.tellModel(`${fact}. If the task is about piped text, that may be missing or incomplete: say so.`);
}

async function feed(session: Session, input: Run["input"]): Promise<void> {
  if (typeof input === "string") await session.add({ type: "prompt", content: input });
  else await (await import("./feed-rows.ts")).feedRows(session, input);
}
