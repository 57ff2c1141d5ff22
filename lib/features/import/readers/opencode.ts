// opencode.json.
import { parseRule } from "../../../permissions/rules/syntax.ts";
import { isJsonObject } from "../../../protocol/messages.ts";
import { FAMILIES } from "../../../providers/families.ts";
import type { Tree } from "../../../settings/tree.ts";
import { objectIn, textIn } from "../fields.ts";
import { endpointName, type Finder } from "../findings.ts";

const TOOLS = new Map([
  ["bash", "Bash"],
  ["edit", "Edit"],
  ["read", "Read"],
  ["webfetch", "WebFetch"],
  ["websearch", "WebSearch"],
  ["skill", "Skill"],
  ["task", "Crewmate"],
]);
const DIALECTS = new Map([["@ai-sdk/openai-compatible", "chat-completions"], ["@ai-sdk/openai", "responses"]]);
/** Providers whose models we know by their bare ids, and those that we name otherwise. */
const PREFIXES = new Map([
  ["anthropic", ""],
  ["openai", ""],
  ["google", ""],
  ["opencode", "zen/"],
  ["togetherai", "together/"],
]);

const isCustom = (provider: unknown) => textIn(objectIn(objectIn(provider).options).baseURL) !== undefined;

function ourModel(id: string, providers: unknown): string {
  const [provider = "", model = ""] = id.split(/\/(.*)/s);
  if (isCustom(objectIn(providers)[provider])) return `compat/${endpointName(provider)}/${model}`;
  const isBare = FAMILIES.some((family) => family.id === provider && family.ids?.test(model));
  return (PREFIXES.get(provider) ?? (isBare ? "" : `${provider}/`)) + model;
}

function readProvider(id: string, given: unknown, finder: Finder): void {
  const { npm = id === "anthropic" || id === "google" ? id : "@ai-sdk/openai-compatible", name, options, models } =
    objectIn(given);
  const { baseURL, apiKey, headers } = objectIn(options);
  if (!isCustom(given)) throw new Error("it has no address of its own; sign in with mercury auth login");
  const dialect = DIALECTS.get(String(npm));
  if (!dialect) throw new Error(`Mercury's endpoints speak OpenAI's protocols, and this one uses ${npm}`);
  const variable = /^\{env:(\w+)\}$/.exec(String(apiKey))?.[1];
  const ids = Object.keys(objectIn(models));
  const endpoint = { baseUrl: baseURL, label: name, dialect, models: ids.length > 0 ? ids : undefined, headers };
  finder.provider(id, endpoint, { variable, isStored: !variable && Boolean(apiKey) });
  for (const [model, facts] of Object.entries(objectIn(models))) {
    const { context, output } = objectIn(objectIn(facts).limit);
    const ours = `compat/${endpointName(id)}/${model}`;
    const limits = { contextWindow: context, ...output ? { maxOutputTokens: output } : {} };
    if (context) finder.offer("model limit", `${ours}: ${context} tokens`, ["models", ours], limits);
  }
}

/** There the last rule that fits decides, and here the strictest, so a rule for everything cannot have exceptions. */
function readPermission(name: string, given: unknown, finder: Finder): void {
  const tool = TOOLS.get(name);
  if (!tool) throw new Error("Mercury has no rule for it");
  const rules = Object.entries(isJsonObject(given) ? given : { "*": given });
  for (const [pattern, behavior] of rules) {
    finder.attempt(`permission.${name} "${pattern}"`, () => {
      if (behavior !== "allow" && behavior !== "ask" && behavior !== "deny") {
        throw new Error("it is not allow, ask or deny");
      }
      const hasExceptions = behavior !== "allow" && rules.some(([, other]) => other === "allow");
      if (pattern === "*" && hasExceptions) throw new Error("the mode decides what no rule names; dontAsk refuses it");
      const rule = pattern === "*" ? tool : `${tool}(${pattern})`;
      parseRule(rule);
      finder.rule(behavior, rule);
    });
  }
}

export function readOpencode(config: Tree, finder: Finder): void {
  const each = (what: string, read: typeof readProvider) => (table: unknown) => {
    if (!isJsonObject(table)) throw new Error("choose a mode with guardrails.mode");
    for (const [id, given] of Object.entries(table)) finder.attempt(what + id, () => read(id, given, finder));
  };
  finder.keys(config, {
    model: (id) => finder.model(ourModel(String(id), config.provider)),
    provider: each("the provider ", readProvider),
    permission: each("permission.", readPermission),
    mcp: null,
    instructions: "import each from AGENTS.md, as @path",
    agent: "write each as a file in .mercury/agents",
    command: "write each as a file in .mercury/commands",
    plugin: "Mercury cannot run opencode's plugins",
  });
}
