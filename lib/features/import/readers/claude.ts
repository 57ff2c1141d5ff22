// Claude Code's settings.json.
import { dirname, join } from "node:path";
import { parseRule } from "../../../permissions/rules/syntax.ts";
import { CLAUDE_MODES } from "../../../settings/claude-names.ts";
import { ourRule } from "../../../settings/claude-rules.ts";
import type { Tree } from "../../../settings/tree.ts";
import { grantFolder } from "../../../settings/trust.ts";
import { endpointName } from "../endpoint-name.ts";
import { listIn, objectIn, textIn } from "../fields.ts";
import type { Finder } from "../findings.ts";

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
      const ours = CLAUDE_MODES.get(String(mode));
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

const withoutWindow = (id: unknown) => String(id).replace(/\[\w+\]$/, "").replace("opusplan", "opus");

/**
 * Another maker's server that Claude Code is pointed at, with a key of its own, becomes a custom endpoint. Returns the
 * variables that remain, or nothing when there is no such server.
 */
function readGateway({ env, model: chosen, apiKeyHelper }: Tree, finder: Finder): Tree | undefined {
  const { ANTHROPIC_BASE_URL: baseUrl, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_API_KEY, ...rest } = objectIn(env);
  const host = URL.parse(String(baseUrl))?.hostname;
  if (!host || host === "api.anthropic.com" || !(ANTHROPIC_AUTH_TOKEN || ANTHROPIC_API_KEY || apiKeyHelper)) return;
  // `api.z.ai` is `z-ai`.
  const name = endpointName(host.replace(/^(api|www)\./, ""));
  const namesModel = ([variable]: [string, unknown]) => /^ANTHROPIC_(\w+_)?MODEL$/.test(variable);
  const word = withoutWindow(rest.ANTHROPIC_MODEL ?? chosen ?? "default").replace(/^default$/, "sonnet");
  const isAlias = /^(opus|sonnet|haiku)$/.test(word);
  const model = isAlias ? textIn(rest[`ANTHROPIC_DEFAULT_${word.toUpperCase()}_MODEL`]) : word;
  const ids = [model, ...Object.entries(rest).filter(namesModel).map(([, id]) => textIn(id))]
    .filter((id) => id && !/^(opus|sonnet|haiku)/.test(id)).map(withoutWindow);
  const models = ids.length > 0 ? [...new Set(ids)] : undefined;
  finder.attempt(`the provider ${name}`, () => {
    finder.provider(name, { baseUrl, dialect: "messages", models }, { isStored: true });
    if (model) finder.model(`compat/${name}/${withoutWindow(model)}`);
    else finder.leave(`the model ${word}: set engine.model to compat/${name}/<its id there>`);
  });
  return Object.fromEntries(Object.entries(rest).filter((entry) => !namesModel(entry)));
}

export function readClaude(settings: Tree, finder: Finder): void {
  // A project cannot define an endpoint.
  const besideGateway = finder.origin.scope === "user" ? readGateway(settings, finder) : undefined;
  finder.keys(settings, {
    permissions: (permissions) => readPermissions(permissions, finder),
    hooks(hooks) {
      if (settings.disableAllHooks) finder.leave("hooks: disableAllHooks turns them off");
      else finder.hooks(hooks, "claude");
    },
    disableAllHooks: null,
    env: (env) => finder.variables(besideGateway ?? env),
    model(id) {
      if (id !== "default" && !besideGateway) finder.model(withoutWindow(id));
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
