// Gemini CLI's settings.json.
import type { Tree } from "../../../settings/tree.ts";
import { listIn, objectIn } from "../fields.ts";
import type { Finder } from "../findings.ts";
import { GEMINI_TOOLS } from "../hooks/their-calls.ts";

/** `run_shell_command(git status)` covers every command that begins so. */
function ourRule(given: unknown): string {
  const [, name = "", prefix] = /^(\w+)(?:\((.+)\))?$/.exec(String(given)) ?? [];
  const tool = name === "ShellTool" ? "Bash" : [...GEMINI_TOOLS].find(([, names]) => names.includes(name))?.[0];
  if (!tool || (prefix && tool !== "Bash")) throw new Error("Mercury has no such tool");
  return prefix ? `${tool}(${prefix} *)` : tool;
}

export function readGemini(settings: Tree, finder: Finder): void {
  const rules = (behavior: "allow" | "deny") => (list: unknown) => {
    for (const rule of listIn(list)) finder.attempt(`the rule ${rule}`, () => finder.rule(behavior, ourRule(rule)));
  };
  finder.keys(settings, {
    model(model) {
      const name = typeof model === "string" ? model : objectIn(model).name;
      if (name && !String(name).startsWith("auto")) finder.model(name);
    },
    tools: (tools) => finder.keys(tools, { allowed: rules("allow"), exclude: rules("deny") }, "tools."),
    allowedTools: rules("allow"),
    excludeTools: rules("deny"),
    hooks: (hooks) => finder.hooks(hooks, "gemini"),
    mcpServers: null,
  });
}
