import { errorOfExit } from "./errors.ts";
import { type ProcessOptions, type SessionFlags, sessionWords } from "./options.ts";
import { type Callbacks, type InitializeOptions, MercurySession } from "./session.ts";
import { startWithTools, type ToolOptions } from "./start-with-tools.ts";

export interface ConnectOptions extends ProcessOptions, SessionFlags, ToolOptions, InitializeOptions, Callbacks {}

/**
 * Starts a runner and opens its session.
 *
 * ```ts
 * const session = await connect({ onPermissionRequest: () => ({ outcome: "allow" }) });
 * const { answer } = await session.prompt("Fix the failing test");
 * await session.close();
 * ```
 */
export async function connect(options: ConnectOptions = {}): Promise<MercurySession> {
  const child = startWithTools(options, (flags) => ["runner", ...sessionWords(flags)]);
  const session = new MercurySession({
    ...child,
    close: (now) => (now ? child.signal("SIGTERM") : child.closeInput()),
    ended: () => child.exit.then(errorOfExit, (error) => error),
  }, options);
  try {
    await session.initialize(options);
    return session;
  } catch (error) {
    await session.close({ now: true });
    throw error;
  }
}
