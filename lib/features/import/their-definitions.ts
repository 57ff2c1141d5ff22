// The fields of other agents' definitions of a subagent, in our terms. None may end up with more tools than it had.
import { splitRules } from "../../permissions/rules/syntax.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { EFFORTS } from "../../protocol/modes.ts";
import { ourToolNames } from "../../settings/claude-names.ts";
import type { AgentName } from "../../settings/other-agents.ts";
import { listIn, textIn } from "./fields.ts";
import { ourGeminiTool } from "./readers/gemini-tools.ts";
import { ourModel } from "./readers/opencode-models.ts";
import { OPENCODE_TOOLS, opencodeRules } from "./readers/opencode-rules.ts";

interface Translation {
  fields: JsonObject;
  /** What the definition says that has no effect here. */
  notes: string[];
}

/** Keys that would allow or start something, or that Mercury has no counterpart for. */
const IDLE_KEYS = ["permissionMode", "hooks", "mcpServers", "skills", "memory"];

/** Our other tools that do the same job. Whoever takes the one away means these too. */
const KIN = new Map([
  ["Bash", ["PowerShell", "Monitor", "Service", "Terminal", "Eval", "Debug"]],
  ["Edit", ["NotebookEdit", "LspRename"]],
]);

function fromClaude(fields: JsonObject, notes: string[] = []): Translation {
  const listed = (key: string) => fields[key] === undefined ? undefined : splitRules(listIn(fields[key]).map(String));
  const [tools, disallowed] = [listed("tools"), listed("disallowedTools")];
  const hasAll = tools?.some((name) => name === "*" || /^all$/i.test(name));
  const ourNames = (names?: string[]) => names?.flatMap((name) => ourToolNames(name.replace(/\(.*/s, "")));
  const isPlanner = fields.permissionMode === "plan";
  const idle = IDLE_KEYS.filter((key) => fields[key] !== undefined && !(key === "permissionMode" && isPlanner));
  return {
    fields: {
      ...fields,
      // There too, `Bash(git *)` in this list stands for the whole tool. The session's rules judge each call.
      tools: hasAll ? undefined : ourNames(tools),
      disallowedTools: ourNames(disallowed)?.flatMap((name) => [name, ...KIN.get(name) ?? []]),
      readOnly: isPlanner || undefined,
      effort: EFFORTS.find((effort) => effort === fields.effort),
      model: textIn(fields.model)?.replace(/\[\w+\]$/, ""),
    },
    notes: [...idle.map((key) => `${key} has no effect`), ...notes],
  };
}

function fromGemini({ tools, max_turns, ...fields }: JsonObject): Translation {
  const names = tools === undefined ? undefined : listIn(tools).map((name) => ourGeminiTool(String(name)) ?? name);
  return fromClaude({ ...fields, tools: names, maxTurns: max_turns });
}

/** A definition of ours holds no rules, so a tool that is denied in part is taken away whole. */
function fromOpencode(fields: JsonObject): Translation | undefined {
  if (fields.disable === true || fields.disabled === true) return undefined;
  const rules = opencodeRules(fields);
  const toolsOf = (action: string) =>
    action === "edit" ? ["Edit", "Write"] : [OPENCODE_TOOLS.get(action) ?? `mcp__${action.replace("_", "__")}`];
  const named = rules.filter(({ action }) => action !== "*");
  const denied = named.filter(({ effect }) => effect === "deny");
  const isClosed = rules.some(({ action, effect }) => action === "*" && effect === "deny");
  const notes = new Set([
    ...denied.filter(({ action }) => named.some((rule) => rule.action === action && rule.resource !== "*"))
      .map(({ action }) => `${action} is denied in part there, and wholly here`),
    ...rules.some(({ effect }) => effect === "ask") ? ["its asks have no effect; the session's rules decide"] : [],
  ]);
  return fromClaude({
    name: fields.name,
    description: fields.description ?? fields.name,
    prompt: fields.prompt,
    model: fields.model && ourModel(fields.model),
    maxTurns: fields.steps ?? fields.maxSteps,
    tools: isClosed ? named.flatMap(({ action }) => toolsOf(action)) : undefined,
    disallowedTools: denied.flatMap(({ action }) => toolsOf(action)),
  }, [...notes]);
}

/** Nothing, for a definition that is turned off. */
export function inOurTerms(fields: JsonObject, agent: AgentName): Translation | undefined {
  return agent === "opencode" ? fromOpencode(fields) : agent === "gemini" ? fromGemini(fields) : fromClaude(fields);
}
