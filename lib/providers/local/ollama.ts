import * as v from "valibot";
import { lenient, readAs } from "../ask-service.ts";
import { NOT_FOR_CHAT } from "../catalogue/fetch-models.ts";
import { hostedTraits } from "../model-traits.ts";
import type { AskServer, ServerKind } from "./server-kind.ts";

const WINDOWS = [262_144, 131_072, 65_536];
const SMALLEST_WINDOW = 32_768;
/** The share of this machine's memory that a model and its context may take. */
const MEMORY_SHARE = 0.5;
/** A key and a value, of two bytes each. */
const CACHE_BYTES = 4;

const Models = v.object({
  models: v.array(v.object({ model: v.string(), size: lenient(v.number()), context_length: lenient(v.number()) })),
});
const Shown = v.object({
  capabilities: lenient(v.array(v.string())),
  model_info: lenient(v.record(v.string(), v.unknown())),
});

const modelsAt = async (ask: AskServer, path: string) => readAs(Models, await ask(path)).models;
const loadedModels = (ask: AskServer) => modelsAt(ask, "/api/ps").catch(() => []);

/** Reads a figure such as `llama.block_count`, whatever the architecture. */
function figureIn(info: Record<string, unknown>, name: string): number {
  const value = Object.entries(info).find(([key]) => key.slice(key.indexOf(".") + 1) === name)?.[1];
  return typeof value === "number" ? value : NaN;
}

/** The largest window whose cache fits in `freeBytes`. When a figure is missing, that is the smallest. */
export function windowThatFits(info: Record<string, unknown>, freeBytes: number): number {
  const figure = (name: string) => figureIn(info, name);
  const headWidth = figure("attention.key_length") || figure("embedding_length") / figure("attention.head_count");
  const bytesPerToken = CACHE_BYTES * figure("block_count") * figure("attention.head_count_kv") * headWidth;
  return WINDOWS.find((window) => window * bytesPerToken <= freeBytes) ?? SMALLEST_WINDOW;
}

export const ollama: ServerKind = {
  label: "Ollama",
  port: 11434,
  pulsePath: "/api/ps",
  // Versions from before `truncate` ignore it.
  overflowsSilently: true,

  async list(ask) {
    const [models, loaded] = await Promise.all([modelsAt(ask, "/api/tags"), loadedModels(ask)]);
    return models
      .filter(({ model }) => !NOT_FOR_CHAT.test(model))
      .map(({ model }) => ({ id: model, loaded: loaded.some((other) => other.model === model) }));
  },

  async measure(ask, id, { contextWindow: wished, memory = 0 }) {
    const [shown, models, loaded] = await Promise.all([
      ask("/api/show", { body: { model: id } }),
      modelsAt(ask, "/api/tags"),
      loadedModels(ask),
    ]);
    const { capabilities = [], model_info: info = {} } = readAs(Shown, shown);
    const weights = models.find(({ model }) => model === id)?.size ?? 0;
    // Asking for another window than the one in use would make the server load the model again.
    const inUse = loaded.find(({ model }) => model === id)?.context_length ?? 0;
    const window = wished ?? (inUse >= SMALLEST_WINDOW ? inUse : windowThatFits(info, memory * MEMORY_SHARE - weights));
    const contextWindow = Math.min(window, figureIn(info, "context_length") || Infinity);
    return {
      wire: "ollama",
      contextWindow,
      parameters: figureIn(info, "parameter_count") || undefined,
      images: capabilities.includes("vision"),
      reasoning: capabilities.includes("thinking") ? "adaptive" : "off",
      efforts: hostedTraits(id).efforts,
      quirks: {
        promptedTools: capabilities.length > 0 && !capabilities.includes("tools"),
        constrain: (format) => ({ format }),
        body: () => ({ options: { num_ctx: contextWindow } }),
      },
    };
  },
};
