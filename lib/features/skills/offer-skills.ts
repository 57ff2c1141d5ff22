// Offers what was found: to the model through one tool, and to the user as slash commands.
import type { Agent, Command, Feature } from "../../agent/agent.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { textOf, type ToolCall } from "../../protocol/messages.ts";
import { SCREEN_COMMANDS } from "../../protocol/screen-commands.ts";
import { endsTurn } from "../../tools/call.ts";
import { prepareCall } from "../../tools/prepare-call.ts";
import { runCall } from "../../tools/run-call.ts";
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

/** Runs a command's shell line as the model's own call would be run: it asks for whatever that would ask for. */
async function runForCommand(call: ToolCall, agent: Agent, signal: AbortSignal) {
  const ready = await prepareCall(call, agent);
  const result = "status" in ready ? ready : await runCall(ready, agent, { signal, update() {} });
  agent.denials.note(call, result);
  signal.throwIfAborted();
  const refusal = `Did not run \`${call.input.command}\`. ${result.denied?.verdict.reason ?? textOf(result.content)}`;
  if (endsTurn(result)) throw new MercuryError(refusal, "command");
  if (result.status === "refused") agent.transcript.warn("command_refused", refusal);
  return result;
}

function commandOf(skill: Skill, agent: Agent): Command {
  return {
    name: skill.name,
    summary: [skill.hint, skill.description].filter(Boolean).join(" "),
    run: async (args, signal) => ({
      prompt: await expand(skill, args, { agent, signal, run: (call) => runForCommand(call, agent, signal) }),
    }),
  };
}

export async function offerSkills(agent: Agent, sources: SkillFolder[], hasGodot: boolean): Promise<Feature> {
  const faults: string[] = [];
  const all = await findSkills(sources, (text) => faults.push(text));
  for (const fault of faults) agent.settings.warn(`skills: ${fault}`);
  if (hasGodot && !all.some(({ name }) => name === GODOT.name)) all.push(GODOT);

  const skills = all.filter(({ kind }) => kind === "skill");
  const offered = skills.filter(({ forModel }) => forModel);
  agent.toolEnv.readable.push(...skills.flatMap(({ folder }) => folder ?? []));
  function forAgent(user: Agent): Feature {
    const tools = offered.length > 0 ? [skillTool(offered, user)] : [];
    return { tools: () => tools, forCrewmate: forAgent };
  }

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
    ...forAgent(agent),
    commands: () => [list, ...typed().map((skill) => commandOf(skill, agent))],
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
