import { MercuryError } from "../../protocol/errors.ts";
import type { Check } from "./check.ts";
import { AUTH } from "./checks/auth.ts";
import { CREW, KIT } from "./checks/features.ts";
import { IDENTITY } from "./checks/identity.ts";
import { GIT, PROGRAMS } from "./checks/programs.ts";
import { RUNNING } from "./checks/running.ts";
import { INTERFACE, SETTINGS } from "./checks/settings.ts";
import { JOURNALS, MEMORY } from "./checks/stores.ts";
import { TERMINAL } from "./checks/terminal.ts";

export interface Section<Row = Check> {
  id: string;
  title: string;
  checks: Row[];
}

const SECTIONS: Section[] = [
  { id: "identity", title: "Identity", checks: IDENTITY },
  { id: "settings", title: "Settings", checks: SETTINGS },
  { id: "auth", title: "Providers", checks: AUTH },
  { id: "interface", title: "Session", checks: INTERFACE },
  { id: "runtime", title: "Runtime", checks: [...PROGRAMS, TERMINAL, ...RUNNING] },
  { id: "git", title: "Git", checks: GIT },
  { id: "durability", title: "Durability", checks: JOURNALS },
  { id: "memory", title: "Memory", checks: MEMORY },
  { id: "crew", title: "Crew", checks: CREW },
  { id: "kit", title: "Kit", checks: KIT },
];

export const CHECK_IDS = SECTIONS.flatMap(({ checks }) => checks.map(({ id }) => id));

export class UnknownCheck extends MercuryError {
  constructor(id: string) {
    super(`Cannot run the check "${id}": there is none with that id; the ids are ${CHECK_IDS.join(", ")}`);
  }
}

/** The checks that were asked for. One that is named runs even if it is deep. */
export function chooseSections({ deep, only }: { deep?: boolean; only?: string }): Section[] {
  if (only !== undefined && !CHECK_IDS.includes(only)) throw new UnknownCheck(only);
  const isWanted = (check: Check) => (only === undefined ? deep || !check.deep : check.id === only);
  return SECTIONS.map((section) => ({ ...section, checks: section.checks.filter(isWanted) }))
    .filter(({ checks }) => checks.length > 0);
}
