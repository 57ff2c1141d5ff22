// `mercury` without a command word.
import { isatty } from "node:tty";
import { UsageError } from "../../lib/protocol/errors.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { showEnterScreen } from "../screen/enter-screen.ts";
import { about, launchOptionsOf, withSessionFlags } from "../session-flags.ts";
import { swallowedPrompt } from "../swallowed-prompt.ts";

function requireTerminal(words: string[]): void {
  const [word = ""] = words;
  if (!isatty(0) && words.length === 1 && /^[\w-]+$/.test(word)) {
    throw new UsageError(
      `Unknown command "${word}": see mercury --help, or send it as a prompt: mercury run -- "${word}"`,
    );
  }
  if (isatty(0) && isatty(1)) return;
  const stream = isatty(0) ? "output" : "input";
  throw new UsageError(`Cannot open the chat: standard ${stream} is not a terminal; use mercury run -- "<prompt>"`);
}

/** `mercury --mode flow run "…"` would otherwise open a chat whose prompt starts with "run". */
function refuseLateVerb([first]: string[], line: string[]): void {
  if (line.includes("--") || (first !== "run" && first !== "runner")) return;
  throw new UsageError(`Only --project goes before the command word: put the other flags after mercury ${first}`);
}

export default function defineChat(verb: Verb, { place, words: line, exitWith }: Launch): void {
  withSessionFlags(verb)
    .optionsGroup("Screen:")
    .option("--chat", about("only the home screen and the chat, without the Session Concourse"))
    .addOption(new Option("--concourse-off", about("the same, for every later boot too")).conflicts("concourseOn"))
    .option("--concourse-on", about("bring the Session Concourse back, for every later boot too"))
    .argument("[prompt...]", "the first thing to do")
    .action(async (words, { chat = false, concourseOff, concourseOn, ...flags }) => {
      refuseLateVerb(words, line);
      requireTerminal(words);
      const prompt = words.join(" ") || (swallowedPrompt(flags, place.cwd) ?? "");
      const picks = flags.resume === true;
      let options = launchOptionsOf(picks ? { ...flags, resume: undefined } : flags, place);
      if (options.resume) {
        options = await (await import("../../lib/doors/with-own-session.ts")).withOwnSession(place, options);
      }
      if (flags.multiplex) await (await import("../multiplex.ts")).multiplex(place);
      const dismiss = showEnterScreen(place.env);
      try {
        const { boot } = await import("../screen/boot.ts");
        const concourse = concourseOff ? false : concourseOn;
        exitWith(
          await boot(place, options, { prompt, picks, withoutConcourse: chat, concourse, dismiss }),
        );
      } finally {
        dismiss();
      }
    });
}
