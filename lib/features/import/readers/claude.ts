// Claude Code's settings.json.
import { dirname, join } from "node:path";
import { parseRule } from "../../../permissions/rules/syntax.ts";
import { ourRule } from "../../../settings/claude-rules.ts";
import type { Tree } from "../../../settings/tree.ts";
import { grantFolder } from "../../../settings/trust.ts";
import { listIn, objectIn } from "../fields.ts";
import type { Finder } from "../findings.ts";

const MODES = new Map([
  ["acceptEdits", "implement"],
  ["auto", "flow"],
  ["bypassPermissions", "sovereign"],
  ["dontAsk", "dontAsk"],
]);

/** `/path` starts from the file that holds the rule, and the rule is moving to another. */
function reanchored(rule: string, { origin: { file, scope }, place }: Finder): string {
  const base = scope === "user" ? dirname(file) : dirname(dirname(file));
  if (scope === "local" && base === grantFolder(place, place.cwd)) return rule;
  const absolute = join(base, "/").replaceAll("\\", "/").replace(/^\//, "");
  return rule.replace(/^(Read|Edit|Write|NotebookEdit|Glob|Grep)\(\/(?!\/)/, (_, tool) => `${tool}(//${absolute}`);
}

function readPermissions(permissions: unknown, finder: Finder): void {
  finder.keys(permissions, {
    allow(rules) {
      for (const rule of listIn(rules)) {
        finder.attempt(`the allow rule ${JSON.stringify(rule)}`, () => {
          // An empty pattern is no rule there, and must not become the whole tool here.
          if (/\(\s*\)\s*$/.test(String(rule))) throw new Error("its pattern is empty");
          parseRule(ourRule(rule));
          finder.rule("allow", reanchored(ourRule(rule), finder));
        });
      }
    },
    deny: null,
    ask: null,
    defaultMode(mode) {
      const ours = MODES.get(String(mode));
      if (ours) finder.leave(`permissions.defaultMode: to have the like of ${mode}, set guardrails.mode to ${ours}`);
      else if (mode === "plan") finder.leave("permissions.defaultMode: begin a task with /plan");
    },
    additionalDirectories: "pass them with --add-dir",
    disableBypassPermissionsMode: "set guardrails.disableSovereignMode",
  }, "permissions.");
}

function readPlugins(plugins: unknown, marketplaces: unknown, finder: Finder): void {
  const enabled = Object.entries(objectIn(plugins)).flatMap(([id, isOn]) => isOn ? [id.split("@")] : []);
  for (const label of new Set(enabled.map(([, label = ""]) => label))) {
    const { repo, url, path } = objectIn(objectIn(objectIn(marketplaces)[label]).source);
    const known = label === "claude-plugins-official" ? `anthropics/${label}` : `<the address of ${label}>`;
    const names = enabled.filter(([, own = ""]) => own === label).map(([name]) => name);
    const remedy = `run mercury extensions add ${repo ?? url ?? path ?? known}, then mercury extensions install <name>`;
    finder.leave(`the plugin${names.length > 1 ? "s" : ""} ${names.join(", ")}: ${remedy}`);
  }
}

export function readClaude(settings: Tree, finder: Finder): void {
  finder.keys(settings, {
    permissions: (permissions) => readPermissions(permissions, finder),
    hooks(hooks) {
      if (settings.disableAllHooks) finder.leave("hooks: disableAllHooks turns them off");
      else finder.hooks(hooks, "claude");
    },
    disableAllHooks: null,
    env: (env) => finder.variables(env),
    model(id) {
      if (id !== "default") finder.model(String(id).replace(/\[\w+\]$/, "").replace("opusplan", "opus"));
    },
    effortLevel: (level) => finder.effort(level),
    enabledPlugins: (plugins) => readPlugins(plugins, settings.extraKnownMarketplaces, finder),
    extraKnownMarketplaces: null,
    apiKeyHelper: "it is a sign-in; to share it, set credentials.keyCommand",
    sandbox: "see guardrails.sandbox",
    statusLine: "set view.statusLine, whose command gets other input",
    mcpServers: "Claude Code does not read servers from here either; add each with mercury mcp import <name> <json>",
    enableAllProjectMcpServers: null,
    enabledMcpjsonServers: null,
    disabledMcpjsonServers: null,
  });
}
