import { daemonFiles, ensureDaemonFolder } from "../../client/daemon-home.ts";
import { reachDaemon } from "../../client/daemon-link.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { tryLock } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { Daemon, type DaemonSelf } from "./daemon.ts";
import { listen } from "./listen.ts";

interface DaemonRun extends DaemonSelf {
  /** Stops it as `daemon stop` does. */
  signal: AbortSignal;
  onListening(): void;
}

/** Is the config home's one daemon, until it is stopped, replaced or has nothing left to do. */
export async function runDaemon(place: Place, run: DaemonRun): Promise<void> {
  ensureDaemonFolder(place);
  const lock = tryLock(daemonFiles(place).lock);
  if ("heldBy" in lock) {
    if (run.onDemand) return;
    throw new MercuryError(`Cannot run the daemon: process ${lock.heldBy} is running it; see mercury daemon status`);
  }
  const daemon = new Daemon(place, run);
  run.signal.addEventListener("abort", () => daemon.stop());
  try {
    const listener = await listen(place, (socket, address) => daemon.accept(socket, address));
    run.onListening();
    await daemon.done;
    listener.close();
    await daemon.endSessions();
  } finally {
    lock.release();
  }
  const { successor } = await daemon.done;
  // The windows are held until the successor listens, or each would start a daemon of its own build.
  if (successor) await (await reachDaemon(place, { command: successor, onDemand: run.onDemand })).close();
  await daemon.hangUp();
}
