// A certificate, for people.
import { counted } from "../../protocol/words.ts";
import { type Certificate, type CheckRow, needsAttention, rowsOf } from "./certify.ts";
import type { Mending } from "./mend.ts";

const STATUS_WIDTH = "unknown".length;

function linesOf({ id, status, label, evidence, remedy, fix }: CheckRow, labelWidth: number): string[] {
  const lead = `  ${status.padEnd(STATUS_WIDTH)}  ${label.padEnd(labelWidth)}  `;
  const advice = [...remedy?.split("\n") ?? [], ...(fix ? [`mercury health --fix --only ${id}: ${fix.plan}`] : [])];
  return [...evidence.split("\n"), ...advice.map((line) => `→ ${line}`)]
    .map((line, index) => (index === 0 ? lead : " ".repeat(lead.length)) + line);
}

export function describeCertificate(certificate: Certificate): string {
  const { verdict, version, depth, durationMs, sections } = certificate;
  const rows = rowsOf(certificate);
  const labelWidth = Math.max(...rows.map(({ label }) => label.length));
  const amiss = rows.filter(needsAttention).map(({ id }) => id);
  return [
    `Mercury ${version}: ${counted(rows.length, `${depth} check`)} in ${durationMs} ms`,
    ...sections.flatMap(({ title, checks }) => ["", title, ...checks.flatMap((row) => linesOf(row, labelWidth))]),
    "",
    `Verdict: ${verdict}${amiss.length > 0 ? ` (${amiss.join(", ")})` : ""}`,
  ].join("\n");
}

export function describeMending({ fixes, skipped, after }: Mending): string {
  const lines = [
    ...fixes.map(({ id, plan, verified, error = "the check still finds a fault" }) =>
      verified ? `Fixed ${id}: ${plan}` : `Could not fix ${id}: ${error}`
    ),
    ...skipped.map(({ id, reason }) => `Skipped ${id}: ${reason}`),
  ];
  return `${describeCertificate(after)}\n\n${lines.join("\n") || "There was nothing to fix."}`;
}
