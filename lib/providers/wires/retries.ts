// Which faults are tried again, after how long, and what is said when they are not.
import type { ErrorClass } from "../../protocol/errors.ts";
import { plain } from "../../protocol/plain.ts";
import type { BodyOf } from "../../protocol/rows.ts";
import type { Endpoint } from "../endpoint.ts";
import { type Outage, ProviderError } from "../provider-error.ts";
import type { Cause, Fault } from "./fault.ts";

interface Policy {
  kind: ErrorClass;
  /** One that `passes` is waited out. One that is met with a `change` of the request is tried once more, at once. */
  retry?: "passes" | "change";
  outage?: Outage;
  /** Follows the provider's name in the error. */
  what: string;
  remedy?: string;
}

const LATER = "Try again later, or choose another model";
const PASSING = { retry: "passes", outage: "busy", remedy: LATER } as const;

const POLICIES: Record<Cause, Policy> = {
  busy: { ...PASSING, kind: "server", what: "is busy" },
  server: { ...PASSING, kind: "server", what: "failed" },
  rate_limit: { ...PASSING, kind: "rate_limit", what: "has reached a rate limit" },
  cut: { ...PASSING, kind: "cut", what: "broke off its reply" },
  unreachable: {
    ...PASSING,
    kind: "server",
    outage: "unreachable",
    what: "cannot be reached",
    remedy: "Check the address, the network and any proxy",
  },
  idle_timeout: {
    ...PASSING,
    kind: "idle_timeout",
    what: "fell silent",
    remedy: "Try again, or raise MERCURY_STREAM_IDLE_TIMEOUT_MS",
  },
  late: {
    ...PASSING,
    kind: "idle_timeout",
    what: "did not answer",
    remedy: "Try again, or raise MERCURY_API_TIMEOUT_MS",
  },
  certificate: { kind: "server", outage: "unreachable", what: "cannot be reached" },
  spent: { kind: "rate_limit", outage: "busy", what: "says that your allowance is used up", remedy: LATER },
  no_quota: {
    kind: "billing",
    outage: "refused",
    what: "gives your plan no quota for this model",
    remedy: "Waiting will not help: choose another model with --model, or turn on billing",
  },
  auth: { kind: "auth", retry: "change", outage: "refused", what: "refused the credential" },
  forbidden: {
    kind: "auth",
    outage: "refused",
    what: "forbade the request",
    remedy: "Check that your account, region and network may use this model, or choose another",
  },
  billing: { kind: "billing", what: "refused to bill the request", remedy: "Add credit, or choose another model" },
  model: { kind: "model", outage: "withdrawn", what: "does not serve the model", remedy: "See mercury models" },
  no_such_path: {
    kind: "model",
    outage: "withdrawn",
    what: "has nothing at this address",
    remedy: "Check the address, with any /v1 at its end, and the model's id",
  },
  context_overflow: { kind: "context_overflow", what: "found the conversation too long" },
  too_large: { kind: "context_overflow", what: "found the request too large" },
  image: { kind: "image", what: "rejected an image" },
  stale_signature: { kind: "invalid_request", retry: "change", what: "rejected the request" },
  invalid_request: { kind: "invalid_request", what: "rejected the request" },
};

const BRIEF_WAITS_MS = [500, 1000, 1000, 1500];
/** Up to this many times, a provider is believed when it says that a shorter wait than ours will do. */
const TRUSTED_WAITS = 5;
const LONGEST_MESSAGE = 600;

const backoffMs = (retries: number) => Math.min(2 ** retries, 30) * 1000;

type Retry = BodyOf<"wait"> & { delay_ms: number };

/** The retries of one call. The faults that pass share one allowance of time, counted from the first of them. */
export class Retries {
  /** Whether the last fault is one that more patience might have outlasted. */
  ranOut = false;
  #changes = new Set<Cause>();
  #brief = 0;
  #passing = 0;
  #spentMs = 0;
  #resumedAt?: number;

