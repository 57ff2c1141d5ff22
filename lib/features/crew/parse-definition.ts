import { basename } from "node:path";
import * as v from "valibot";
import type { Definition } from "../../agent/definition.ts";
import { splitRules } from "../../permissions/rules/syntax.ts";
import { checked } from "../../protocol/issues.ts";
import { EFFORTS } from "../../protocol/modes.ts";
import { parseFrontMatter } from "../../settings/front-matter.ts";
import type { AgentName } from "../../settings/other-agents.ts";
import { readText } from "../../workspace/read-text.ts";
import { substitute, type Values } from "../extensions/substitute.ts";
import { inOurTerms } from "../import/their-definitions.ts";

const words = v.pipe(v.string(), v.trim(), v.nonEmpty("expected some text"));

// Reading `Bash(git *)` as `Bash` would give more than its author meant to.
const toolName = v.pipe(v.string(), v.regex(/^[^()]+$/, "give tool names alone; rules belong under guardrails"));
const toolNames = v.pipe(
  v.union([v.string(), v.array(v.string())], "expected a list of tool names"),
  v.transform((given) => splitRules([given].flat())),
  v.array(toolName),
);

/** Fields that only other agents read, such as `color` and `permissionMode`, are passed over. */
const DefinitionSchema = v.object({
  name: v.pipe(words, v.regex(/^[\p{L}\p{N}][\p{L}\p{N} _.-]{0,63}$/u, "give up to 64 letters, digits and . _ -")),
  description: words,
  prompt: words,
  tools: v.optional(toolNames),
  disallowedTools: v.optional(toolNames),
  readOnly: v.optional(v.boolean()),
  model: v.optional(v.pipe(words, v.transform((id) => (id === "inherit" ? undefined : id)))),
  effort: v.optional(v.picklist(EFFORTS)),
  maxTurns: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
  background: v.optional(v.boolean()),
  isolation: v.optional(v.literal("worktree")),
}, "it is missing");

/** Throws when the fields are not a definition's. */
export function definitionOf(fields: unknown, source: Definition["source"]): Definition {
  return { ...checked(DefinitionSchema, fields), source };
}

/**
 * The definition in a Markdown file: its fields in front, and its prompt as the body. Among another agent's, a file
 * without fields is a page of notes, and gives none.
 */
export async function definitionIn(
  file: string,
  { source, agent, values = {} }: { source: Definition["source"]; agent?: AgentName; values?: Values },
): Promise<Definition | undefined> {
  const { fields, body } = await parseFrontMatter(readText(file) ?? "");
  const all = { name: basename(file, ".md"), ...fields, prompt: substitute(body, values) };
  if (!agent) return definitionOf(all, source);
  const ours = Object.keys(fields).length > 0 ? inOurTerms(all, agent) : undefined;
  return ours && { ...definitionOf(ours.fields, source), notes: ours.notes };
}
