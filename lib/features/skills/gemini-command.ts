// Gemini CLI's commands, which are TOML, in the terms of a Markdown one.
import { parse } from "smol-toml";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/messages.ts";

/** `!{…}`, whose shell may have braces of its own. */
const COMMAND = /!\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}/g;

function ourCommand(_: string, shell: string, position: number, text: string): string {
  const fitsInLine = !/[`\n]/.test(shell) && !/\S/.test(text[position - 1] ?? "");
  return fitsInLine ? `!\`${shell}\`` : `\n\`\`\`!\n${shell}\n\`\`\`\n`;
}

export function parseGeminiCommand(text: string): { fields: JsonObject; body: string } {
  let fields;
  try {
    fields = parse(text.replace(/\r\n/g, "\n"));
  } catch (error) {
    throw new MercuryError(messageOf(error).split("\n")[0]!);
  }
  const { prompt, description } = fields;
  if (typeof prompt !== "string") throw new MercuryError("it has no prompt; give it one");
  const body = prompt.replaceAll("{{args}}", "$$ARGUMENTS").replace(COMMAND, ourCommand)
    .replace(/@\{([^{}\n]+)\}/g, (_, path: string) => /\s/.test(path) ? `@"${path}"` : `@${path}`);
  return { fields: { description }, body: body.trim() };
}
