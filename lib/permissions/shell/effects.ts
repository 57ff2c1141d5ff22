import { MAX_COMMAND_BYTES } from "../../protocol/limits.ts";
import type { Place } from "../../workspace/place.ts";
import type { Effect } from "../effects.ts";
import { Walk } from "./bash/walk.ts";
import { Findings } from "./findings.ts";
import { MAX_SUBSTITUTION_DEPTH, nestsTooDeeply } from "./nesting.ts";

/**
 * What a bash line would do if a fresh shell ran it in this place. It runs nothing and never throws: what cannot be
 * established is an `outside` hazard.
 */
export function shellEffects(command: string, place: Place): Effect[] {
  const findings = new Findings(place);
  if (command.length > MAX_COMMAND_BYTES) {
    findings.hazard("outside", "The command is too long to judge");
  } else if (nestsTooDeeply(command)) {
    const reason = `The command nests substitutions more than ${MAX_SUBSTITUTION_DEPTH} deep, which is always refused.`;
    findings.add({ kind: "forbidden", reason });
  } else {
    const walk = new Walk(findings, command);
    walk.judgeLine();
    const hasUnknowns = findings.effects.some(({ kind }) => kind === "hazard");
    if (walk.metUnset && hasUnknowns) {
      for (const wipe of wipesIfEmpty(command, place)) findings.add(wipe);
    }
  }
  return withChecker(findings.effects, place);
}

/** Hands each command this checker, which is too large for every run to load. */
export function withChecker(effects: Effect[], place: Place): Effect[] {
  const effectsOf = (line: string, cwd: string) => shellEffects(line, { ...place, cwd });
  // Not enumerable, so that an effect still compares and prints as plain data.
  const hand = (effect: Effect) => Object.defineProperty(effect, "effectsOf", { value: effectsOf });
  return effects.map((effect) => effect.kind === "command" ? hand(effect) : effect);
}

/** An unset variable counts as unknown, yet the shell reads it as nothing: `rm -rf $UNSET/` is `rm -rf /`. */
function wipesIfEmpty(command: string, place: Place): Effect[] {
  const findings = new Findings(place);
  new Walk(findings, command, "").judgeLine();
  return findings.effects.filter((effect) => effect.kind === "write" && effect.how === "delete" && effect.recursive);
}
