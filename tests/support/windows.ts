// Windows on the real daemon, without a screen.
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import process from "node:process";
import { daemonFiles } from "../../lib/client/daemon-home.ts";
import { connectDaemon } from "../../lib/client/daemon.ts";
import { attempt } from "../../lib/protocol/errors.ts";
import { lockHolder } from "../../lib/workspace/lock.ts";
import { BUILDS } from "./world.ts";

export const COMMAND = BUILDS[process.env.MERCURY_TEST_BUILD ?? "executable"];

/** Waits for what no event announces. */
export async function eventually(find) {
  const deadline = performance.now() + 30_000;
  while (!await find()) {
    if (performance.now() > deadline) throw new Error(`Still waiting for ${find}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** Whether a daemon runs in a world, even one that has yet to take the lock or has let go of it. Needs `/proc`. */
function hasDaemonProcess(world) {
  const isDaemon = (pid) =>
    readlinkSync(`/proc/${pid}/cwd`).startsWith(`${world.root}/`)
    && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("\0daemon\0run\0");
  return existsSync("/proc") && readdirSync("/proc").some((pid) => attempt(() => isDaemon(pid)));
}

/** Opens windows in a world. Disposing of it closes them, and waits until no daemon is left. */
export function windowsOf(world, model, worldEnv = {}) {
  const opened = [];
  const pid = () => lockHolder(daemonFiles(world.place(worldEnv)).lock);
  const verb = (...words) => world.mercury(["daemon", ...words], { env: worldEnv });
  return {
    pid,
    verb,
    status: async () => JSON.parse((await world.mercury(["daemon", "status", "--json"], { env: worldEnv })).stdout),

    /** A client that keeps its `warnings` and its `board`. `rowWhere(test)` waits for a row of the board. */
    async open({ env, command = COMMAND, cwd = world.project } = {}) {
      const warnings = [];
      const place = { ...world.place({ ...model?.env, ...worldEnv, ...env }), cwd };
      const window = await connectDaemon(place, { command, onWarning: (text) => warnings.push(text) });
      window.watch((rows) => (window.board = rows));
      opened.push(window);
      async function rowWhere(test) {
        await eventually(() => window.board?.some(test));
        return window.board.find(test);
      }
      return Object.assign(window, { warnings, rowWhere });
    },

    async [Symbol.asyncDispose]() {
      // Ahead of the windows, whose closing would have the model asked for handoff notes.
      await verb("stop");
      await Promise.all(opened.map((window) => window.close()));
      // A window that was between daemons, as after a restart, did not hear of the stop and has started another.
      await eventually(async () => {
        if (pid() !== undefined) await verb("stop");
        return !hasDaemonProcess(world);
      });
    },
  };
}
