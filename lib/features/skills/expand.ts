// From a skill's or command's text to what the model reads: with its arguments, its commands' output and its files.
import { join } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { type Part, textOf, textPart, type ToolCall } from "../../protocol/messages.ts";
import type { ToolResult } from "../../tools/tool.ts";
import { isFile } from "../../workspace/path-kind.ts";
import { projectRoot } from "../../workspace/project.ts";
import { shellQuote } from "../../workspace/shell-quote.ts";
import type { Skill } from "./find-skills.ts";

/** A word, or several in quotes. */
const WORD = /"([^"]*)"|'([^']*)'|(\S+)/g;
const PLACEHOLDER = /\$ARGUMENTS\[\d+\]|\$ARGUMENTS\b|\$\d(?!\d|[.,]\d)|\$\{CLAUDE_[A-Z_]+\}/g;
/** A block that opens with three backticks and `!`, or `!` and a command in backticks at the start of a word. */
const COMMAND = /^```![ \t]*\n([^]*?)\n```[ \t]*$|(?<!\S)!`([^`\n]+)`/gm;
const QUOTING = /\\.|["']/gs;

export interface Expanding {
  agent: Agent;
  signal: AbortSignal;
  /** Runs a call under the session's rules. */
  run(call: ToolCall): Promise<ToolResult>;
}

/** What a placeholder stands for, as a text and as words. Nothing, when it is none of ours. */
type Lookup = (placeholder: string) => { text: string; words: string[] } | undefined;

function lookupFor(skill: Skill, body: string, args: string, { place, transcript }: Agent): Lookup {
  const words = [...args.matchAll(WORD)].map(([, double, single, bare = ""]) => double ?? single ?? bare);
  const known = new Map([
    ["${CLAUDE_SKILL_DIR}", skill.folder],
    ["${CLAUDE_SESSION_ID}", transcript.sessionId],
    ["${CLAUDE_PROJECT_DIR}", projectRoot(place)],
  ]);
  // Claude Code once counted from $1, and now counts from $0.
  const first = body.match(PLACEHOLDER)?.includes("$0") ? 0 : 1;
  const one = (text?: string) => ({ text: text ?? "", words: text === undefined ? [] : [text] });
  return (placeholder) => {
    if (placeholder === "$ARGUMENTS") return { text: args, words };
    if (placeholder.startsWith("${")) return known.get(placeholder) ? one(known.get(placeholder)) : undefined;
    const position = Number(placeholder.replace(/\D/g, ""));
    if (placeholder.endsWith("]")) return one(words[position]);
    // Skills quote shell and awk, where `$1` is their own.
    return skill.kind === "command" ? one(words[position - first]) : undefined;
  };
}

/** The quote that is open at the end of a piece of shell. */
function openQuote(shell: string): string {
  let open = "";
  for (const [mark] of shell.matchAll(QUOTING)) {
    const quote = open === "'" ? mark.at(-1) : mark;
    if (quote === open) open = "";
    else if (!open && mark.length === 1) open = mark;
  }
  return open;
}

/** An argument that a shell could take for code reaches the command in a variable, wherever it stands. */
function filledCommand(command: string, lookup: Lookup): string {
  const assignments: string[] = [];
  const variableFor = (text: string) =>
    `\${argument${assignments.push(`argument${assignments.length + 1}=${shellQuote(text)}; `)}}`;
  const isPlain = (text: string) => /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(text);
  const filled = command.replace(PLACEHOLDER, (placeholder, position: number) => {
    const value = lookup(placeholder);
    const quote = openQuote(command.slice(0, position));
    if (!value || (quote === "'" && /^\$\d/.test(placeholder))) return placeholder;
    if (!quote) return value.words.map((word) => isPlain(word) ? word : `"${variableFor(word)}"`).join(" ");
    if (value.text.split(" ").filter(Boolean).every(isPlain)) return value.text;
    return quote === "'" ? `'"${variableFor(value.text)}"'` : variableFor(value.text);
  });
  return assignments.join("") + filled;
}

/** The files that a text names as `@path`. A skill's are looked for in its own folder first. */
async function filesNamedIn(text: string, { folder }: Skill, { agent, signal }: Expanding): Promise<Part[]> {
  if (!text.includes("@")) return [];
  const anchored = text.replace(/(?<!\S)@([\w./-]*\w)/g, (mention, name: string) => {
    return folder && isFile(join(folder, name)) ? `@"${join(folder, name)}"` : mention;
  });
  const { mentionedFiles } = await import("../../agent/inputs/mentions.ts");
  return (await mentionedFiles([textPart(anchored)], agent, signal)).parts;
}

/** Neither an argument nor a command's output is expanded in turn. */
export async function expand(skill: Skill, args: string, expanding: Expanding): Promise<Part[]> {
  const body = await skill.load();
  const lookup = lookupFor(skill, body, args, expanding.agent);
  const filled = (text: string) => text.replace(PLACEHOLDER, (placeholder) => lookup(placeholder)?.text ?? placeholder);
  let text = "";
  let end = 0;
  for (const { 0: whole, 1: block, 2: line = "", index } of body.matchAll(COMMAND)) {
    const input = { command: filledCommand(block ?? line, lookup) };
    const { content } = await expanding.run({ type: "tool_call", id: crypto.randomUUID(), name: "Bash", input });
    text += filled(body.slice(end, index)) + textOf(content).trimEnd();
    end = index + whole.length;
  }
  text += filled(body.slice(end));

  const takesArguments = body.match(PLACEHOLDER)?.some((each) => !each.startsWith("${") && lookup(each));
  const instructions = [
    skill.folder && `The skill "${skill.name}". Paths in it are relative to ${skill.folder}`,
    text,
    args && !takesArguments && `Arguments: ${args}`,
  ].filter(Boolean).join("\n\n");
  const files = await filesNamedIn(filled(body.replace(COMMAND, "")), skill, expanding);
  return [...files, textPart(instructions || `/${skill.name}`)];
}
