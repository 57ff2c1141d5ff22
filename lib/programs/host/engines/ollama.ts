// Each model gets a store of its own in the Bank, and an Ollama of its own to serve it. The user's is left alone.
import * as v from "valibot";
import { MercuryError } from "../../../protocol/errors.ts";
import { http } from "../../../workspace/http.ts";
import { formatSums, SUMS_FILE } from "../../bank/sums.ts";
import { readSums } from "../../bank/verify.ts";
import type { HostContext } from "../guide.ts";
import type { Address, Engine, WeightsFolder } from "./engine.ts";

const Models = v.object({ models: v.array(v.object({ model: v.string() })) });
const Blob = v.object({ digest: v.pipe(v.string(), v.regex(/^sha256:[0-9a-f]{64}$/)) });
const Manifest = v.object({ config: Blob, layers: v.array(Blob) });
const Report = v.partial(v.object({ status: v.string(), error: v.string(), total: v.number(), completed: v.number() }));

/** Where a store keeps the manifest of `[[registry/]owner/]name[:tag]`. */
function manifestOf(model: string): string {
  const parts = model.split("/");
  const [name, tag = "latest"] = parts.pop()!.split(":");
  const [owner = "library", registry = "registry.ollama.ai"] = parts.reverse();
  return `manifests/${registry}/${owner}/${name}/${tag}`;
}

/** Makes a request that is answered by lines of JSON. `action` follows the word "Cannot". */
async function* reports(action: string, path: string, json: object, { url, place }: Address, signal: AbortSignal) {
  const { body } = await http(place.env).post(url + path, { json, signal, timeout: false, throwHttpErrors: false });
  const read = (line: string) => {
    const report = v.parse(Report, JSON.parse(line));
    if (report.error) throw new MercuryError(`Cannot ${action}: Ollama says "${report.error}"`);
    return report;
  };
  let rest = "";
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const lines = (rest + text).split("\n");
    rest = lines.pop()!;
    yield* lines.map(read);
  }
  if (rest) yield read(rest);
}

async function pull(weights: WeightsFolder, address: Address, { guide, signal }: HostContext): Promise<void> {
  const { recipe: { model }, machine, disk, folder } = weights;
  // Ollama would take a damaged file that it already has for a good one.
  for (const [file, digest] of await readSums(folder, disk)) {
    const path = disk.join(folder, file);
    if (await disk.digest(path) !== digest) await machine.run(`remove "${path}"`, machine.shell.remove(path));
  }
  let finished = false;
  for await (const report of reports(`download ${model}`, "/api/pull", { model }, address, signal)) {
    if (report.total) guide.progress(model, { received: report.completed ?? 0, total: report.total });
    finished = report.status === "success";
  }
  if (!finished) {
    throw new MercuryError(`Cannot download ${model}: Ollama stopped early; try again, and it will resume`);
  }
  await writeSums(weights);
}

/** Ollama has checked each file against the manifest, so that is where the digests come from. */
async function writeSums({ recipe, machine, disk, folder }: WeightsFolder): Promise<void> {
  const manifest = manifestOf(recipe.model);
  const path = disk.join(folder, manifest);
  const [text, digest] = await Promise.all([disk.read(path), disk.digest(path)]);
  if (!text || !digest) throw new MercuryError(`Cannot use ${recipe.model}: Ollama left no manifest at "${path}"`);
  const { config, layers } = v.parse(Manifest, JSON.parse(text));
  const sums = new Map([[manifest, digest]]);
  for (const { digest } of [config, ...layers]) sums.set(`blobs/${digest.replace(":", "-")}`, digest.split(":")[1]!);
  await machine.run(`write ${SUMS_FILE}`, machine.shell.write(disk.join(folder, SUMS_FILE), formatSums(sums)));
}

export const ollama: Engine = {
  label: "Ollama",
  program: "ollama",
  homepage: "https://ollama.com/download",
  remedies: [
    { systems: ["darwin"], needs: "brew", line: "brew install ollama" },
    { systems: ["darwin", "linux"], needs: "curl", line: "curl -fsSL https://ollama.com/install.sh | sh" },
    { systems: ["windows"], needs: "winget", line: "winget install --exact --id Ollama.Ollama" },
  ],
  needs: ({ model }) => [manifestOf(model)],
  pull,

  job: (program, { folder }, port, contextWindow) => ({
    argv: [program, "serve"],
    env: {
      OLLAMA_HOST: `127.0.0.1:${port}`,
      OLLAMA_MODELS: folder,
      OLLAMA_CONTEXT_LENGTH: String(contextWindow),
      // Pruning at start would throw away a download that could be resumed.
      OLLAMA_NOPRUNE: "1",
    },
  }),

  async load(model, address, signal) {
    for await (const _ of reports(`load ${model}`, "/api/generate", { model }, address, signal));
  },

  async activity(_model, { url, place }) {
    return { loaded: (await http(place.env).get(`${url}/api/ps`).json(Models)).models.length > 0 };
  },
};
