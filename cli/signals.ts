import process from "node:process";
import { stderr, stdout } from "./output.ts";

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;

/**
 * Aborts on the first signal to end, with its exit code as the reason, so that the verb can finish in good order.
 * The same signal a second time, once that has had its chance, ends the process at once.
 */
export function endingSignal(): AbortSignal {
  const controller = new AbortController();
  controller.signal.addEventListener("abort", () => [stdout, stderr].forEach((output) => output.limitPatience()));
  // A terminal and a wrapper such as npm both pass one Ctrl+C on, and that must count once.
  let impatientFrom = Infinity;
  for (const [name, code] of Object.entries(EXIT_CODES)) {
    process.on(name, () => {
      if (performance.now() > impatientFrom) process.exit(code);
      impatientFrom = Math.min(impatientFrom, performance.now() + 1000);
      controller.abort(code);
    });
  }
  return controller.signal;
}
