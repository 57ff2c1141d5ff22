import { setTimeout as sleep } from "node:timers/promises";
import { MercuryError } from "../../protocol/errors.ts";
import type { Hosting } from "./hosting.ts";
import { isListening } from "./ports.ts";
import type { Service } from "./services/service.ts";

const POLL_MS = 100;
const POLLS_BETWEEN_CHECKS = 8;
/** The largest models take many minutes to load from a slow disk. */
const PATIENCE_MS = 30 * 60_000;
const LOG_LINES = 8;

interface Fault {
  cause: string;
  /** Whose log explains it. */
  service: Service;
}

async function findFault({ service, tunnel, serving }: Hosting): Promise<Fault | undefined> {
  if (!await service.isRunning()) return { cause: "the engine exited", service };
  if (!tunnel) return undefined;
  if (/administratively prohibited/.test(await tunnel.logTail(1))) {
    return { cause: "its sshd forbids forwarding", service: tunnel };
  }
  // A tunnel that has never ended may only be slow to connect.
  if (await tunnel.hasRestarted() && !await isListening(serving.port)) {
    return { cause: "the tunnel does not stay up", service: tunnel };
  }
}

/** Waits for a newly started engine to answer, and throws as soon as it is plain that it never will. */
export async function untilReady(hosting: Hosting, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  const timedOut = { cause: "it never answered", service: hosting.service };
  let suspected: Fault | undefined;
  for (let polls = 1; !await hosting.activity(); polls++) {
    await sleep(POLL_MS, undefined, { signal });
    if (polls % POLLS_BETWEEN_CHECKS !== 0) continue;
    const fault = performance.now() > deadline ? timedOut : await findFault(hosting);
    // A service manager may take a moment to start it, so a fault counts when it is seen twice running.
    if (fault && fault.cause === suspected?.cause) {
      const log = await fault.service.logTail(LOG_LINES);
      throw new MercuryError(
        `Cannot start ${hosting.serving.recipe} on ${hosting.box.name}: ${fault.cause}. Its log ends:\n${log}`,
      );
    }
    suspected = fault;
  }
}
