// Every provider that Mercury knows by name. Adding one is adding a row. `traits` are guesses from an id alone, for the
// models that the catalogue lacks.
import type { Quirks } from "./endpoint.ts";
import type { Family } from "./family.ts";
import {
  claudeTraits,
  geminiTraits,
  gptTraits,
  hostedTraits,
  nativeTraits,
  routedTraits,
  THREE_EFFORTS,
  traitsByPattern,
} from "./model-traits.ts";
import { ROUTES } from "./routes.ts";

const ANY = /./;
const ZAI = { general: "https://api.z.ai/api/paas/v4", coding: "https://api.z.ai/api/coding/paas/v4" };
const QWEN_HOSTS = [
  "dashscope-intl.aliyuncs.com",
  "dashscope.aliyuncs.com",
  "cn-hongkong.dashscope.aliyuncs.com",
  "maas.qwencloudapi.com",
];
const qwenAt = (host: string) => `https://${host}/compatible-mode/v1`;
const nestedEffort: Quirks["effort"] = (effort) => (effort ? { reasoning: { effort } } : {});
const cacheKey: Family["caching"] = (sessionId) => ({ prompt_cache_key: sessionId });

/** For a host of many makers' models: the lines that are best at coding, of which the first that it serves is taken. */
const FOR_CODING = [
  /claude-opus-[\d.-]+$/,
  /gpt-[\d.]+-sol$/,
  /kimi-k[\d.p]+(-pro)?$/i,
  /glm-[\d.p]+$/i,
  /deepseek-v[\d.p]+-pro$/i,
  /minimax-m[\d.p]+$/i,
  /gpt-oss-120b$/,
];

