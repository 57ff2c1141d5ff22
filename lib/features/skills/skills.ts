import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Agent, Feature } from "../../agent/agent.ts";
import { type OtherFile, projectFiles, usersFiles } from "../../settings/other-agents.ts";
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
  const isNative = settings.values.briefs?.profile === "native";
  const under = (others: OtherFile[], own: string) => [
    ...(isNative ? [] : others),
    ...(["skills", "commands"] as const).map((kind) => ({ kind, path: join(own, kind), agent: undefined }))
      .filter(({ path }) => existsSync(path)),
  ];
  const folders = [
    ...under(usersFiles(place, "skills", "commands"), place.configHome),
    ...settings.folders.flatMap((folder) =>
      under(projectFiles(folder, "skills", "commands"), join(folder, ".mercury"))
    ),
  ];
  const extensions = await contributionsOf(place, settings);
  return [
    ...extensions.flatMap((extension): SkillFolder[] => [
      ...extension.skills.map((folder) => ({ kind: "skill" as const, folder, extension })),
      ...extension.commands.map((folder) => ({ kind: "command" as const, folder, extension })),
    ]),
    ...[...new Map(folders.map((each) => [each.path, each])).values()].map(({ path, kind, agent }): SkillFolder =>
      kind === "skills"
        ? { kind: "skill", folder: path }
        : { kind: "command", folder: path, isToml: agent === "gemini" }
    ),
  ];
}
