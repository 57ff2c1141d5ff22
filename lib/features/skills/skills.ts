import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Agent, Feature } from "../../agent/agent.ts";
import { FOREIGN_SKILLS } from "../../settings/left-out.ts";
import { contributionsOf } from "../extensions/contributions.ts";
import type { SkillFolder } from "./find-skills.ts";
import { isGodotProject } from "./godot-skill.ts";

const NONE = "No skills or commands are installed. Put a skill at .mercury/skills/<name>/SKILL.md.";

/** Skills, and slash commands written in Markdown. They are found once, because they are listed in the prompt. */
export async function skills(agent: Agent): Promise<Feature> {
  const sources = await skillFolders(agent);
  const hasGodot = isGodotProject(agent.place.cwd);
  if (sources.length > 0 || hasGodot) {
    return await (await import("./offer-skills.ts")).offerSkills(agent, sources, hasGodot);
  }
  const command = { name: "skills", summary: "list the skills and your own commands", run: () => ({ output: NONE }) };
  return { commands: () => [command] };
}

/** Lowest priority first. */
export async function skillFolders(
  { place, settings }: Pick<Agent, "place" | "settings">,
): Promise<SkillFolder[]> {
  const foreign = settings.values.briefs?.profile === "native" ? [] : FOREIGN_SKILLS;
  const under = (base: string, own: string) => [
    ...foreign.map((name) => join(base, name)),
    join(own, "skills"),
    join(own, "commands"),
  ];
  const folders = [
    ...under(place.userHome, place.configHome),
    ...settings.folders.flatMap((folder) => under(folder, join(folder, ".mercury"))),
  ];
  const extensions = await contributionsOf(place, settings);
  return [
    ...extensions.flatMap((extension): SkillFolder[] => [
      ...extension.skills.map((folder) => ({ kind: "skill" as const, folder, extension })),
      ...extension.commands.map((folder) => ({ kind: "command" as const, folder, extension })),
    ]),
    ...[...new Set(folders)].filter((folder) => existsSync(folder))
      .map((folder): SkillFolder => ({ kind: folder.endsWith("skills") ? "skill" : "command", folder })),
  ];
}
