import { Buffer } from "node:buffer";
import type { MercurySession } from "../../../lib/client/session.ts";
import { MercuryError } from "../../../lib/protocol/errors.ts";
import { plain } from "../../../lib/protocol/plain.ts";
import { SCREEN_COMMANDS } from "../../../lib/protocol/screen-commands.ts";
import type { Composer } from "./composer/composer.ts";
import type { Conversation } from "./conversation.ts";
import type { ScreenCommand } from "./screen-command.ts";

/** The commands that need what only the chat holds. */
export function ownCommands(
  conversation: Conversation,
  composer: Composer,
  replay: (session: MercurySession) => Promise<void>,
): ScreenCommand[] {
  return [{
    name: "rewind",
    summary: SCREEN_COMMANDS.rewind.summary,
    async run(argument, context) {
      const prompt = await (await import("./rewind.ts")).rewind(
        argument,
        conversation.prompts,
        context,
        () => replay(context.session),
      );
      if (prompt) composer.restore(prompt.text);
    },
  }, {
    name: "tasks",
    summary: SCREEN_COMMANDS.tasks.summary,
    run: async (_, context) => await (await import("./tasks.ts")).tasks(conversation.tasks, context),
  }, {
    name: "copy",
    summary: SCREEN_COMMANDS.copy.summary,
    async run(_, { screen, place, print }) {
      const text = plain(conversation.lastAnswer ?? "");
      if (!text) throw new MercuryError("Cannot copy: there is no answer yet");
      const { copyText } = await import("./composer/outside.ts");
      if (!place.env.SSH_CONNECTION && copyText(text, place)) return print("Copied the last answer.");
      screen.tui.terminal.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
      print("Sent the last answer to the terminal's clipboard. Some terminals need that allowed in their settings.");
    },
  }];
}
