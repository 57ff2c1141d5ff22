// The small model that can call tools, served by Ollama as `local/worker:latest`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./cache.ts";
import { freePort, startServer } from "./server.ts";

/** The model's own chat form, with its reasoning turned off. */
const TEMPLATE =
  "<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n{{ .System }}\n\n<|im_end|>\n"
  + "{{ range .Messages }}{{ if ne .Role \"system\" }}<|im_start|>{{ .Role }}\n"
  + "{{ if eq .Role \"assistant\" }}<think>\n\n</think>\n{{ end }}{{ .Content }}<|im_end|>\n{{ end }}{{ end }}"
  + "<|im_start|>assistant\n<think>\n\n</think>\n";
const PARAMETERS = ["temperature 0", "num_predict 400", "stop <|im_end|>"].map((each) => `PARAMETER ${each}\n`);

export const WORKER_SETTINGS = { models: { "local/worker:latest": { contextWindow: 32_768 } } };

/** Ollama keeps its copy of the `model` file in `home`. */
export async function serveWorker(ollama, model, home) {
  writeFileSync(join(home, "Modelfile"), `FROM ${model}\n${PARAMETERS.join("")}TEMPLATE """${TEMPLATE}"""\n`);
  const port = await freePort();
  const env = { HOME: home, OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1", OLLAMA_KEEP_ALIVE: "-1" };
  const server = await startServer([ollama, "serve"], { port, readyPath: "/api/tags", env });
  await run(ollama, ["create", "worker"], { cwd: home, env }).catch(async (error) => {
    await server[Symbol.asyncDispose]();
    throw error;
  });
  return server;
}
