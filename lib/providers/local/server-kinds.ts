// The model servers that Mercury can find and measure.
import * as v from "valibot";
import { lenient, readAs } from "../ask-service.ts";
import { chatModelsIn } from "../catalogue/fetch-models.ts";
import type { Quirks } from "../endpoint.ts";
import type { ServerKindName } from "../family.ts";
import { THREE_EFFORTS } from "../model-traits.ts";
import { ollama } from "./ollama.ts";
import type { AskServer, ServerKind } from "./server-kind.ts";

const LOAD_WINDOW = 32_768;
const LOAD_TIMEOUT_MS = 600_000;

const count = lenient(v.number());
const flag = lenient(v.boolean());
const openAiModels = async (ask: AskServer) => chatModelsIn(await ask("/v1/models"));

const constrain: Quirks["constrain"] = (schema) => (
  { response_format: { type: "json_schema", json_schema: { name: "reply", schema } } }
);

const LlamaModels = v.object({
  data: v.array(v.object({ id: v.string(), meta: lenient(v.object({ n_params: count })) })),
});

const LlamaProperties = v.object({
  default_generation_settings: v.object({ n_ctx: count }),
  total_slots: count,
  modalities: lenient(v.object({ vision: flag })),
  chat_template_caps: lenient(v.object({ supports_tools: flag, supports_tool_calls: flag })),
});

/** The same slot for all of a session's requests, so that the server finds their prefix in its cache. */
const slotOf = (sessionId: string, slots: number) =>
  [...sessionId].reduce((slot, letter) => (slot * 31 + letter.charCodeAt(0)) % slots, 0);

const llamacpp: ServerKind = {
  label: "llama.cpp",
  port: 8080,
  pulsePath: "/health",

  async list(ask) {
    const [models, properties] = await Promise.all([openAiModels(ask), ask("/props")]);
    const contextWindow = readAs(LlamaProperties, properties).default_generation_settings.n_ctx || undefined;
    return models.map((model) => ({ ...model, contextWindow, loaded: true }));
  },

  async measure(ask, id) {
    // A server with several models loads the one that is asked about.
    const reply = await ask(`/props?model=${encodeURIComponent(id)}`, { timeoutMs: LOAD_TIMEOUT_MS });
    const { default_generation_settings, total_slots, modalities, chat_template_caps } = readAs(LlamaProperties, reply);
    const listed = v.safeParse(LlamaModels, await ask("/v1/models"));
    return {
      parameters: listed.success ? listed.output.data.find((model) => model.id === id)?.meta?.n_params : undefined,
      contextWindow: default_generation_settings.n_ctx || undefined,
      images: modalities?.vision,
      reasoning: "adaptive",
      efforts: THREE_EFFORTS,
      quirks: {
        promptedTools: (chat_template_caps?.supports_tool_calls ?? chat_template_caps?.supports_tools) === false,
        constrain,
        replayReasoning: "reasoning_content",
        effort: (effort) => (effort ? { chat_template_kwargs: { reasoning_effort: effort } } : {}),
        body: (sessionId) => ({ id_slot: slotOf(sessionId, total_slots || 1), cache_prompt: true }),
      },
    };
  },
};

const StudioModels = v.object({
  models: v.array(v.object({
    key: v.string(),
    type: lenient(v.string()),
    display_name: lenient(v.string()),
    max_context_length: count,
    loaded_instances: v.optional(v.array(v.object({ config: lenient(v.object({ context_length: count })) })), []),
    capabilities: lenient(v.object({ vision: flag })),
  })),
});

async function studioModels(ask: AskServer) {
  const { models } = readAs(StudioModels, await ask("/api/v1/models"));
  return models.filter(({ type }) => !type?.startsWith("embedding")).map((model) => ({
    id: model.key,
    displayName: model.display_name,
    loaded: model.loaded_instances.length > 0,
    contextWindow: model.loaded_instances[0]?.config?.context_length ?? model.max_context_length,
    images: model.capabilities?.vision,
  }));
}

const lmstudio: ServerKind = {
  label: "LM Studio",
  port: 1234,
  pulsePath: "/api/v1/models",
  overflowsSilently: true,
  list: studioModels,

  async measure(ask, id, wishes) {
    const model = (await studioModels(ask)).find((model) => model.id === id);
    const traits = { images: model?.images, quirks: { constrain } };
    if (!model || model.loaded) return { ...traits, contextWindow: model?.contextWindow };
    // Left to load on the first request, it would get a window that we could not know beforehand.
    const contextWindow = Math.min(wishes.contextWindow ?? LOAD_WINDOW, model.contextWindow ?? Infinity);
    await ask("/api/v1/models/load", {
      body: { model: id, context_length: contextWindow },
      timeoutMs: LOAD_TIMEOUT_MS,
    });
    return { ...traits, contextWindow };
  },
};

const vllm: ServerKind = {
  label: "vLLM",
  port: 8000,
  pulsePath: "/v1/models",
  list: async (ask) => (await openAiModels(ask)).map((model) => ({ ...model, loaded: true })),
  measure: async (ask, id) => ({
    contextWindow: (await openAiModels(ask)).find((model) => model.id === id)?.contextWindow,
    quirks: { constrain, replayReasoning: "reasoning_content" },
  }),
};

/** In the order in which an unknown server is matched: llama.cpp also answers as Ollama, and all of them as vLLM. */
export const SERVER_KINDS: Record<ServerKindName, ServerKind> = { llamacpp, ollama, lmstudio, vllm };
