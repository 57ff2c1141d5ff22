import { deferred } from "../protocol/deferred.ts";
import { type Exit, MercuryUsageError } from "./errors.ts";
import type { ProcessOptions, SessionFlags } from "./options.ts";
import { type MercuryProcess, startMercury } from "./start-mercury.ts";
import { type AnyTool, serveTools } from "./tools.ts";

export interface ToolOptions {
  /** Functions of your program for the model to call. They need no approval, though deny and ask rules hold. */
  tools?: AnyTool[];
}

/** Starts Mercury with the words for these options, and serves their `tools` for as long as it runs. */
export function startWithTools<Options extends ProcessOptions & SessionFlags & ToolOptions>(
  options: Options,
  wordsFor: (options: Options) => string[],
): MercuryProcess {
  const { tools, mcp = [], allowedTools = [] } = options;
  if (!tools?.length) return startMercury(wordsFor(options), options);
  if (options.lean) throw new MercuryUsageError("Cannot use tools in a lean session: leave out lean");
  return onceStarted(
    serveTools(tools).then(async (server) => {
      try {
        const served = { mcp: [...mcp, ...server.mcp], allowedTools: [...allowedTools, ...server.names] };
        const child = startMercury(wordsFor({ ...options, ...served }), options);
        return { ...child, exit: child.exit.finally(server.close) };
      } catch (error) {
        await server.close();
        throw error;
      }
    }),
  );
}

/** A process that is yet to start. What is asked of it meanwhile is done then, in order. */
function onceStarted(starting: Promise<MercuryProcess>): MercuryProcess {
  // A failure to start is reported by `exit`.
  const later = (act: (child: MercuryProcess) => void) => void starting.then(act, () => {});
  const exit = deferred<Exit>();
  starting.then((child) => child.exit).then(exit.resolve, exit.reject);
  async function* input() {
    try {
      yield* (await starting).input;
    } catch (error) {
      // Why it could not start says more than the pipe that closed.
      await exit.promise;
      throw error;
    }
  }
  return {
    input: input(),
    write: (text) => later((child) => child.write(text)),
    closeInput: () => later((child) => child.closeInput()),
    signal: (name) => later((child) => child.signal(name)),
    exit: exit.promise,
  };
}
