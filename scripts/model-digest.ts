// Writes lib/providers/catalogue/digests/ from the latest releases of two catalogues, both under the MIT licence: the
// one in @earendil-works/pi-ai, and LiteLLM's for the models and prices that the first lacks. It needs npm, pip and tar.
import { unzipSync } from "fflate";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EFFORTS } from "../lib/protocol/modes.ts";
import type { DigestName } from "../lib/providers/catalogue/digests.ts";
import type { Entry } from "../lib/providers/catalogue/entry.ts";
import type { Prices } from "../lib/providers/catalogue/rates.ts";
import type { Wire } from "../lib/providers/endpoint.ts";

/** Each provider's name in the two catalogues. `isPlan` marks a subscription, which has no price by the token. */
const SOURCES: Record<DigestName, { pi?: string; litellm?: string; isPlan?: true }> = {
  anthropic: { pi: "anthropic", litellm: "anthropic" },
  openai: { pi: "openai", litellm: "openai" },
  gemini: { pi: "google", litellm: "gemini" },
  zai: { pi: "zai", litellm: "zai" },
  moonshot: { pi: "moonshotai", litellm: "moonshot" },
  deepseek: { pi: "deepseek", litellm: "deepseek" },
  xai: { pi: "xai", litellm: "xai" },
  meta: { pi: "meta", litellm: "meta" },
  mistral: { pi: "mistral", litellm: "mistral" },
  minimax: { pi: "minimax", litellm: "minimax" },
  cohere: { litellm: "cohere_chat" },
  qwen: { pi: "qwen-token-plan", litellm: "dashscope" },
  openrouter: { pi: "openrouter" },
  huggingface: { pi: "huggingface" },
  zen: { pi: "opencode" },
  together: { pi: "together", litellm: "together_ai" },
  groq: { pi: "groq", litellm: "groq" },
  cerebras: { pi: "cerebras", litellm: "cerebras" },
  fireworks: { pi: "fireworks" },
  bedrock: { pi: "amazon-bedrock" },
  vertex: { pi: "google-vertex", litellm: "vertex_ai-anthropic_models" },
  azure: { pi: "azure" },
  "kimi-coding": { pi: "kimi-coding", isPlan: true },
};

const WIRES: Record<string, Wire> = {
  "anthropic-messages": "messages",
  "openai-responses": "responses",
  "google-generative-ai": "gemini",
  "openai-completions": "chat",
};

interface PiModel {
  id: string;
  type: string;
  api: string;
  reasoning: boolean;
  input: string[];
  contextWindow: number;
  maxTokens: number;
  cost: Prices & { tiers?: (Prices & { inputTokensAbove: number })[] };
  /** Null for a level that it refuses. The two highest levels count only when they are named. */
  thinkingLevelMap?: Record<string, string | null>;
  compat?: { supportsReasoningEffort?: boolean };
}

type LitellmModel =
  & { litellm_provider?: string; mode?: string; max_input_tokens?: number; max_output_tokens?: number }
  & Partial<Record<`supports_${string}`, boolean> & Record<`${string}_cost${string}`, number>>;

const defined = <Value extends object>(value: Value): Value => JSON.parse(JSON.stringify(value));

const pricesIn = ({ input, output, cacheRead, cacheWrite }: Prices): Prices => (
  { input, output, cacheRead: cacheRead || undefined, cacheWrite: cacheWrite || undefined }
);

function fromPi(model: PiModel, name: DigestName): Entry {
  const { id, cost, thinkingLevelMap: levels, compat } = model;
  const tiers = cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, ...pricesIn(tier) }));
  const takes = (effort: string, rank: number) => levels?.[effort] !== null && (rank < 3 || levels?.[effort]);
  // pi stops GPT at its dearer tier, and states the whole window for other hosts. GPT keeps part of that for its reply.
  const whole = name === "openai" && model.contextWindow === tiers?.[0]?.above ? 1_050_000 : model.contextWindow;
  return {
    contextWindow: /(^|[/.])gpt-[5-9]/.test(id) && whole >= 400_000 ? whole - model.maxTokens : whole,
    outputLimit: model.maxTokens,
    reasons: model.reasoning,
    efforts: compat?.supportsReasoningEffort === false ? [] : levels && EFFORTS.filter(takes),
    images: model.input.includes("image"),
    wire: name === "zen" ? WIRES[model.api] : undefined,
    rates: !SOURCES[name].isPlan && (cost.input! > 0 || /free/.test(id)) ? { ...pricesIn(cost), tiers } : undefined,
  };
}

