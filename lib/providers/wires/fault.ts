// What went wrong in one attempt at a call.
import type { ErrorClass } from "../../protocol/errors.ts";

/**
 * `late` is a reply that did not begin in time, `stale_signature` is signed reasoning that no longer verifies, and
 * `too_large` is a request of too many bytes. An allowance that is `spent` comes back much later, and `no_quota` never.
 */
export type Cause =
  | "busy"
  | "unreachable"
  | "certificate"
  | "no_such_path"
  | "late"
  | "stale_signature"
  | "too_large"
  | "forbidden"
  | "spent"
  | "no_quota"
  | Extract<
    ErrorClass,
    | "auth"
    | "billing"
    | "rate_limit"
    | "context_overflow"
    | "image"
    | "cut"
    | "idle_timeout"
    | "server"
    | "invalid_request"
    | "model"
  >;

interface Details {
  status?: number;
  /** How long the provider asked us to wait. */
  waitMs?: number;
  /** The provider's own word on whether to try again. */
  shouldRetry?: boolean;
  /** It does not look like an outage, so it earns a few quick retries only. */
  isBrief?: boolean;
}

export class Fault extends Error {
  constructor(readonly reason: Cause, message: string, readonly details: Details = {}) {
    super(message);
  }
}

/** A reply that ended for a reason that is not known to be a normal one. It may be half an answer. */
export const oddStop = (reason: string, said?: string): Fault =>
  new Fault("server", `the reply ended with "${reason}"${said ? `: ${said}` : ""}`, { isBrief: true });

/** An error event in a stream that began well. Its message is the event's JSON, which `faultOf` reads. */
export class ErrorInStream extends Error {}
