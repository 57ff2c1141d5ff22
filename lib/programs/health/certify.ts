// Runs the checks side by side, and makes a certificate of what they find.
import { attempt, messageOf } from "../../protocol/errors.ts";
import { VERSION } from "../../protocol/version.ts";
import { KEY_VARIABLES } from "../../providers/families.ts";
import { maskShapes } from "../../tools/secret-shapes.ts";
import { mask, secretsIn } from "../../tools/secrets.ts";
import type { Place } from "../../workspace/place.ts";
import { type Check, type Finding, type Fix, type Readiness, type Status, unknown } from "./check.ts";
import { Blocked, type Head, HealthContext, type LiveSession, NO_HEAD } from "./context.ts";
import { nodeRuntime } from "./node-runtime.ts";
import { chooseSections, type Section } from "./sections.ts";

type Depth = "fast" | "deep";

export interface CheckRow
  extends Pick<Check, "id" | "label" | "probe">, Pick<Finding, "status" | "evidence" | "remedy">
{
  depth: Depth;
  durationMs: number;
  evidenceAt: string;
  fix?: Fix;
}

interface ReadinessRow extends Readiness {
  id: string;
  /** The id of the check that it comes from. */
  source: string;
  lastCheckedAt: string;
  latencyMs: number;
}

export interface Certificate {
  certSchema: 2;
  verdict: "certified" | "caution" | "fault";
  ranAt: string;
  version: string;
  durationMs: number;
  depth: Depth;
  head: Head;
  nodeRuntime: ReturnType<typeof nodeRuntime>;
  sections: Section<CheckRow>[];
  readiness: ReadinessRow[];
}

export interface HealthOptions {
  deep?: boolean;
  /** The id of the one check to run. */
  only?: string;
  session?: LiveSession;
}

const PATIENCE_MS: Record<Depth, number> = { fast: 10_000, deep: 60_000 };

export const rowsOf = ({ sections }: Pick<Certificate, "sections">) => sections.flatMap(({ checks }) => checks);

export const needsAttention = ({ status }: { status: Status }) => !["ok", "info", "off"].includes(status);

const since = (start: number) => Math.round(performance.now() - start);

/** It never rejects, and never outlasts its context's signal. */
async function findingOf(check: Check, context: HealthContext): Promise<Finding> {
  const again = `Run mercury health --only ${check.id} again`;
  try {
    return await Promise.race([context.timeUp, check.run(context)]) ?? unknown("it did not finish in time", again);
  } catch (error) {
    const remedy = error instanceof Blocked ? `Mend the check "${error.checkId}" first` : `${again}, once mended`;
    return unknown(messageOf(error), remedy);
  }
}

/** Evidence quotes other people's errors, which may quote anything. */
function maskerFor(context: HealthContext): (text: string) => string {
  const { env } = attempt(() => context.providers.place) ?? context.place;
  const secrets = secretsIn(env, KEY_VARIABLES);
  return (text) => maskShapes(mask(text, secrets));
}

async function runCheck(check: Check, context: HealthContext, hide: (text: string) => string) {
  const { id, label, probe } = check;
  const start = performance.now();
  const { status, evidence, remedy, fix, readiness = [] } = await findingOf(check, context);
  const [durationMs, evidenceAt] = [since(start), new Date().toISOString()];
  const depth = check.deep ? "deep" : "fast";
  const words = { evidence: hide(evidence), remedy: remedy && hide(remedy) };
  const origin = { source: id, lastCheckedAt: evidenceAt, latencyMs: durationMs };
  return {
    row: { id, label, probe, depth, durationMs, evidenceAt, status, ...words, fix } satisfies CheckRow,
    readiness: readiness.map((each) => ({
      id: `${each.kind}:${each.label}`,
      ...each,
      detail: hide(each.detail),
      ...origin,
    })),
  };
}

/** One row for each thing. A later check knows more, but what is turned off stays so however well it works. */
function merged(rows: ReadinessRow[]): ReadinessRow[] {
  const byId = new Map<string, ReadinessRow>();
  for (const row of rows) if (byId.get(row.id)?.state !== "disabled") byId.set(row.id, row);
  return [...byId.values()];
}

function verdictOf(rows: CheckRow[]): Certificate["verdict"] {
  if (rows.some(({ status }) => status === "fail")) return "fault";
  return rows.some(needsAttention) ? "caution" : "certified";
}

/** Gathers the evidence now. It rejects only with `UnknownCheck`. */
export async function certify(place: Place, options: HealthOptions): Promise<Certificate> {
  const [start, ranAt] = [performance.now(), new Date().toISOString()];
  const chosen = chooseSections(options);
  const checks = chosen.flatMap((section) => section.checks);
  const depth = options.deep || checks.some((check) => check.deep) ? "deep" : "fast";
  const context = new HealthContext(place, AbortSignal.timeout(PATIENCE_MS[depth]), options.session);
  const head = context.head().catch(() => NO_HEAD);
  const hide = maskerFor(context);
  const results = await Promise.all(checks.map((check) => runCheck(check, context, hide)));
  const rows = results.map(({ row }) => row);
  return {
    certSchema: 2,
    verdict: verdictOf(rows),
    ranAt,
    version: VERSION,
    head: await head,
    durationMs: since(start),
    depth,
    nodeRuntime: nodeRuntime(),
    sections: chosen.map((section) => ({
      ...section,
      checks: section.checks.map((check) => rows[checks.indexOf(check)]!),
    })),
    readiness: merged(results.flatMap(({ readiness }) => readiness)),
  };
}
