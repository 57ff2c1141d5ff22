// Codex's config.toml, hooks.json and rules for commands.
import { attempt } from "../../../protocol/errors.ts";
import type { Tree } from "../../../settings/tree.ts";
import { endpointName } from "../endpoint-name.ts";
import { listIn, objectIn, textIn } from "../fields.ts";
import type { Finder } from "../findings.ts";

const LOCAL_PROVIDERS = ["ollama", "lmstudio", "oss"];
const DECISIONS = { allow: "allow", prompt: "ask", forbidden: "deny" } as const;
/** A text in quotes, or a comment. */
const STARLARK_TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|#.*/g;

function readProviders(providers: unknown, model: string | undefined, chosen: unknown, finder: Finder): void {
  for (const [id, given] of Object.entries(objectIn(providers))) {
    const { name, base_url, env_key, wire_api = "responses", http_headers, ...rest } = objectIn(given);
    finder.attempt(`the provider ${id}`, () => {
      if (Object.keys(objectIn(rest.query_params)).length + Object.keys(objectIn(rest.env_http_headers)).length > 0) {
        throw new Error("Mercury's endpoints take no query_params or env_http_headers");
      }
      const endpoint = {
        baseUrl: base_url,
        label: name,
        dialect: wire_api === "responses" ? wire_api : undefined,
        models: id === chosen && model ? [model] : undefined,
        headers: http_headers,
      };
      const isStored = Boolean(rest.experimental_bearer_token ?? rest.requires_openai_auth ?? rest.auth);
      finder.provider(id, endpoint, { variable: textIn(env_key), isStored });
    });
  }
}

export function readCodex(file: Tree, finder: Finder): void {
  const config = { ...file, ...objectIn(objectIn(file.profiles)[String(file.profile)]) };
  const provider = textIn(config.model_provider) ?? "openai";
  const prefix = Object.hasOwn(objectIn(config.model_providers), provider)
    ? `compat/${endpointName(provider)}/`
    : LOCAL_PROVIDERS.includes(provider)
    ? "local/"
    : "";
  finder.keys(config, {
    model: (id) => finder.model(prefix + id),
    model_reasoning_effort: (level) => finder.effort(level),
    model_providers: (providers) => readProviders(providers, textIn(config.model), provider, finder),
    hooks: (hooks) => finder.hooks({ ...objectIn(hooks), state: [] }, "codex"),
    shell_environment_policy: (policy) =>
      finder.keys(policy, { set: (set) => finder.variables(set) }, "shell_environment_policy."),
    approval_policy: "choose a mode with guardrails.mode",
    sandbox_mode: "see guardrails.sandbox",
    notify: "add a hook on turn.end",
    developer_instructions: "put them in MERCURY.md",
    ...Object.fromEntries(
      ["mcp_servers", "model_provider", "profile", "projects", "notice", "description"].map((key) => [key, null]),
    ),
  });
}

/** Every command that a pattern covers. A list inside it gives the choices for one word. */
function commandsOf([first, ...rest]: unknown[]): string[] {
  if (first === undefined) return ["*"];
  return listIn(first).flatMap((word) => commandsOf(rest).map((tail) => `${word} ${tail}`));
}

/** A file of `prefix_rule(pattern = ["git", "push"], decision = "prompt")`. */
export function readCodexRules(source: string, finder: Finder): void {
  const texts: string[] = [];
  // Texts are set aside, so that nothing in one is taken for syntax.
  const code = source.replace(STARLARK_TOKEN, (token) => {
    return token.startsWith("#") ? "" : String(texts.push(token.slice(1, -1).replace(/\\(["'\\])/g, "$1")) - 1);
  });
  for (const [, name, body = ""] of code.matchAll(/(\w+)\s*\(([^)]*)\)/g)) {
    finder.attempt(`a ${name}`, () => {
      const list = /pattern\s*=\s*(\[(?:[^[\]]|\[[^\]]*\])*\])/.exec(body)?.[1]?.replace(/,\s*\]/g, "]");
      const pattern = attempt(() => JSON.parse(list!, (_, value) => typeof value === "number" ? texts[value] : value));
      const decision = texts[Number(/decision\s*=\s*(\d+)/.exec(body)?.[1])] ?? "allow";
      if (name !== "prefix_rule" || !pattern?.length || !Object.hasOwn(DECISIONS, decision)) {
        throw new Error("Mercury reads only a prefix_rule whose pattern and decision are written out");
      }
      if (pattern.flat().some((word: string) => /[\s*]/.test(word))) {
        throw new Error(`its pattern ${JSON.stringify(pattern).slice(0, 60)} has a space or a * in a word`);
      }
      for (const command of commandsOf(pattern)) {
        finder.rule(DECISIONS[decision as keyof typeof DECISIONS], `Bash(${command})`);
      }
    });
  }
}
