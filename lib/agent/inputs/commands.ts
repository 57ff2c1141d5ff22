// Slash commands: one table, made of the features' rows, for every door.
import { existsSync } from "node:fs";
import { MercuryError } from "../../protocol/errors.ts";
import type { Part } from "../../protocol/messages.ts";
import { commandMeant, SCREEN_COMMANDS } from "../../protocol/screen-commands.ts";
import type { Agent, Command, CommandResult } from "../agent.ts";

interface Invocation {
  name: string;
  args: string;
}

export const commandsOf = ({ features }: Agent): Command[] => features.flatMap((feature) => feature.commands?.() ?? []);

/** The slash command that a prompt is, if it is one. A prompt that opens with a path, such as `/tmp is full`, is not. */
export function invocationIn([first]: Part[], agent: Agent): Invocation | undefined {
  const [, typed, args = ""] = (first?.type === "text" && /^\s*\/([\w:-]+)(?:\s+(.*))?$/s.exec(first.text)) || [];
  if (!typed) return undefined;
  const commands = commandsOf(agent);
  const name = commandMeant(typed, commands);
  const isKnown = Object.hasOwn(SCREEN_COMMANDS, name) || commands.some((command) => command.name === name);
  return isKnown || !existsSync(`/${name}`) ? { name, args: args.trim() } : undefined;
}

export async function runCommand(
  { name, args }: Invocation,
  agent: Agent,
  signal: AbortSignal,
): Promise<CommandResult> {
  const commands = commandsOf(agent);
  const command = commands.find((each) => each.name === name);
  if (command) return await command.run(args, signal);
  if (Object.hasOwn(SCREEN_COMMANDS, name)) {
    const verb = SCREEN_COMMANDS[name]?.verb;
    const remedy = `use it in the chat that mercury opens${verb ? `, or run mercury ${verb}` : ""}`;
    throw new MercuryError(`/${name} needs the interactive screen: ${remedy}`);
  }
  throw (await import("./unknown-command.ts")).unknownCommand(name, commands.map((each) => each.name));
}
