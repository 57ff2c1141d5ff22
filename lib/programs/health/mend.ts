// Applies the fixes that a certificate's rows offer, and checks again.
import { messageOf } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { type Certificate, certify, type HealthOptions, needsAttention, rowsOf } from "./certify.ts";
import type { Fix } from "./check.ts";

export interface Mending {
  before: Pick<Certificate, "verdict" | "ranAt">;
  fixes: (Omit<Fix, "apply"> & { id: string; applied: boolean; verified: boolean; error?: string })[];
  skipped: { id: string; reason: string }[];
  after: Certificate;
}

/** `consent` is asked before each destructive fix. */
export async function mend(
  place: Place,
  options: HealthOptions,
  consent: (plan: string) => Promise<boolean>,
): Promise<Mending> {
  const before = await certify(place, options);
  const tried: Omit<Mending["fixes"][number], "verified">[] = [];
  const skipped: Mending["skipped"] = [];
  for (const { id, fix } of rowsOf(before).filter((row) => needsAttention(row) && row.status !== "unknown")) {
    if (!fix) {
      skipped.push({ id, reason: "only you can mend it" });
    } else if (fix.class === "destructive" && !await consent(fix.plan)) {
      skipped.push({ id, reason: `it needs a yes, or --yes: ${fix.plan}` });
    } else {
      tried.push({ id, plan: fix.plan, class: fix.class, ...await outcomeOf(fix) });
    }
  }

  const after = await certify(place, options);
  // A mended row may still warn of something else, which the first fault hid.
  const isMended = (id: string) => {
    const row = rowsOf(after).find((each) => each.id === id)!;
    return !row.fix && row.status !== "unknown" && row.status !== "fail";
  };
  const fixes = tried.map((fix) => ({ ...fix, verified: fix.applied && isMended(fix.id) }));
  return { before: { verdict: before.verdict, ranAt: before.ranAt }, fixes, skipped, after };
}

async function outcomeOf(fix: Fix): Promise<{ applied: boolean; error?: string }> {
  try {
    await fix.apply();
    return { applied: true };
  } catch (error) {
    return { applied: false, error: messageOf(error) };
  }
}
