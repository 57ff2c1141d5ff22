// opencode.json.
import { parseRule } from "../../../permissions/rules/syntax.ts";
import { counted } from "../../../protocol/words.ts";
import type { Tree } from "../../../settings/tree.ts";
import { isRemote } from "../../guides/named-guides.ts";
import { endpointName } from "../endpoint-name.ts";
import { listIn, objectIn } from "../fields.ts";
import type { Finder } from "../findings.ts";
import { ourModel, providerIn } from "./opencode-models.ts";
import { covers, OPENCODE_TOOLS, type OpencodeRule, opencodeRules } from "./opencode-rules.ts";

/** From the loosest. */
const EFFECTS = ["allow", "ask", "deny"] as const;
const strictness = ({ effect }: OpencodeRule) => EFFECTS.findIndex((each) => each === effect);

function readProvider(id: string, given: unknown, finder: Finder): void {
  const { program, endpoint, key, models } = providerIn(id, given);
  if (!endpoint.baseUrl) throw new Error("it has no address of its own; sign in with mercury auth login");
  if (!endpoint.dialect) throw new Error(`Mercury does not know the protocol of ${program}; see compatProvider`);
  const ids = [...new Set(models.map(({ id }) => id))];
  finder.provider(id, { ...endpoint, models: ids.length > 0 ? ids : undefined }, key);
  for (const { id: model, limit: { context, output } } of models) {
    const ours = `compat/${endpointName(id)}/${model}`;
    const limits = { contextWindow: context, ...output ? { maxOutputTokens: output } : {} };
    if (context) finder.offer("model limit", `${ours}: ${context} tokens`, ["models", ours], limits);
  }
}

/** There a `*` crosses folders, and `/` is the root of the disk. */
function ourPath(pattern: string): string {
  const path = pattern.replace(/^\$HOME\b/, "~").replace(/^\//, "//");
  return path.replace(/^\*\//, "**/").replace(/\/\*(?=\/|$)/g, "/**").replace(/(?<!\*\*)\/\*(?!\*)/g, "/**/*");
}

function ourRule({ action, resource, effect }: OpencodeRule): string {
  const tool = OPENCODE_TOOLS.get(action)!;
  const searches = tool === "Glob" || tool === "Grep";
  if (searches && resource !== "*") throw new Error("Mercury's rules name the paths of a search, not its words");
  if (tool !== "Read" && tool !== "Edit" && !searches) return resource === "*" ? tool : `${tool}(${resource})`;
  // What lies outside the project has a permission of its own there.
  if (resource === "*") return effect === "allow" ? `${tool}(./**)` : tool;
  return `${tool}(${ourPath(resource)})`;
}

/** The rule for tools of an MCP server, which are named `<server>_<tool>` there. */
function serverRule(action: string, servers: string[]): string | undefined {
  const server = servers.find((name) => action.startsWith(`${name}_`) || action === `${name}*`);
  const tool = server && action.slice(server.length).replace(/^_/, "");
  return server && (tool === "*" ? `mcp__${server}` : `mcp__${server}__${tool}`);
}

function readRules(config: Tree, finder: Finder): void {
  const rules = opencodeRules(config).filter(({ effect }) => effect !== "on");
  const servers = Object.keys(objectIn(objectIn(config.mcp).servers ?? config.mcp));
  const isLooser = (one: OpencodeRule, other: OpencodeRule) => strictness(one) < strictness(other);
  const excepts = (narrow: OpencodeRule, wide: OpencodeRule) => covers(wide, narrow) && isLooser(narrow, wide);
  // Our rule for a whole tool could have no exceptions, and without it they are what their author meant.
  const isDefault = (rule: OpencodeRule) =>
    rule.action === "*" || (rule.resource === "*" && rules.some((other) => excepts(other, rule)));

  for (const rule of rules) {
    const { action, resource } = rule;
    finder.attempt(`the rule ${rule.effect} ${action}${resource === "*" ? "" : ` "${resource}"`}`, () => {
      const effect = EFFECTS[strictness(rule)];
      if (!effect) throw new Error("it is not allow, ask or deny");
      if (isDefault(rule)) throw new Error("guardrails.mode decides what no rule names; dontAsk refuses it");
      const stricter = rules.find((other) => excepts(rule, other) && !isDefault(other));
      if (stricter) throw new Error(`the stricter rule for "${stricter.resource}" wins here; narrow that one`);
      const ours = OPENCODE_TOOLS.has(action) ? ourRule(rule) : serverRule(action, servers);
      if (!ours) throw new Error("Mercury has no rule for it");
      parseRule(ours);
      finder.rule(effect, ours);
    });
  }
}

export function readOpencode(config: Tree, finder: Finder): void {
  const providers = { ...objectIn(config.provider), ...objectIn(config.providers) };
  // opencode 2 puts these in the plural.
  const reasons = Object.entries({
    provider: null,
    permission: null,
    agent: "write each as a file in .mercury/agents",
    command: "write each as a file in .mercury/commands",
    plugin: "Mercury cannot run opencode's plugins",
  }).flatMap(([key, reason]) => [[key, reason], [`${key}s`, reason]]);
  finder.keys(config, {
    ...Object.fromEntries(reasons),
    model: (id) => finder.model(ourModel(id, providers)),
    tools: null,
    mcp: null,
    instructions(names) {
      const remote = listIn(names).map(String).filter(isRemote).length;
      if (remote > 0) {
        finder.leave(`instructions: ${counted(remote, "remote guide")}; save each as a file, and name that`);
      }
    },
    policies: "write them as deny rules under guardrails, and in engine.disabledProviders",
    disabled_providers: "set engine.disabledProviders",
    enabled_providers: "name the others in engine.disabledProviders",
  });
  for (const [id, given] of Object.entries(providers)) {
    finder.attempt(`the provider ${id}`, () => readProvider(id, given, finder));
  }
  readRules(config, finder);
}
