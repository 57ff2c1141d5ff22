import type { Env, Place } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";
import type { Family } from "../family.ts";
import { ProviderError } from "../provider-error.ts";

const TIME_LIMIT_S = 10;

/** By environment as well as by command, since one process can host sessions of several terminals. */
const cache = new WeakMap<Env, Map<string, Promise<string>>>();

/** Makes the error for a command that went wrong, from words such as "printed nothing". */
type Failure = (why: string) => Error;

export const keyCommandFailure = ({ label }: Family): Failure => (why) =>
  new ProviderError(
    `Cannot get the ${label} key: its key command ${why}; correct it in your settings`,
    "auth",
    "refused",
  );

async function run(command: string, failure: Failure, place: Place): Promise<string> {
  // In the home folder, so that a program of the same name in the project is never the one that runs.
  const options = { cwd: place.userHome, env: place.env, timeoutMs: TIME_LIMIT_S * 1000 };
  const argv = place.platform === "win32"
    ? ["powershell.exe", "-NoProfile", "-Command", command]
    : ["/bin/sh", "-c", command];
  const { code, stdout, stderr, timedOut } = await runProgram(argv, options);
  if (timedOut) throw failure(`took more than ${TIME_LIMIT_S} seconds`);
  const complaint = stderr.trim().split("\n").at(-1);
  if (code !== 0) throw failure(`exited with ${code}${complaint ? ` (${complaint})` : ""}`);
  // Password managers print notes under the secret.
  const key = stdout.trim().split("\n")[0]?.trim();
  if (!key) throw failure("printed nothing");
  return key;
}

/** The key that a command prints. It runs once, and again only after a failure or when told to `renew`. */
export function keyFrom(command: string, failure: Failure, place: Place, renew: boolean): Promise<string> {
  const keys = cache.get(place.env) ?? new Map<string, Promise<string>>();
  cache.set(place.env, keys);
  const cached = keys.get(command);
  if (cached && !renew) return cached;
  const key = run(command, failure, place);
  keys.set(command, key);
  key.catch(() => keys.delete(command));
  return key;
}
