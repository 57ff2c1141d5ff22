import { type ErrorClass, MercuryError } from "../protocol/errors.ts";

/** Why another model might do better: the faults that move a turn to its next backup. */
export type Outage = "busy" | "unreachable" | "refused" | "withdrawn";

/** A model call that failed for good, after any retries. */
export class ProviderError extends MercuryError {
  /** `mayPass` marks an outage that outlasted the call's patience, and might not outlast more. */
  constructor(
    message: string,
    kind: ErrorClass,
    readonly outage?: Outage,
    readonly status?: number,
    readonly mayPass = false,
  ) {
    super(message, kind);
  }
}