const ROWS: Family[] = [
  {
    id: "anthropic",
    label: "Anthropic",
    aliases: ["claude"],
    keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "MERCURY_OAUTH_TOKEN"],
    baseUrl: "https://api.anthropic.com",
    baseVariable: "ANTHROPIC_BASE_URL",
    wire: "messages",
    ids: /^claude-/,
    lines: [
      { word: "opus", picks: [/^claude-opus-/] },
      { word: "sonnet", picks: [/^claude-sonnet-/] },
      { word: "haiku", picks: [/^claude-haiku-/] },
      { word: "fable", picks: [/^claude-fable-/] },
      { word: "mythos", picks: [/^claude-mythos-\d/, /^claude-mythos-/] },
      { word: "best", picks: [/^claude-fable-\d/, /^claude-opus-/] },
    ],
    traits: claudeTraits,
    catalogue: "anthropic",
  },
  {
    id: "openai",
    label: "OpenAI",
    keyVariables: ["OPENAI_API_KEY"],
    baseUrl: "https://api.openai.com/v1",
    wire: "responses",
    ids: /^gpt-/,
    lines: [{ word: "gpt", picks: [/^gpt-[\d.]+(-sol)?$/] }],
    traits: gptTraits,
    catalogue: "openai",
  },
  {
    id: "gemini",
    label: "Gemini",
    keyVariables: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    wire: "gemini",
    ids: /^gemini-/,
    // Flash is the line that a key on the free tier can call.
    lines: [{ word: "gemini", picks: [/^gemini-[\d.]+-flash$/, /^gemini-\d(?!.*lite)/] }],
    traits: geminiTraits,
    catalogue: "gemini",
  },
  {
    id: "zai",
    label: "Z.AI",
    aliases: ["glm"],
    keyVariables: ["ZAI_API_KEY"],
    baseUrl: ZAI.general,
    regions: ZAI,
    addressesFor: (_key, { ZAI_KEY_PLAN: plan }) =>
      plan === "coding" || plan === "general" ? [ZAI[plan]] : [ZAI.general, ZAI.coding],
    wire: "chat",
    planAddress: (baseUrl) => baseUrl.replace(/\/api\/paas\//, "/api/coding/paas/"),
    // Without `tool_stream` a call's arguments come all at once, after a silence.
    quirks: { replayReasoning: "reasoning_content", body: () => ({ tool_stream: true }) },
    thinking: (on) => ({ thinking: on ? { type: "enabled", clear_thinking: false } : { type: "disabled" } }),
    ids: /^glm-/,
    lines: [{ word: "glm", picks: [/^glm-[\d.]+$/] }],
    traits: traitsByPattern([], { reasons: ANY, sees: /\dv\b/ }),
    catalogue: "zai",
    overflowsSilently: true,
  },
  {
    id: "moonshot",
    label: "Moonshot",
    aliases: ["kimi"],
    keyVariables: ["MOONSHOT_API_KEY"],
    baseUrl: "https://api.moonshot.ai/v1",
    regions: { global: "https://api.moonshot.ai/v1", "mainland-cn": "https://api.moonshot.cn/v1" },
    wire: "chat",
    quirks: { capField: "max_completion_tokens", replayReasoning: "reasoning_content" },
    ids: /^(kimi|moonshot)-/,
    lines: [{ word: "kimi", picks: [/^kimi-k[\d.]+(-pro)?$/] }],
    traits: traitsByPattern([], { reasons: /^kimi-/, sees: /vision|^kimi-k(2\.[5-9]|[3-9])/ }),
    catalogue: "moonshot",
  },
  {
    id: "deepseek",
    label: "DeepSeek",
    keyVariables: ["DEEPSEEK_API_KEY"],
    baseUrl: "https://api.deepseek.com",
    wire: "chat",
    ids: /^deepseek-/,
    lines: [{ word: "deepseek", picks: [/^deepseek-v[\d.]+-pro$/] }],
    traits: traitsByPattern(["low", "high", "max"], { reasons: /^(?!deepseek-chat)/ }),
    quirks: { replayReasoning: "reasoning_content" },
    thinking: (on) => ({ thinking: { type: on ? "enabled" : "disabled" } }),
    catalogue: "deepseek",
  },
  {
    id: "xai",
    label: "xAI",
    aliases: ["grok"],
    keyVariables: ["XAI_API_KEY"],
    baseUrl: "https://api.x.ai/v1",
    wire: "responses",
    ids: /^grok-/,
    // 4.20 came before 4.3.
    lines: [{ word: "grok", picks: [/^grok-(?!4\.20)[\d.]+$/] }],
    traits: traitsByPattern(["low", "high"], { reasons: /^grok-(3-mini|4\.[3-9]|[5-9])/, sees: /vision|^grok-[4-9]/ }),
    catalogue: "xai",
  },
  {
    id: "meta",
    label: "Meta",
    aliases: ["muse"],
    keyVariables: ["MODEL_API_KEY", "META_API_KEY"],
    baseUrl: "https://api.meta.ai/v1",
    wire: "responses",
    ids: /^muse-/,
    lines: [{ word: "muse", picks: [/^muse-spark-[\d.]+$/] }],
    traits: traitsByPattern(THREE_EFFORTS, { reasons: ANY, sees: ANY }),
    catalogue: "meta",
  },
  {
    id: "mistral",
    label: "Mistral",
    keyVariables: ["MISTRAL_API_KEY"],
    baseUrl: "https://api.mistral.ai/v1",
    wire: "chat",
    quirks: { shortCallIds: true },
    caching: cacheKey,
    headers: (sessionId) => ({ "x-affinity": sessionId }),
    ids: /^(mistral|ministral|codestral|magistral|devstral|pixtral)-/,
    lines: [{ word: "mistral", picks: [/^mistral-medium-latest$/, /^mistral-(large|medium)-/] }],
    traits: traitsByPattern(["high"], { reasons: /^mistral-(small|medium)-(latest|26|3-5)/, sees: /^(?!codestral)/ }),
    catalogue: "mistral",
  },
  {
    id: "minimax",
    label: "MiniMax",
    keyVariables: ["MINIMAX_API_KEY"],
    baseUrl: "https://api.minimax.io/v1",
    wire: "chat",
    quirks: {
      capField: "max_completion_tokens",
      body: () => ({ reasoning_split: true }),
    },
    ids: /^minimax-m/i,
    lines: [{ word: "minimax", picks: [/^minimax-m[\d.]+$/i] }],
    traits: traitsByPattern([], { reasons: ANY }),
    catalogue: "minimax",
  },
  {
    id: "cohere",
    label: "Cohere",
    keyVariables: ["COHERE_API_KEY", "CO_API_KEY"],
    baseUrl: "https://api.cohere.ai/compatibility/v1",
    wire: "chat",
    ids: /^(command|north|c4ai-aya)-/,
    lines: [{ word: "cohere", picks: [/^command-a-plus-/, /^command-a-(?!translate|vision)/] }],
    traits: traitsByPattern(["high"], { reasons: /reasoning/, sees: /vision/ }),
    catalogue: "cohere",
  },
  {
    id: "qwen",
    label: "Qwen",
    keyVariables: ["DASHSCOPE_API_KEY"],
    baseUrl: qwenAt("dashscope-intl.aliyuncs.com"),
    baseVariable: "DASHSCOPE_BASE_URL",
    addressesFor: (key) => (key.startsWith("sk-sp-") ? ["token-plan.maas.qwencloudapi.com"] : QWEN_HOSTS).map(qwenAt),
    wire: "chat",
    ids: /^(qwen[-\d]|qwq-|qvq-)/,
    lines: [{ word: "qwen", picks: [/^qwen[\d.]+-max$/] }],
    traits: traitsByPattern([], {
      reasons: /^(qwen3(?!.*(coder|instruct))|qwen-(plus|flash)|q[wv]q)/,
      sees: /-vl|^qvq/,
    }),
    thinking: (on) => ({ enable_thinking: on }),
    catalogue: "qwen",
  },
  {
    id: "openrouter",
    label: "OpenRouter",
    keyVariables: ["OPENROUTER_API_KEY"],
    keyCheckPath: "/key",
    baseUrl: "https://openrouter.ai/api/v1",
    wire: "chat",
    quirks: { effort: nestedEffort },
    idSuffix: /:[a-z]+$/,
    traits: routedTraits,
    catalogue: "openrouter",
  },
  {
    id: "orcarouter",
    label: "OrcaRouter",
    keyVariables: ["ORCAROUTER_API_KEY"],
    baseUrl: "https://api.orcarouter.ai/v1",
    wire: "chat",
    catalogue: "openrouter",
    borrowsCatalogue: true,
  },
  {
    id: "huggingface",
    label: "Hugging Face",
    keyVariables: ["HF_TOKEN"],
    baseUrl: "https://router.huggingface.co/v1",
    wire: "chat",
    idSuffix: /:[\w-]+$/,
    catalogue: "huggingface",
  },
  {
    id: "nous",
    label: "Nous",
    keyVariables: ["NOUS_API_KEY"],
    baseUrl: "https://inference-api.nousresearch.com/v1",
    wire: "chat",
    quirks: { effort: nestedEffort },
    traits: routedTraits,
    catalogue: "openrouter",
    borrowsCatalogue: true,
    refusalHint: "Nous also refuses a key whose account has no funds",
  },
  {
    id: "zen",
    label: "OpenCode Zen",
    keyVariables: ["OPENCODE_API_KEY"],
    baseUrl: "https://opencode.ai/zen/v1",
    headers: (sessionId) => ({ "x-opencode-session": sessionId }),
    wire: "chat",
    wireVaries: true,
    traits: nativeTraits,
    catalogue: "zen",
  },
  {
    id: "together",
    label: "Together",
    keyVariables: ["TOGETHER_API_KEY", "TOGETHER_AI_API_KEY"],
    baseUrl: "https://api.together.ai/v1",
    wire: "chat",
    caching: cacheKey,
    traits: (id) => ({ reasoning: "adaptive", ...hostedTraits(id) }),
    thinking: (enabled) => ({ reasoning: { enabled } }),
    catalogue: "together",
  },
  {
    id: "groq",
    label: "Groq",
    keyVariables: ["GROQ_API_KEY"],
    baseUrl: "https://api.groq.com/openai/v1",
    wire: "chat",
    quirks: { capField: "max_completion_tokens" },
    catalogue: "groq",
  },
  {
    id: "melious",
    label: "Melious",
    keyVariables: ["MELIOUS_API_KEY"],
    baseUrl: "https://api.melious.ai/v1",
    wire: "chat",
    idSuffix: /:(speed|price|eco)$/,
  },
  {
    id: "cerebras",
    label: "Cerebras",
    keyVariables: ["CEREBRAS_API_KEY"],
    baseUrl: "https://api.cerebras.ai/v1",
    wire: "chat",
    quirks: { capField: "max_completion_tokens" },
    catalogue: "cerebras",
  },
  {
    id: "fireworks",
    label: "Fireworks",
    keyVariables: ["FIREWORKS_API_KEY"],
    baseUrl: "https://api.fireworks.ai/inference/v1",
    wire: "chat",
    headers: (sessionId) => ({ "x-session-affinity": sessionId }),
    idPath: "accounts/fireworks/models/",
    catalogue: "fireworks",
  },
];

