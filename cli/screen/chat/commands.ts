import { AT_ONCE, commandMeant } from "../../../lib/protocol/screen-commands.ts";
import { theme } from "../theme.ts";
import type { CommandContext, ScreenCommand } from "./screen-command.ts";
import type { SessionFollower } from "./session-follower.ts";

/** The slash commands that a chat runs itself, where any other goes to the session's queue. */
export class Commands {
  #asidesWaiting = 0;

  constructor(
    private readonly ofScreen: readonly ScreenCommand[],
    private readonly follower: SessionFollower,
    private readonly context: Omit<CommandContext, "session">,
  ) {}

  /** The session's and the screen's. */
  get all(): { name: string; summary: string }[] {
    const both = [...this.follower.facts?.commands ?? [], ...this.ofScreen];
    return [...new Map(both.map((command) => [command.name, command])).values()];
  }

  /** The work that a line asks for, if it is the chat's to do. */
  workFor(line: string): { run(): Promise<void>; holdsLaterLines: boolean } | undefined {
    const [, typed = "", argument = ""] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? [];
    const { facts, activity } = this.follower;
    const name = commandMeant(typed, facts?.commands ?? []);
    const command = this.ofScreen.find((each) => each.name === name);
    if (command) return { run: () => this.#run(command, argument), holdsLaterLines: true };
    const atOnce = AT_ONCE.find((each) => each === name && (activity.isRunning || name === "btw"));
    return atOnce && { run: () => this.#runAtOnce(atOnce, argument), holdsLaterLines: atOnce !== "btw" };
  }

  lines(): string[] {
    return this.#asidesWaiting > 0 ? ["", theme.muted("  Answering your side question…")] : [];
  }

  async #run(command: ScreenCommand, argument: string): Promise<void> {
    await command.run(argument, { ...this.context, session: await this.follower.connected });
    await this.follower.refresh();
  }

  async #runAtOnce(name: (typeof AT_ONCE)[number], args: string): Promise<void> {
    const session = await this.follower.connected;
    this.#asidesWaiting += Number(name === "btw");
    this.context.screen.tui.requestRender();
    const { output } = await session.request("session/command", { name, args })
      .finally(() => (this.#asidesWaiting -= Number(name === "btw")));
    this.follower.conversation.showOutput(name, args, output);
    await this.follower.refresh();
  }
}
