// Gemini CLI's settings.json and policies.
import { parse as parseToml } from "smol-toml";
import type { Tree } from "../../../settings/tree.ts";
import { listIn, objectIn, objectsIn } from "../fields.ts";
import type { Finder } from "../findings.ts";
import { ourGeminiTool } from "./gemini-tools.ts";

const DECISIONS = new Map<unknown, "allow" | "ask" | "deny">([
  ["allow", "allow"],
  ["ask_user", "ask"],
  ["deny", "deny"],
]);
/** The keys of a policy's rule that ours can do justice to. */
const PLAIN_KEYS = ["toolName", "commandPrefix", "decision", "priority", "name", "denyMessage", "deny_message"];

/** A prefix covers every command that begins so. */
function ourRule(name: string, prefix?: unknown): string {
  const tool = ourGeminiTool(name);
  if (!tool || (prefix && tool !== "Bash")) throw new Error("Mercury has no such tool");
  return prefix ? `${tool}(${String(prefix).trim()} *)` : tool;
}

export function readGemini(settings: Tree, finder: Finder): void {
  const rules = (behavior: "allow" | "deny") => (list: unknown) => {
    for (const rule of listIn(list)) {
      const [, name = "", prefix] = /^(\w+)(?:\((.+)\))?$/.exec(String(rule)) ?? [];
      finder.attempt(`the rule ${rule}`, () => finder.rule(behavior, ourRule(name, prefix)));
    }
  };
  const onlyThese = "write the others as deny rules under guardrails";
  finder.keys(settings, {
    model(model) {
      const name = typeof model === "string" ? model : objectIn(model).name;
      if (name && !String(name).startsWith("auto")) finder.model(name);
    },
    tools: (tools) =>
      finder.keys(tools, { allowed: rules("allow"), exclude: rules("deny"), core: onlyThese }, "tools."),
    allowedTools: rules("allow"),
    excludeTools: rules("deny"),
    coreTools: onlyThese,
    context: (context) =>
      finder.keys(context, { fileName: null, includeDirectories: "pass them with --add-dir" }, "context."),
    contextFileName: null,
    hooks: (hooks) => finder.hooks(hooks, "gemini"),
    mcp: (mcp) => finder.keys(mcp, { excluded: null, allowed: null }, "mcp."),
    mcpServers: null,
  });
}

/** A file of `[[rule]]` tables. */
export function readGeminiPolicy(source: string, finder: Finder): void {
  for (const rule of objectsIn(parseToml(source).rule)) {
    const { toolName = "run_shell_command", commandPrefix, decision } = rule;
    finder.attempt(`the ${decision} rule for ${rule.mcpName ?? toolName}`, () => {
      const behavior = DECISIONS.get(decision);
      const others = Object.keys(rule).filter((key) => !PLAIN_KEYS.includes(key));
      if (others.length > 0) {
        throw new Error(`Mercury's rules have no ${others.join(" or ")}; write it under guardrails`);
      }
      if (!behavior || !(rule.toolName || commandPrefix)) throw new Error("it needs a toolName and a decision");
      for (const name of listIn(toolName)) {
        for (const prefix of [commandPrefix].flat()) finder.rule(behavior, ourRule(String(name), prefix));
      }
    });
  }
}
