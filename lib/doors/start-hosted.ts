import type { ProcessOptions } from "../client/options.ts";
import { startMercury } from "../client/start-mercury.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";

/** Starts a runner that dies with this process. Its options may hold secrets, so they go down its pipe. */
export function startHosted(options: LaunchOptions, process: ProcessOptions) {
  const child = startMercury(["runner", "--hosted"], process);
  child.write(`${JSON.stringify(options)}\n`);
  return child;
}
