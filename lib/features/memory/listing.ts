import { indented } from "../../protocol/markup.ts";
import type { Fact } from "./library.ts";
import type { Match } from "./search.ts";

/** A fact as the model and /memory show it. */
export const lineOf = ({ id, topic = "pinned rule", date, text }: Match): string =>
  `- [${[id, topic, date].filter(Boolean).join(", ")}] ${indented(text)}`;

export const listOf = (facts: Match[]): string => facts.map(lineOf).join("\n");

/** Each topic with its number of facts, the largest first. */
export function topicsOf(facts: Fact[]): string[] {
  const counts = new Map<string, number>();
  for (const { topic } of facts) if (topic !== undefined) counts.set(topic, (counts.get(topic) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a).map(([topic, count]) => `${topic} (${count})`);
}
