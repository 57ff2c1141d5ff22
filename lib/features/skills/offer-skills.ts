// Offers what was found: to the model through one tool, and to the user as slash commands.
import type { Agent, Command, Feature } from "../../agent/agent.ts";
import { textPart } from "../../protocol/messages.ts";
import { SCREEN_COMMANDS } from "../../protocol/screen-commands.ts";
import { expand } from "./expand.ts";
import { findSkills, type Skill, type SkillFolder } from "./find-skills.ts";
import { godotSkill } from "./godot-skill.ts";
import { skillTool } from "./skill-tool.ts";

const GODOT: Skill = {
  kind: "skill",
  name: godotSkill.name,
  description: godotSkill.description,
  forModel: true,
  forUser: true,
  load: () => Promise.resolve(godotSkill.text),
};

function commandOf(skill: Skill): Command {
  return {
    name: skill.name,
    summary: [skill.hint, skill.description].filter(Boolean).join(" "),
    run: async (args) => ({ prompt: [textPart(await expand(skill, args) || `/${skill.name}`)] }),
  };
}

export async function offerSkills(agent: Agent, sources: SkillFolder[], hasGodot: boolean): Promise<Feature> {
  const faults: string[] = [];
  const all = await findSkills(sources, (text) => faults.push(text));
  for (const fault of faults) agent.settings.warn(`skills: ${fault}`);
  if (hasGodot && !all.some(({ name }) => name === GODOT.name)) all.push(GODOT);

  const skills = all.filter(({ kind }) => kind === "skill");
  const offered = skills.filter(({ forModel }) => forModel);
  const tools = offered.length > 0 ? [skillTool(offered)] : [];
  agent.toolEnv.readable.push(...skills.flatMap(({ folder }) => folder ?? []));
  const forAgent: Feature = {
    tools: () => tools,
    forCrewmate: () => forAgent,
  };

  /** Mercury's own commands keep their names. */
  function typed(): Skill[] {
    const others = agent.features.filter((other) => other !== feature).flatMap((other) => other.commands?.() ?? []);
    const taken = new Set(["skills", ...Object.keys(SCREEN_COMMANDS), ...others.map(({ name }) => name)]);
    return all.filter(({ name, forUser }) => forUser && !taken.has(name));
  }
  const list: Command = {
    name: "skills",
    summary: "list the skills and your own commands",
    run: () => ({ output: [...linesFor(all, typed()), ...faults].join("\n") }),
  };
  const feature: Feature = {
    ...forAgent,
    commands: () => [list, ...typed().map(commandOf)],
    describe: () => ({ skills: skills.map(({ name }) => name) }),
    facts: () => ({ skills: skills.map(({ name, description }) => ({ name, description })) }),
  };
  return feature;
}

function linesFor(all: Skill[], typed: Skill[]): string[] {
  if (all.length === 0) return ["No skills or commands are installed."];
  return all.map((skill) => {
    const { name, description, file = "built in", forUser } = skill;
    const isTyped = typed.includes(skill);
    const clash = forUser && !isTyped ? ` (/${name} is one of Mercury's own commands)` : "";
    return `${isTyped ? "/" : ""}${name}: ${description}\n  ${file}${clash}`;
  });
}