export const FAMILIES: readonly Family[] = ROWS.map((row) => ({
  baseVariable: `MERCURY_${row.id.toUpperCase()}_API_BASE`,
  traits: hostedTraits,
  lines: [{ picks: FOR_CODING }],
  ...row,
}));

export const LOCAL_KEY_VARIABLE = "MERCURY_LOCAL_API_KEY";

/** Every variable that holds a provider's key, but for those of named custom endpoints. */
export const KEY_VARIABLES: readonly string[] = [
  ...[...FAMILIES, ...ROUTES].flatMap((family) => family.keyVariables),
  LOCAL_KEY_VARIABLE,
  "MERCURY_COMPAT_API_KEY",
  "XAI_MANAGEMENT_API_KEY",
  "MISTRAL_ADMIN_API_KEY",
  "BRAVE_API_KEY",
  "TAVILY_API_KEY",
];

/** Other programs read these too, so finding one is no reason to pick its provider. */
export const SHARED_KEY_VARIABLES: readonly string[] = [
  "HF_TOKEN",
  "MODEL_API_KEY",
  "GOOGLE_API_KEY",
  "AZURE_OPENAI_API_KEY",
  "AZURE_OPENAI_AD_TOKEN",
];

/** Whether a variable holds a provider's key. Case is ignored, as Windows ignores it. */
export function isKeyVariable(name: string): boolean {
  return KEY_VARIABLES.includes(name.toUpperCase()) || /^MERCURY_COMPAT_\w+_API_KEY$/i.test(name);
}
