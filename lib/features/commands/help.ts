import type { Agent, Command, CommandResult } from "../../agent/agent.ts";
import { SCREEN_COMMANDS } from "../../protocol/screen-commands.ts";

type Entry = Pick<Command, "name" | "summary">;

/** The session's commands and the screen's: as one list at a screen, and apart where the screen's cannot be used. */
export function help({ attended }: Agent, own: Entry[]): CommandResult {
  const screen = Object.entries(SCREEN_COMMANDS).map(([name, { summary }]) => ({ name, summary }))
    .filter(({ name }) => !own.some((command) => command.name === name));
  const width = Math.max(...[...own, ...screen].map(({ name }) => name.length));
  const list = (entries: Entry[]) =>
    entries.map(({ name, summary }) => `/${name.padEnd(width)}  ${summary.replace(/\s+/g, " ")}`).sort().join("\n");
  return { output: attended ? list([...own, ...screen]) : `${list(own)}\n\nOnly in the chat:\n${list(screen)}` };
}
