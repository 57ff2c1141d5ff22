import { runtime } from "#runtime";
import { errorOfExit } from "../client/errors.ts";
import { type Callbacks, type InitializeOptions, MercurySession } from "../client/session.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import type { Place } from "../workspace/place.ts";
import { PARK } from "./daemon/hosted-runner.ts";
import { startHosted } from "./start-hosted.ts";

/** How long a runner has to end in good order. */
const GRACE_MS = 5000;

interface RunnerHost extends Callbacks, InitializeOptions {
  /** Takes what the runner writes to its standard error. */
  warn(text: string): void;
}

/**
 * Opens a session in a child of this process. Unlike one from `connect`, the child dies with its parent, and its
 * options, which may hold secrets, are on no command line.
 */
export async function openRunner(place: Place, options: LaunchOptions, host: RunnerHost): Promise<MercurySession> {
  const child = startHosted(options, {
    mercury: runtime.selfCommand(),
    cwd: place.cwd,
    env: { ...place.env, ...place.env.MERCURY_CONFIG_DIR && { MERCURY_CONFIG_DIR: place.configHome } },
    onStderr: (text) => host.warn(text.trimEnd()),
  });
  const ended = child.exit.then(errorOfExit, (error) => error);
  function close(): void {
    child.write(PARK);
    const timer = setTimeout(() => child.signal("SIGKILL"), GRACE_MS);
    ended.then(() => clearTimeout(timer));
  }

  const session = new MercurySession({ ...child, close, ended: () => ended }, host);
  try {
    await session.initialize(host);
    return session;
  } catch (error) {
    await session.close();
    throw error;
  }
}
