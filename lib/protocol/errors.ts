/** Why a turn did not complete: the `class` of an outcome's error. */
export const ERROR_CLASSES = [
  "model",
  "auth",
  "billing",
  "rate_limit",
  "invalid_request",
  "server",
  "output_limit",
  "context_overflow",
  "context_limit",
  "image",
  "refill_breaker",
  "idle_timeout",
  "cut",
  "internal",
  "option",
  "command",
  "hook",
  "load",
  "interrupt",
  "turn_limit",
  "budget_limit",
  "time_limit",
  "schema_unmet",
  "loop_stopped",
  "blocked",
] as const;
export type ErrorClass = (typeof ERROR_CLASSES)[number];

/** A failure that we expected: its message names the action, the cause and the remedy, and is shown as it is. */
export class MercuryError extends Error {
  constructor(message: string, readonly kind: ErrorClass = "command", options?: ErrorOptions) {
    super(message, options);
  }
}

/** A wrong flag, argument or setting. The command line exits 2 on it. */
export class UsageError extends MercuryError {
  constructor(message: string, options?: ErrorOptions) {
    super(message, "option", options);
  }
}

/** The words of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for a failed call, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** What some work gives, or undefined if it throws. For a failure that only means "not there", and needs no words. */
export function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Whether some work ran without throwing. */
export const didSucceed = (work: () => void): boolean => attempt(() => (work(), true)) ?? false;

/** Words for a file or folder of ours that is another user's. Any other error is returned as it is. */
export function explainDenial(path: string, cause: unknown, action = "read"): unknown {
  if (codeOf(cause) !== "EACCES" && codeOf(cause) !== "EPERM") return cause;
  const remedy = "if Mercury made it under sudo, take it back with chown";
  return new MercuryError(`Cannot ${action} "${path}": permission denied; ${remedy}`, "load", { cause });
}

/** What to print for an error that ends the work. One that nobody expected comes with its stack, unless it is a denial. */
export function complaintOf(thrown: unknown): string {
  const error = thrown instanceof Error && "path" in thrown
    ? explainDenial(String(thrown.path), thrown, "use")
    : thrown;
  return error instanceof MercuryError ? error.message : String(error instanceof Error ? error.stack : error);
}
