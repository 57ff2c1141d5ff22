import { textOf } from "../protocol/messages.ts";
import type { Agent } from "./agent.ts";

/** As a command's result, a summary and the news below put it. */
const WHERE = /The shell is (?:now )?in (.+?)\]?$/gm;

/** After a resume or a rewind the shell may not be where the model last heard, and its commands would run astray. */
export function tellShellFolder({ transcript, toolEnv: { shellFolder }, place }: Agent): void {
  const mentions = transcript.history.context.messages.flatMap((message) =>
    message.role === "assistant" ? [] : [...textOf(message.content).matchAll(WHERE)]
  );
  const heard = mentions.at(-1)?.[1] ?? place.cwd;
  if (heard !== shellFolder) transcript.tellModel(`The shell is now in ${shellFolder}`);
}
