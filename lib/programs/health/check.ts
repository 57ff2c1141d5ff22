// What a health check is, and the findings that one can come to.
import { counted, firstFew } from "../../protocol/words.ts";
import type { HealthContext } from "./context.ts";

export type Status = "ok" | "warn" | "fail" | "stale" | "unknown" | "off" | "info";

/** No fix loses data. A `destructive` one ends a process or moves a file of the user's, and so needs a yes. */
export interface Fix {
  plan: string;
  class: "safe" | "destructive";
  apply(): unknown;
}

/** One thing that a session could use. It is `ready` only when it has just been seen to work. */
export interface Readiness {
  kind: "tool" | "mcp" | "lane" | "engine" | "extension" | "skill";
  label: string;
  state: "ready" | "configured" | "degraded" | "disabled" | "unavailable";
  detail: string;
}

export interface Finding {
  status: Status;
  evidence: string;
  remedy?: string;
  fix?: Fix;
  readiness?: Readiness[];
}

export interface Check {
  id: string;
  label: string;
  /** A `functional` check runs the thing, and a `configuration` one reads about it. */
  probe: "functional" | "configuration";
  /** Left out of the fast form. */
  deep?: true;
  /** One that throws is `unknown`. */
  run(context: HealthContext): Finding | Promise<Finding>;
}

const fine = (status: Status) => (evidence: string): Finding => ({ status, evidence });
const amiss = (status: Status) => (evidence: string, remedy: string, fix?: Fix): Finding => ({
  status,
  evidence,
  remedy,
  fix,
});

export const ok = fine("ok");
export const info = fine("info");
export const off = fine("off");
export const warn = amiss("warn");
export const stale = amiss("stale");
export const unknown = amiss("unknown");
/** Mercury cannot do its job, or cannot be trusted. */
export const fail = amiss("fail");

const MOST_NAMED = 8;

/** The first few of a list, as one line. */
export function named(items: readonly string[], separator = ", "): string {
  return firstFew(items, MOST_NAMED).join(separator);
}

/** The finding of a check that lists what the user has set up, where a broken item costs only itself. */
export function stocktake(noun: string, names: string[], faults: string[], remedy: string): Finding {
  if (faults.length > 0) return warn(named(faults, "\n"), remedy);
  return names.length > 0 ? ok(`${counted(names.length, noun)}: ${named(names)}`) : off("none");
}
