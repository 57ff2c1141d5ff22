import type { ErrorClass } from "../protocol/errors.ts";
import type { Status } from "../protocol/rows.ts";
import type { Ending } from "./agent.ts";

/** An ending that is not a completion. */
export function ending(status: Status, kind: ErrorClass, message: string, detail?: string[]): Ending {
  return { status, error: { message, class: kind, detail } };
}

export const INTERRUPTED = ending("interrupted", "interrupt", "The turn was interrupted");

export const stoppedByHook = (reason: string): Ending => ({ status: "completed", stop: "hook", answer: reason });
