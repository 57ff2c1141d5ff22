// Driving `mercury godot` from a test, with a real engine or a stand-in.
import { once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";

/** Runs a verb to its end. Gives its JSON, with its exit code as `code`. */
export const godot = (world, words, options) => start(world, words, options).ended;

/** Starts a verb. `id()` resolves once its tree is frozen. */
export function start(world, words, options) {
  const { child, printed, exited } = world.start(["godot", ...words], options);
  const queued = () => /Queued job (\S+)\n/.exec(printed.stderr)?.[1];
  return {
    child,
    exited,
    get ended() {
      return exited.then(({ code, stdout }) => ({ code, ...JSON.parse(stdout) }));
    },
    async id() {
      while (!queued()) await once(child.stderr, "data");
      return queued();
    },
  };
}

/** For what only another process can tell us. */
export async function until(holds) {
  const deadline = Date.now() + 120_000;
  while (!await holds()) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${holds}`);
    await pause(20);
  }
}

/** Waits until some log of a job has this line. */
export const untilLogged = (world, id, line) =>
  until(async () => Object.values((await godot(world, ["result", id, "--tail", "9"])).tails).flat().includes(line));

export const pick = (value, ...keys) => Object.fromEntries(keys.map((key) => [key, value[key]]));
