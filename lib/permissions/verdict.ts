import type { Hazard } from "./effects.ts";

/** A permission decision with its cause. The card, the denial and `permissions check` print this same value. */
export interface Verdict {
  decision: "allow" | "ask" | "deny";
  /** Which of Flow's five asks this is, when it is one. */
  ask?: Hazard | "rule";
  /** Whether it asks because a path or a command cannot be known, so that spelling it out may need no ask. */
  unknown?: true;
  /** One sentence. */
  reason: string;
  /** What decided it. */
  by: "rule" | "mode" | "safety";
  rule?: string;
  /** The file, flag or session that the rule came from. */
  source?: string;
  /** The piece of a shell line that caused it. */
  part?: string;
  path?: string;
}
