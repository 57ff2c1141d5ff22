import type { Skill } from "./find-skills.ts";

/** A word, or several in quotes. */
const WORD = /"([^"]*)"|'([^']*)'|(\S+)/g;

/** A skill's or command's text, with its arguments put in. Nothing in them is expanded in turn. */
export async function expand(skill: Skill, args: string): Promise<string> {
  const words = [...args.matchAll(WORD)].map(([, double, single, bare]) => double ?? single ?? bare);
  const body = await skill.load();
  // Skills quote shell and awk, where `$1` is their own.
  const placeholder = skill.kind === "command" ? /\$ARGUMENTS\b|\$([1-9])(?![\d]|[.,]\d)/g : /\$ARGUMENTS\b()/g;
  const text = body.replace(placeholder, (_, position) => (position ? words[Number(position) - 1] ?? "" : args));
  return [
    skill.folder && `The skill "${skill.name}". Paths in it are relative to ${skill.folder}`,
    text,
    args && body.search(placeholder) < 0 && `Arguments: ${args}`,
  ].filter(Boolean).join("\n\n");
}