  constructor(private readonly patienceMs: number) {}

  /** The row that announces the next retry, if the fault has earned one. */
  next({ reason, details }: Fault): Retry | undefined {
    const { status = null, waitMs, shouldRetry, isBrief } = details;
    const row = (attempt: number, of: number, delay_ms: number): Retry => (
      { type: "wait", state: "retry", reason, attempt, of, delay_ms, http_status: status }
    );
    const { retry } = POLICIES[reason];
    // A changed request is another request, so advice against sending the same again does not bind it.
    if (retry === "change") return this.#changes.has(reason) ? undefined : (this.#changes.add(reason), row(1, 1, 0));
    if (!(shouldRetry ?? retry)) return undefined;
    if (isBrief || !retry) {
      const delay = BRIEF_WAITS_MS[this.#brief++];
      return delay && this.patienceMs > 0 ? row(this.#brief, BRIEF_WAITS_MS.length, delay) : undefined;
    }

    this.#spentMs += performance.now() - (this.#resumedAt ?? performance.now());
    const left = this.patienceMs - this.#spentMs;
    const most = this.#mostRetries();
    this.ranOut = this.#passing >= most || (waitMs ?? 0) >= left;
    if (this.ranOut) return undefined;
    const delay = this.#delay(reason, waitMs);
    this.#spentMs += delay;
    return row(++this.#passing, most, delay);
  }

  /** A wait is over, and the time that the next attempt takes counts too. */
  resume(): void {
    this.#resumedAt = performance.now();
  }

  #delay(reason: Cause, statedMs?: number): number {
    if (statedMs !== undefined && this.#passing < TRUSTED_WAITS) return statedMs;
    if (this.#passing === 0 && ["cut", "idle_timeout", "late"].includes(reason)) return 0;
    // The jitter keeps clients that failed together from coming back together.
    return Math.max(statedMs ?? 0, Math.round(backoffMs(this.#passing) * (1 + Math.random() / 4)));
  }

  #mostRetries(): number {
    let count = 0;
    for (let total = 0; total < this.patienceMs; count++) total += backoffMs(count);
    return count;
  }
}

function duration(milliseconds: number): string {
  const minutes = Math.round(milliseconds / 60_000);
  if (minutes < 120) return `${minutes} minutes`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} hours` : `${Math.round(minutes / 1440)} days`;
}

/** The error for a fault that will not be tried again. Nothing of `headers`, or of the address's query, is quoted in it. */
export async function giveUp(
  fault: Fault,
  endpoint: Endpoint,
  headers: Record<string, string>,
  ranOut: boolean,
): Promise<ProviderError> {
  const { kind, outage, what, remedy } = POLICIES[fault.reason];
  const { status, waitMs = 0 } = fault.details;
  const query = new URLSearchParams(endpoint.baseUrl.split("?")[1]);
  const secrets = [...Object.entries(headers), ...query].flatMap(([name, value]) =>
    value.match(/key|auth/i.test(name) ? /\S{7,}/g : /\S{12,}/g) ?? []
  );
  const said = plain(secrets.reduce((text, secret) => text.replaceAll(secret, "[hidden]"), fault.message))
    .replace(/\s+/g, " ").slice(0, LONGEST_MESSAGE).trim().replace(/[.?!]$/, "").toWellFormed();
  const subject = [endpoint.label, what, fault.reason === "model" && `"${endpoint.id}"`, status && `(HTTP ${status})`];
  const sentences = [
    [subject.filter(Boolean).join(" "), said].filter(Boolean).join(": "),
    waitMs >= 120_000 && `It resets in ${duration(waitMs)}`,
    fault.reason === "auth" ? await endpoint.refused(status ?? 401, said) : remedy,
  ];
  return new ProviderError(sentences.filter(Boolean).join(". "), kind, outage, status, ranOut);
}
