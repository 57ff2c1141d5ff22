// What other agents' files already give a session, and the parts of those files that have no effect.
import { counted } from "../../protocol/words.ts";
import { covers } from "../../settings/folders.ts";
import { type AgentName, projectFiles, usersFiles } from "../../settings/other-agents.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { loadRoster } from "../crew/roster.ts";
import { loadInstructions } from "../guides/instructions.ts";
import { findSkills } from "../skills/find-skills.ts";
import { skillFolders } from "../skills/skills.ts";
import type { Leftover } from "./findings.ts";

const MOST_NAMED = 5;

export interface InPlace {
  /** Such as `2 guides` and `31 deny rules`. */
  counts: string[];
  leftovers: Leftover[];
}

export async function readInPlace(
  place: Place,
  settings: Settings,
  { from, warn = settings.warn }: { from?: AgentName; warn?: Settings["warn"] } = {},
): Promise<InPlace> {
  const kinds = [
    "guides",
    "personalGuides",
    "rules",
    "agents",
    "skills",
    "commands",
    "settings",
    "localSettings",
  ] as const;
  const files = [
    ...usersFiles(place, ...kinds).map((file) => ({ ...file, scope: "user" as const })),
    ...settings.folders.flatMap((folder) => projectFiles(folder, ...kinds)).map((file) => ({
      ...file,
      scope: "local" as const,
    })),
  ].filter(({ agent }) => !from || agent === from || agent === "shared");
  const holderOf = (path = "") => files.find((file) => covers(file.path, path, place.platform));
  const notes = new Map<string, Leftover & { names: string[] }>();
  /** Items of one folder that have the same thing said of them share a line. */
  function note(path: string | undefined, text: string, name?: string): void {
    const holder = holderOf(path);
    if (!holder) return;
    const key = holder.path + text;
    const names = notes.get(key)?.names ?? [];
    notes.set(key, { ...holder, file: holder.path, text, names: name ? [...names, name] : names });
  }

  const { passedOver } = await loadInstructions(place, { ...settings, warn }, () => true);
  for (const { path } of passedOver) note(path, "other guides are read in its place; import it from one, as @path");
  const roster = await loadRoster(place, settings, {});
  for (const { where, problem } of roster.invalid) note(where, problem, where);
  for (const { file, name, notes = [] } of roster.all) for (const text of notes) note(file, text, name);
  const skills = await findSkills(await skillFolders({ place, settings }), (text) => warn(`skills: ${text}`));
  for (const { file, name, idleKeys = [] } of skills) {
    for (const key of idleKeys) {
      note(file, `${key} has no effect${key === "allowed-tools" ? "; the session's rules decide" : ""}`, name);
    }
  }

  const rules = settings.layers.filter(({ file }) => holderOf(file)).map(({ values }) => values.guardrails ?? {});
  const theirs = <Item extends { file?: string }>(items: Item[]) => items.filter(({ file }) => holderOf(file));
  const inUse = files.filter(({ path }) => !passedOver.some((each) => each.path === path));
  const numbers = {
    guide: inUse.filter(({ kind }) => kind === "guides" || kind === "personalGuides").length,
    "rules folder": inUse.filter(({ kind }) => kind === "rules").length,
    agent: theirs(roster.all).length,
    skill: theirs(skills).filter(({ kind }) => kind === "skill").length,
    command: theirs(skills).filter(({ kind }) => kind === "command").length,
    "deny rule": rules.flatMap(({ deny = [] }) => deny).length,
    "ask rule": rules.flatMap(({ ask = [] }) => ask).length,
  };
  const listed = (names: string[]) =>
    names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "");
  return {
    counts: Object.entries(numbers).filter(([, number]) => number > 0).map(([noun, number]) => counted(number, noun)),
    leftovers: [...notes.values()].map(({ names, ...leftover }) => ({
      ...leftover,
      text: names.length === 0 ? leftover.text : `${listed(names)}: ${leftover.text}`,
    })),
  };
}
