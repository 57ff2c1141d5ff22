// Findings, for people.
import { counted } from "../../protocol/words.ts";
import { OTHER_AGENTS } from "../../settings/other-agents.ts";
import { shownPath } from "../../tools/paths.ts";
import type { Place } from "../../workspace/place.ts";
import type { Leftover, Offer, Origin } from "./findings.ts";

function byFile<Item extends Origin>(items: Item[], place: Place, lineOf: (item: Item) => string): string[] {
  const files = new Map(items.map(({ file, agent }) => [file, agent]));
  return [...files].flatMap(([file, agent]) => [
    `${shownPath(file, place)} (${OTHER_AGENTS[agent].label})`,
    // What a file says cannot pass for a line of its own.
    ...items.filter((item) => item.file === file).map((item) => `  ${lineOf(item).replace(/\r?\n|\r/g, " ⏎ ")}`),
  ]);
}

export const offerLines = (offers: Offer[], place: Place) =>
  byFile(offers, place, ({ kind, text }) => `${kind} ${text}`);

export const leftoverLines = (leftovers: Leftover[], place: Place) => byFile(leftovers, place, ({ text }) => text);

/** Such as `3 allow rules, 1 hook`. */
export function offerCounts(offers: Offer[]): string {
  const kinds = offers.map(({ kind }) => kind);
  return [...new Set(kinds)].map((kind) => counted(kinds.filter((each) => each === kind).length, kind)).join(", ");
}

export const agentsOf = (items: Origin[]) =>
  [...new Set(items.map(({ agent }) => OTHER_AGENTS[agent].label))].join(" and ");
