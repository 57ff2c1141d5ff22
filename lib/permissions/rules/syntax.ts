// How a rule is written: `Tool` or `Tool(content)`.
import { UsageError } from "../../protocol/errors.ts";
import { commonTool, RULE_SHAPE } from "../../protocol/rule-shape.ts";

export interface RuleValue {
  toolName: string;
  ruleContent?: string;
}

/** The two parts of `Tool(text)`; none when it has another shape. */
export function partsOf(text: string): [toolName?: string, content?: string] {
  const [, toolName, content] = RULE_SHAPE.exec(text) ?? [];
  return [toolName, content];
}

export function parseRule(text: string): RuleValue {
  const [toolName, content] = partsOf(text);
  const refuse = (remedy: string) => new UsageError(`Cannot read the permission rule "${text}": ${remedy}`);
  if (!toolName) throw refuse("write Tool or Tool(pattern), such as Bash(git push *)");
  // A deny rule that was copied from another agent in lower case would quietly match nothing.
  const meant = commonTool(toolName) ?? toolName;
  if (meant !== toolName) throw refuse(`the tool is spelled ${meant}`);
  if (content === undefined) return { toolName };
  const ruleContent = content.trim();
  if (ruleContent === "") throw refuse(`write ${toolName} alone to cover every call, or give a pattern`);
  if (toolName === "WebFetch" && !/^(\*|domain:\s*[^\s/]+)$/.test(ruleContent)) {
    throw refuse("name a host, such as WebFetch(domain:example.com)");
  }
  return { toolName, ruleContent };
}

export function formatRule({ toolName, ruleContent }: RuleValue): string {
  return ruleContent === undefined ? toolName : `${toolName}(${ruleContent})`;
}

/** The rules in a flag's values, which commas and spaces part except inside parentheses. */
export function splitRules(words: readonly string[]): string[] {
  return words.flatMap((word) => {
    const rules = [""];
    let depth = 0;
    for (const character of word) {
      if (character === "(") depth++;
      if (character === ")" && depth > 0) depth--;
      if (depth === 0 && /[\s,]/.test(character)) rules.push("");
      else rules[rules.length - 1] += character;
    }
    return rules.filter(Boolean);
  });
}
