import { pathsOf, type Platform } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { Effect, HazardEffect, WriteEffect } from "../effects.ts";
import { quoted } from "./findings.ts";

/** What such code reads is held to the user's rules. A project's own scripts may read what the model may not. */
export const INLINE_CODE = "its code";

/**
 * Flow's asks among the effects of code that a command runs from `source`. What cannot be known there is left to the
 * sandbox, and a catastrophe only asks, since the code may never come to it.
 */
export function inferredAsks(effects: readonly Effect[], source: string, part: string, platform: Platform): Effect[] {
  const inferred = (reason: string, more?: Partial<HazardEffect>): Effect => ({
    kind: "hazard",
    hazard: "outside",
    ...more,
    reason: more?.inferred ? reason : `${reason.slice(0, -1)}, and ${quoted(part)} does that in ${source}.`,
    inferred: true,
    part,
  });
  return effects.flatMap((effect) => {
    if (effect.kind === "forbidden") return inferred(effect.reason.replace(/, which .*/, "."));
    if (effect.kind === "hazard") {
      const isKnown = effect.hazard !== "outside" || effect.inferred || effect.reason.includes("on another machine");
      return isKnown ? inferred(effect.reason, effect) : [];
    }
    if (effect.kind === "read" && source === INLINE_CODE) return { ...effect, inferred: true, part };
    if (effect.kind !== "write" || effect.how === "add") return [];
    const target = realTarget(effect, platform);
    return inferred(`${effect.how === "delete" ? "Deleting" : "Writing to"} ${target} is outside the project.`, {
      target,
    });
  });
}

/** A delete removes a link, and a write goes through it. */
function realTarget({ how, path }: WriteEffect, platform: Platform): string {
  const { basename, dirname, join } = pathsOf(platform);
  return how === "delete" ? join(realPath(dirname(path), platform), basename(path)) : realPath(path, platform);
}
