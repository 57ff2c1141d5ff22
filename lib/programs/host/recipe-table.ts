import type { EngineName } from "./boxes.ts";

export const GB = 1e9;

/** Bytes, for people. */
export const gigabytes = (bytes: number) => `${Number((bytes / GB).toPrecision(3))} GB`;

/** A model, and how to serve it. */
export interface Recipe {
  name: string;
  engine: EngineName;
  /** An Ollama name, a Hugging Face repository, or a key of the Bank. */
  model: string;
  /** For llama.cpp: its GGUF files, the first shard first. */
  files?: readonly string[];
  memoryGb: number;
  downloadGb?: number;
  contextWindow?: number;
  /** More arguments for the engine. */
  flags?: readonly string[];
  /** For a model that is known only from this computer's Bank: its folder there. */
  folder?: string;
}

const ollama = (name: string, model: string, memoryGb: number, downloadGb: number): Recipe => ({
  name,
  engine: "ollama",
  model,
  memoryGb,
  downloadGb,
});

const gguf = (name: string, model: string, files: string[], memoryGb: number, downloadGb: number): Recipe => ({
  ...ollama(name, model, memoryGb, downloadGb),
  engine: "llamacpp",
  files,
});

const GLM_SHARDS = [1, 2, 3, 4, 5, 6].map((shard) => `UD-Q4_K_XL/GLM-5.3-Flash-UD-Q4_K_XL-0000${shard}-of-00006.gguf`);

/** Best first. All of them call tools. The last two figures are memory and download. */
export const RECIPES: readonly Recipe[] = [
  gguf("glm53-flash-gguf", "unsloth/GLM-5.3-Flash-GGUF", GLM_SHARDS, 200, 200),
  ollama("qwen38-27b", "qwen3.8:27b-mtp-q4_K_M", 26, 18),
  gguf("qwen38-27b-gguf", "unsloth/Qwen3.8-27B-GGUF", ["Qwen3.8-27B-UD-Q4_K_M.gguf"], 26, 17),
  ollama("qwen36-35b", "qwen3.6:35b-a3b-coding", 32, 24),
  ollama("gemma4-31b", "gemma4:31b", 32, 20),
  ollama("gemma4-26b", "gemma4:26b", 28, 19),
  ollama("nemotron35-bolt", "nemotron-3.5-bolt:74b-a9b", 32, 25),
  ollama("qwen35-9b", "qwen3.5:9b", 12, 6.6),
  gguf("qwen35-9b-gguf", "unsloth/Qwen3.5-9B-GGUF", ["Qwen3.5-9B-Q4_K_M.gguf"], 12, 5.7),
  ollama("qwen35-4b", "qwen3.5:4b", 7, 3.4),
  gguf("qwen35-4b-gguf", "unsloth/Qwen3.5-4B-GGUF", ["Qwen3.5-4B-Q4_K_M.gguf"], 7, 2.8),
  gguf("qwen35-2b-gguf", "unsloth/Qwen3.5-2B-GGUF", ["Qwen3.5-2B-Q4_K_M.gguf"], 3.5, 1.3),
];