function fromLitellm(model: LitellmModel): Entry {
  const perMillion = (cost?: number) => cost && Number((cost * 1e6).toPrecision(6));
  const pricesAt = (tier: string) =>
    pricesIn({
      input: perMillion(model[`input_cost_per_token${tier}`]),
      output: perMillion(model[`output_cost_per_token${tier}`]),
      cacheRead: perMillion(model[`cache_read_input_token_cost${tier}`]),
      cacheWrite: perMillion(model[`cache_creation_input_token_cost${tier}`]),
    });
  const [, tier, thousands] = /input_cost_per_token(_above_(\d+)k_tokens)\b/.exec(Object.keys(model).join()) ?? [];
  const tiers = tier ? [{ above: Number(thousands) * 1000, ...pricesAt(tier) }] : undefined;
  return {
    contextWindow: model.max_input_tokens,
    outputLimit: model.max_output_tokens,
    reasons: model.supports_reasoning,
    images: model.supports_vision,
    rates: model.input_cost_per_token ? { ...pricesAt(""), tiers } : undefined,
  };
}

const folder = mkdtempSync(join(tmpdir(), "mercury-digest-"));
const run = (program: string, ...words: string[]) => execFileSync(program, words, { cwd: folder, stdio: "ignore" });
const fileLike = (pattern: RegExp) => join(folder, readdirSync(folder).find((name) => pattern.test(name))!);

// A bare name would take the newest release that this Node can run, and only the data is wanted.
run("npm", "pack", "@earendil-works/pi-ai@latest");
run("tar", "xzf", fileLike(/\.tgz$/));
run("pip", "download", "--no-deps", "--only-binary=:all:", "litellm");
const wheel = unzipSync(readFileSync(fileLike(/\.whl$/)), {
  filter: ({ name }) => name === "litellm/model_prices_and_context_window_backup.json",
});
const litellm: Record<string, LitellmModel> = JSON.parse(new TextDecoder().decode(Object.values(wheel)[0]));

function piModels(provider: string): PiModel[] {
  const file = join(folder, "package/dist/providers/data", `${provider}.json`);
  const byWire: Record<string, Record<string, PiModel>> = JSON.parse(readFileSync(file, "utf8"));
  return Object.values(byWire).flatMap((models) => Object.values(models)).filter(({ type }) => type === "chat");
}

for (const name of Object.keys(SOURCES) as DigestName[]) {
  const source = SOURCES[name];
  const models = new Map<string, Entry>();
  for (const [key, model] of Object.entries(litellm)) {
    const isForChat = /^(chat|responses)$/.test(model.mode ?? "") && model.supports_function_calling;
    if (!source.litellm || model.litellm_provider !== source.litellm || !isForChat) continue;
    if (/^ft:|audio|realtime|search|@/.test(key)) continue;
    models.set(key.replace(new RegExp(`^(${source.litellm}|vertex_ai)/`), ""), fromLitellm(model));
  }
  for (const model of source.pi ? piModels(source.pi) : []) {
    models.set(model.id, { ...models.get(model.id), ...defined(fromPi(model, name)) });
  }
  const lines = [...models.keys()].sort().map((id) => `${JSON.stringify(id)}:${JSON.stringify(models.get(id))}`);
  const text = `{"madeAt":${Date.now()},"models":{\n${lines.join(",\n")}\n}}\n`;
  writeFileSync(`lib/providers/catalogue/digests/${name}.json`, text);
}
rmSync(folder, { recursive: true });
