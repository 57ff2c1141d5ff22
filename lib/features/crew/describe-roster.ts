import { type Definition, SOURCES } from "../../agent/definition.ts";
import type { Roster } from "./roster.ts";

/** The inventory that `mercury roster` and /agents print. */
export function describeRoster({ all, active, invalid }: Roster): string {
  function lineOf(definition: Definition): string {
    const winner = active.get(definition.name) ?? definition;
    const shadow = winner === definition ? "" : `[shadowed by ${winner.source}] `;
    return [shadow + definition.name, definition.model ?? "inherit", ...definition.notes ?? []].join(" · ");
  }
  const group = (title: string, lines: string[]) => (lines.length > 0 ? [[`${title}:`, ...lines].join("\n  ")] : []);
  return [
    `${active.size} active agents`,
    ...SOURCES.flatMap((source) => group(source, all.filter((each) => each.source === source).map(lineOf))),
    ...group("invalid definitions", invalid.map(({ where, problem }) => `${where}: ${problem}`)),
  ].join("\n\n");
}
