// Claude Code's permission rules, in our spelling.
import { attempt, messageOf } from "../protocol/errors.ts";
import { isJsonObject } from "../protocol/messages.ts";
import { commonTool, RULE_SHAPE } from "../protocol/rule-shape.ts";
import { jsoncParser } from "../runtime/jsonc-parser.ts";
import { BUILT_IN_AGENTS, ourToolNames } from "./claude-names.ts";
import { parseJsonc } from "./jsonc.ts";
import { type Tree, valueAt } from "./tree.ts";

/** A rule about one field of a call, such as `Agent(model:opus)`. */
const BY_FIELD = /^(model|isolation|subagent_type|run_in_background|timeout|dangerouslyDisableSandbox):(?!\*$)/;

function hostRule(content: string): string {
  const host = /^(?:domain: ?|https?:\/\/)?([\w*.-]+)(?::\d+|:\*)?(?:\/\**)?$/.exec(content)?.[1];
  if (!host) throw new Error("Mercury's rules name a whole host, as WebFetch(domain:example.com) does");
  return `WebFetch(domain:${host})`;
}

/** Throws, with the reason, for a rule that has no counterpart. */
export function ourRule(given: unknown): string {
  const [, theirs, written] = RULE_SHAPE.exec(String(given).replaceAll("\u00a0", " ")) ?? [];
  if (typeof given !== "string" || !theirs) throw new Error("it is not written as Tool or Tool(pattern)");
  const tool = commonTool(theirs) ?? ourToolNames(theirs)[0]!;
  const content = written?.trim() ?? "";
  if (!content || content === "*") return tool;
  if (BY_FIELD.test(content)) throw new Error("Mercury has no rules about one field of a call");
  if (tool === "WebFetch") return hostRule(content);
  if (tool === "Crewmate") return `${tool}(${BUILT_IN_AGENTS.get(content) ?? content})`;
  if (tool === "Skill") return `${tool}(${content.replace(/^\//, "").replace(/[ :]\*$/, "*")})`;
  // Claude Code escapes the parentheses of a command when it saves a rule.
  return `${tool}(${tool === "Bash" ? content.replace(/\\([()\\])/g, "$1") : content})`;
}

/** Other agents let the last of two equal keys stand, where we refuse the file. */
export function parseTheirJson(text: string, file: string): Tree {
  const plain: unknown = attempt(() => JSON.parse(text));
  return isJsonObject(plain) ? plain : parseJsonc(text, file);
}

/**
 * The deny and ask rules in one of Claude Code's settings files, as settings of ours. A fault in another program's
 * file stops no launch: each rule that can be made out still holds, and the rest is reported.
 */
export function claudeGuardrails(text: string, file: string, warn: (text: string) => void): Tree {
  let root: unknown;
  try {
    root = parseTheirJson(text, file);
  } catch (error) {
    warn(`settings: ${messageOf(error)}. Only the deny and ask rules that could be made out are in force`);
    root = attempt(() => jsoncParser().parse(text));
  }
  const rulesOf = (behavior: string) =>
    [valueAt(root, ["permissions", behavior]) ?? []].flat().flatMap((rule) => {
      try {
        return ourRule(rule);
      } catch (error) {
        warn(`settings: "${file}": the ${behavior} rule ${JSON.stringify(rule)} is not in force: ${messageOf(error)}`);
        return [];
      }
    });
  const lists = ["deny", "ask"].map((behavior) => [behavior, rulesOf(behavior)] as const);
  const guardrails = Object.fromEntries(lists.filter(([, rules]) => rules.length > 0));
  return Object.keys(guardrails).length > 0 ? { guardrails } : {};
}
