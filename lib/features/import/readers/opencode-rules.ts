// opencode's permissions. There the last rule that fits decides, and here the strictest.
import { fits, textWildcard } from "../../../permissions/wildcard.ts";
import { isJsonObject, type JsonObject } from "../../../protocol/messages.ts";
import { objectIn, objectsIn } from "../fields.ts";

export interface OpencodeRule {
  action: string;
  resource: string;
  effect: unknown;
}

export const OPENCODE_TOOLS = new Map([
  ["shell", "Bash"],
  ["edit", "Edit"],
  ["read", "Read"],
  ["glob", "Glob"],
  ["grep", "Grep"],
  ["webfetch", "WebFetch"],
  ["websearch", "WebSearch"],
  ["skill", "Skill"],
  ["subagent", "Crewmate"],
]);

/** opencode 1's names for actions. */
const RENAMED = new Map([["bash", "shell"], ["task", "subagent"], ["write", "edit"], ["patch", "edit"]]);

const spans = (pattern: string, other: string) => fits(textWildcard(pattern), other) || pattern === `${other} *`;

/** Whether one rule fits all that another does. */
export const covers = (wide: OpencodeRule, narrow: OpencodeRule) =>
  spans(wide.action, narrow.action) && spans(wide.resource, narrow.resource);

/** The rules of a configuration or an agent, in either version's spelling, less those that a later one overrides. */
export function opencodeRules({ tools, permission = {}, permissions }: JsonObject): OpencodeRule[] {
  const entriesOf = (table: unknown) => Object.entries(isJsonObject(table) ? table : { "*": table });
  const switches = Object.entries(objectIn(tools))
    .map(([action, isOn]) => ({ action, resource: "*", effect: isOn ? "on" : "deny" }));
  const tables = entriesOf(permission)
    .flatMap(([action, table]) => entriesOf(table).map(([resource, effect]) => ({ action, resource, effect })));
  const listed = objectsIn(permissions)
    .map(({ action, resource = "*", effect }) => ({ action: String(action), resource: String(resource), effect }));
  // To opencode 1 these are no permissions, so they must not undo a rule against edits.
  const isVoid = ({ action, effect }: OpencodeRule) => effect === "allow" && (action === "write" || action === "patch");
  const rules = [...switches, ...tables, ...listed].filter((rule) => !isVoid(rule))
    .map((rule) => ({ ...rule, action: RENAMED.get(rule.action) ?? rule.action }));
  // `write: false` beside `edit: true` still forbids, so to turn a tool on overrides nothing.
  const overrides = (later: OpencodeRule, rule: OpencodeRule) => later.effect !== "on" && covers(later, rule);
  return rules.filter((rule, index) => !rules.slice(index + 1).some((later) => overrides(later, rule)));
}
