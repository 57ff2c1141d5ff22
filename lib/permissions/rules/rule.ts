// A rule, ready to be matched against the effects of a call.
import { type PathPattern } from "../paths/pattern.ts";
import { fits, STAR, textWildcard, type Wildcard } from "../wildcard.ts";
import { isBroadCommand } from "./broad.ts";
import { type Anchors, pathPatterns } from "./path-patterns.ts";
import { parseRule } from "./syntax.ts";

export type Behavior = "allow" | "ask" | "deny";

/** A rule as its author gave it. */
export interface RuleEntry {
  behavior: Behavior;
  text: string;
  /** The file or flag that it came from, or `session`. */
  source: string;
  /** The author's own words for it, from `guardrails.reasons`. */
  reason?: string;
}

/** What a command, host or subject is matched against. */
export interface TextPatterns {
  toolName: string;
  texts: Wildcard[];
}

/** One command of a rule that spans a pipeline or list, as `Bash(curl * | sh)` does. */
export interface Link extends TextPatterns {
  piped: boolean;
}

export interface Rule extends RuleEntry, TextPatterns {
  /** What its pattern is matched against. A bare rule covers the whole `call`. */
  covers: "call" | "command" | "read" | "write" | "domain" | "subject";
  tools: Wildcard[];
  chain?: Link[];
  /** For a command rule: its pattern as written. */
  command?: string;
  /** The starting folder. */
  folder: string;
  paths: PathPattern[];
  /** Whether it spells out a whole command, host or subject. */
  exact: boolean;
  /** Whether it allows so much that Flow sets it aside. */
  broad: boolean;
}

const COVERS = new Map<string, Rule["covers"]>([
  ["Bash", "command"],
  ["PowerShell", "command"],
  ["Monitor", "command"],
  ["Read", "read"],
  ["Grep", "read"],
  ["Glob", "read"],
  ["Edit", "write"],
  ["Write", "write"],
  ["NotebookEdit", "write"],
  ["WebFetch", "domain"],
]);

const ALIASES = new Map([["LSP", "Lsp*"], ["Bash", "Monitor"]]);

/** Throws a UsageError for a rule that cannot be read. */
export function compileRule(entry: RuleEntry, anchors: Anchors): Rule {
  const { toolName, ruleContent = "*" } = parseRule(entry.text);
  const kind = COVERS.get(toolName) ?? "subject";
  const base = {
    ...entry,
    toolName,
    tools: toolNames(toolName).map(textWildcard),
    texts: [],
    paths: [],
    folder: anchors.working[0]!,
  };
  if ((kind === "read" || kind === "write") && entry.text.includes("(")) {
    const paths = pathPatterns(ruleContent, anchors);
    const broad = /^(\/\/|~\/)[*/]*$/.test(ruleContent);
    return { ...base, covers: kind, paths, exact: false, broad };
  }
  if (/^:?\*+$/.test(ruleContent)) return { ...base, covers: "call", exact: false, broad: true };
  const content = toolName === "PowerShell" ? ruleContent.toLowerCase() : ruleContent;
  const texts = textPatterns(kind, content);
  const exact = !texts.some((text) => text.includes(STAR));
  if (kind !== "command") return { ...base, covers: kind, texts, exact, broad: false };
  const chain = chainOf(toolName, content);
  return { ...base, covers: kind, texts, exact, broad: isBroadCommand(ruleContent), chain, command: ruleContent };
}

/** A command, in which quoted text holds no operator, with the operator before it. */
const LINK = /(\|\||&&|[|;])?((?:"[^"]*"|'[^']*'|\\.|(?!&&)[^|;])+)/gs;

function chainOf(toolName: string, content: string): Link[] | undefined {
  const links = [...content.matchAll(LINK)].map(([, operator, command = ""]) => ({
    toolName,
    texts: textPatterns("command", command.trim()),
    piped: operator === "|",
  }));
  return links.length > 1 ? links : undefined;
}

function toolNames(name: string): string[] {
  const isServer = name.startsWith("mcp__") && name.split("__").length === 2;
  const alias = isServer ? `${name}__*` : ALIASES.get(name);
  return alias ? [name, alias] : [name];
}

function textPatterns(kind: Rule["covers"], content: string): Wildcard[] {
  if (kind === "domain") return [textWildcard(content.replace(/^domain:\s*|\.$/g, "").toLowerCase())];
  if (kind !== "command") return [textWildcard(content)];
  const wildcard = textWildcard(content.replace(/ ?:\*$/, " *"));
  const hasSoleTrailingStar = wildcard.indexOf(STAR) === wildcard.length - 1 && wildcard.at(-2) === " ";
  // `npm run test:*` also reads as a plain wildcard, which covers `npm run test:unit`.
  return hasSoleTrailingStar ? [wildcard, wildcard.slice(0, -2), textWildcard(content)] : [wildcard];
}

export const namesTool = (rule: Rule, tool: string): boolean => rule.tools.some((name) => fits(name, tool));

export const matchesText = (rule: TextPatterns, text: string): boolean =>
  rule.texts.some((pattern) => fits(pattern, rule.toolName === "PowerShell" ? text.toLowerCase() : text));
