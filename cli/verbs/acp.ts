import process from "node:process";
import { UsageError } from "../../lib/protocol/errors.ts";
import { EFFORTS, MODES } from "../../lib/protocol/modes.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { print, stdout, warn, writeJson } from "../output.ts";
import { about } from "../session-flags.ts";
import { endingSignal } from "../signals.ts";

/** Shows the screen's sign-in. An editor takes exit 0 to mean that it worked. */
async function login({ place, exitWith }: Launch): Promise<void> {
  const { isatty } = await import("node:tty");
  if (!isatty(0) || !isatty(1)) {
    throw new UsageError("Cannot open the sign-in screen without a terminal; use mercury auth login");
  }
  const [{ Screen }, { Window }, { logins }, { providersOf }, { usableModel }] = await Promise.all([
    import("../screen/terminal.ts"),
    import("../screen/window.ts"),
    import("../screen/dialogs/logins.ts"),
    import("../screen/dialogs/dialog-context.ts"),
    import("../../lib/providers/choose-model.ts"),
  ]);
  const window = new Window(new Screen(place.env), place, {});
  try {
    await logins(window.context());
  } finally {
    await window.close();
  }
  for (const { text } of window.notes.take()) print(text);
  const hasModel = await usableModel(undefined, providersOf(window.context())) !== undefined;
  print(hasModel ? "Mercury has a model. Return to your editor." : "Mercury is not signed in to any provider.");
  exitWith(hasModel ? 0 : 1);
}

export default function acp(verb: Verb, launch: Launch): void {
  verb
    .option("--login", about("open the sign-in screen in this terminal, and exit"))
    .option("--model <id>", about("the model of new sessions", "as for mercury run"))
    .addOption(new Option("--effort <level>", about("their effort", "engine.effort")).choices(EFFORTS))
    .addOption(new Option("--mode <mode>", about("their permission mode", "guardrails.mode")).choices(MODES))
    .option("--trust", about("load the configuration of every folder that the editor opens", "its saved trust"))
    .option("--config <file-or-json>", about("settings for every session", "none"))
    .action(async ({ login: isLogin, ...options }) => {
      if (isLogin) return await login(launch);
      const [{ serveAcp }, { Readable }] = await Promise.all([
        import("../../lib/doors/acp/serve-acp.ts"),
        import("node:stream"),
      ]);
      const ended = endingSignal();
      const decoder = new TextDecoder();
      await serveAcp(launch.place, options, {
        input: Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>,
        output: new WritableStream({ write: (bytes) => writeJson(decoder.decode(bytes, { stream: true })) }),
        warn,
        signal: AbortSignal.any([ended, stdout.closed]),
      });
      if (ended.aborted) launch.exitWith(ended.reason);
    });
}
