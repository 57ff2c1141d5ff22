// A command rule answers one of Flow's asks only when its fixed words, run by themselves, would raise that ask.
import type { CommandEffect, Effect, PathEffect } from "../effects.ts";
import { isWithin, locate } from "../paths/location.ts";
import { type Territory, zoneOf } from "../paths/territory.ts";
import { fits, textWildcard } from "../wildcard.ts";
import type { Rule } from "./rule.ts";

/** A word that no program gives a meaning to. */
const FILLER = "_any_";
const STAR = /(?<!\\)\*/g;

/** What a rule's own words do in the starting folder, with each star left out and with each standing for a word. */
export function effectsOfWords({ command, folder }: Rule, { effectsOf }: CommandEffect): Effect[] {
  const words = command?.replace(/( :?|:)\*$/, "");
  if (!words || !effectsOf) return [];
  const lines = new Set(["", FILLER].map((word) => words.replace(STAR, word).replaceAll("\\*", "*")));
  return [...lines].flatMap((line) => effectsOf(line, folder));
}

/** Whether a rule for a command names something that the command does: `git push *` names a push, `git *` does not. */
export function namesAction(rule: Rule, command: CommandEffect, action: Effect, territory: Territory): boolean {
  return effectsOfWords(rule, command).some((named) => {
    if (named.kind === "hazard") return action.kind === "hazard" && action.hazard === named.hazard;
    if (named.kind === "write") {
      return action.kind === "write" && named.how !== "add" && namesPath(named, action, territory);
    }
    return named.kind === "read" && action.kind === "read" && namesPath(named, action, territory);
  });
}

function namesPath(named: PathEffect, { path, via }: PathEffect, territory: Territory): boolean {
  const at = (text: string) => locate(text, territory.platform);
  const isOutside = (text: string) => zoneOf(at(text), territory) === "outside";
  // A name in the project may have become a link since the rule was written, so it vouches for nothing outside.
  if (isOutside(path) && !isOutside(named.path)) return false;
  const pattern = textWildcard(at(named.path).join("/").replaceAll(FILLER, "*"));
  return [path, via ?? path].map(at).some((location) =>
    fits(pattern, location.join("/")) || (isOutside(named.path) && isWithin(location, at(named.path)))
  );
}
