import { runtime } from "#runtime";
import process from "node:process";
import { stderr, stdout } from "./output.ts";

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;

/** A reader that has stopped reading must not keep a process that was told to end. */
async function leaveStalledReader(signal: string): Promise<void> {
  await Promise.race([stdout.limitPatience(), stderr.limitPatience()]);
  if (runtime.name === "bun") return;
  // Node's exit waits for the thread that is stuck in the write, so there the signal itself has the last word.
  process.on("exit", () => process.removeAllListeners(signal).kill(process.pid, signal));
}

/**
 * Aborts on the first signal to end, with its exit code as the reason, so that the verb can finish in good order.
 * The same signal a second time, once that has had its chance, ends the process at once.
 */
export function endingSignal(): AbortSignal {
  const controller = new AbortController();
  // A terminal and a wrapper such as npm both pass one Ctrl+C on, and that must count once.
  let impatientFrom = Infinity;
  for (const [name, code] of Object.entries(EXIT_CODES)) {
    process.on(name, () => {
      if (performance.now() > impatientFrom) process.exit(code);
      impatientFrom = Math.min(impatientFrom, performance.now() + 1000);
      if (!controller.signal.aborted) leaveStalledReader(name);
      controller.abort(code);
    });
  }
  return controller.signal;
}
