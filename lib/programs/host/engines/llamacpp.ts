import * as v from "valibot";
import { http } from "../../../workspace/http.ts";
import { fetchFromHub } from "../fetch-from-hub.ts";
import type { Engine } from "./engine.ts";

const Models = v.object({ data: v.array(v.object({ id: v.string() })) });

/** One figure of a Prometheus page. */
const metric = (page: string, name: string) => Number(new RegExp(`^llamacpp:${name} (\\S+)`, "m").exec(page)?.[1]);

export const llamacpp: Engine = {
  label: "llama.cpp",
  program: "llama-server",
  homepage: "https://github.com/ggml-org/llama.cpp/releases",
  keyVariable: "LLAMA_API_KEY",
  remedies: [
    { systems: ["darwin", "linux"], needs: "brew", line: "brew install llama.cpp" },
    { systems: ["windows"], needs: "winget", line: "winget install --exact --id ggml.llamacpp" },
    { systems: ["darwin", "linux"], needs: "conda", line: "conda install --yes --channel conda-forge llama.cpp" },
  ],
  needs: ({ files = [] }) => files,
  fetch: fetchFromHub,

  job(program, { recipe, machine, folder }, port, contextWindow) {
    const weights = ["--model", machine.join(folder, recipe.files?.[0] ?? ""), "--alias", recipe.model];
    const tuning = ["--ctx-size", String(contextWindow), "--jinja", "--metrics", ...recipe.flags ?? []];
    // The address comes last, so that no flag of a recipe's can change it.
    return { argv: [program, ...weights, ...tuning, "--host", "127.0.0.1", "--port", String(port)], env: {} };
  },

  async activity(model, { url, place, key }) {
    const headers = key ? { authorization: `Bearer ${key}` } : undefined;
    const get = (path: string) => http(place.env).get(url + path, { headers });
    const [models, properties, metrics] = await Promise.all([
      get("/v1/models").json(Models),
      get("/props").json(v.object({ total_slots: v.number() })),
      get("/metrics").text(),
    ]);
    if (!models.data.some(({ id }) => id === model)) throw new Error(`${url} serves another model`);
    const rate = metric(metrics, "tokens_predicted_total") / metric(metrics, "tokens_predicted_seconds_total");
    return {
      slots: { busy: metric(metrics, "requests_processing"), total: properties.total_slots },
      tokensPerSecond: Number.isFinite(rate) ? rate : undefined,
    };
  },
};
