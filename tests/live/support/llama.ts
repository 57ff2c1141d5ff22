// A real llama.cpp, and a real chat model that is small enough for any processor.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { cached, condaPrograms, run } from "./cache.ts";
import { writeGguf } from "./gguf.ts";
import { freePort, startServer } from "./server.ts";

const DESCRIPTIONS = ["config.json", "tokenizer.json", "tokenizer_config.json"];

/** The folder that holds `llama-server` and its kin. */
export const llamaPrograms = () => condaPrograms("llama.cpp", "llama.cpp=*=cpu*");

/** Downloads a model of Hugging Face's own, once, and gives its path as a GGUF file. */
async function ggufOf(name, repository, weights, precision) {
  const programs = await llamaPrograms();
  const gguf = `${repository}-${precision}.gguf`.toLowerCase();
  const folder = await cached(name, async (folder) => {
    const source = join(folder, "source");
    mkdirSync(source);
    const hub = process.env.HF_ENDPOINT ?? "https://huggingface.co";
    for (const file of [...DESCRIPTIONS, ...weights]) {
      await run("curl", ["-fsSL", "-o", join(source, file), `${hub}/HuggingFaceTB/${repository}/resolve/main/${file}`]);
    }
    writeGguf(source, join(source, "whole.gguf"));
    await run(join(programs, "llama-quantize"), [join(source, "whole.gguf"), join(folder, gguf), precision]);
    rmSync(source, { recursive: true });
  });
  return join(folder, gguf);
}

/** It was trained on 8,192 tokens, and without tools. */
export const smallChatModel = () => ggufOf("smollm2", "SmolLM2-135M-Instruct", ["model.safetensors"], "Q8_0");

/** The least that can do a job. It is a download of 6 GB. */
export const workingModel = () =>
  ggufOf("smollm3", "SmolLM3-3B", [1, 2].map((part) => `model-0000${part}-of-00002.safetensors`), "Q4_0");

/** Starts `llama-server` with these further flags, and waits until it has loaded the model. */
export async function llamaServer(...flags) {
  const [program, model] = [join(await llamaPrograms(), "llama-server"), await smallChatModel()];
  const port = await freePort();
  const words = ["--model", model, "--host", "127.0.0.1", "--port", port, "--parallel", "1", "--temp", "0", ...flags];
  return startServer([program, ...words], { port, readyPath: "/health" });
}
