// The catalogue that ships with Mercury, which scripts/model-digest.ts writes. A run loads only its provider's part.
export const DIGESTS = {
  anthropic: () => import("./digests/anthropic.json", { with: { type: "json" } }),
  openai: () => import("./digests/openai.json", { with: { type: "json" } }),
  gemini: () => import("./digests/gemini.json", { with: { type: "json" } }),
  zai: () => import("./digests/zai.json", { with: { type: "json" } }),
  moonshot: () => import("./digests/moonshot.json", { with: { type: "json" } }),
  deepseek: () => import("./digests/deepseek.json", { with: { type: "json" } }),
  xai: () => import("./digests/xai.json", { with: { type: "json" } }),
  meta: () => import("./digests/meta.json", { with: { type: "json" } }),
  mistral: () => import("./digests/mistral.json", { with: { type: "json" } }),
  minimax: () => import("./digests/minimax.json", { with: { type: "json" } }),
  cohere: () => import("./digests/cohere.json", { with: { type: "json" } }),
  qwen: () => import("./digests/qwen.json", { with: { type: "json" } }),
  openrouter: () => import("./digests/openrouter.json", { with: { type: "json" } }),
  huggingface: () => import("./digests/huggingface.json", { with: { type: "json" } }),
  zen: () => import("./digests/zen.json", { with: { type: "json" } }),
  together: () => import("./digests/together.json", { with: { type: "json" } }),
  groq: () => import("./digests/groq.json", { with: { type: "json" } }),
  cerebras: () => import("./digests/cerebras.json", { with: { type: "json" } }),
  fireworks: () => import("./digests/fireworks.json", { with: { type: "json" } }),
  bedrock: () => import("./digests/bedrock.json", { with: { type: "json" } }),
  vertex: () => import("./digests/vertex.json", { with: { type: "json" } }),
  azure: () => import("./digests/azure.json", { with: { type: "json" } }),
  "kimi-coding": () => import("./digests/kimi-coding.json", { with: { type: "json" } }),
};

export type DigestName = keyof typeof DIGESTS;
