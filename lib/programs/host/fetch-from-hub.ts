// Downloads a recipe's GGUF files from Hugging Face into a Bank, on this computer or on a box.
import { join } from "node:path";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { checkedAddress } from "../../providers/accounts/address.ts";
import { download } from "../../workspace/download.ts";
import { http } from "../../workspace/http.ts";
import { addToBank, stagingOf } from "../bank/add-to-bank.ts";
import { formatSums, SUMS_FILE } from "../bank/sums.ts";
import { readSums } from "../bank/verify.ts";
import type { WeightsFolder } from "./engines/engine.ts";
import type { HostContext } from "./guide.ts";
import { requireRoom } from "./require-room.ts";

interface HubFile {
  file: string;
  url: string;
  sha256: string;
  bytes: number;
}

const MAX_RENAMES = 3;

/**
 * The hub states a file's digest and size on its redirect to the store, and a mirror states them on the file itself. A
 * renamed repository redirects first.
 */
async function lookUp(repository: string, file: string, { place: { env }, signal }: HostContext): Promise<HubFile> {
  const hub = checkedAddress(env.HF_ENDPOINT || "https://huggingface.co", "HF_ENDPOINT");
  let url = `${hub}/${repository}/resolve/main/${file.split("/").map(encodeURIComponent).join("/")}`;
  const refusal = (cause: string) => new MercuryError(`Cannot download "${url}": ${cause}`);
  for (let renames = 0;; renames++) {
    const { status, headers } = await http(env).head(url, { redirect: "manual", throwHttpErrors: false, signal })
      .catch((error) => Promise.reject(refusal(`${messageOf(error)}; check the network, or HF_ENDPOINT`)));
    if (status >= 400) throw refusal(`the hub answered ${status}; check the recipe, and that the model is public`);
    const sha256 = /\b[0-9a-f]{64}\b/.exec(headers.get("x-linked-etag") ?? headers.get("etag") ?? "")?.[0];
    const bytes = Number(headers.get("x-linked-size") ?? headers.get("content-length"));
    if (sha256) return { file, url, sha256, bytes };
    const moved = headers.get("location");
    if (!moved?.startsWith("/") || renames === MAX_RENAMES) throw refusal("the hub states no SHA-256 to check it by");
    url = new URL(moved, url).href;
  }
}

const sumsOf = (files: HubFile[]) => new Map(files.map(({ file, sha256 }) => [file, sha256]));

async function fetchHere(files: HubFile[], { recipe, bank }: WeightsFolder, context: HostContext): Promise<void> {
  const { place, guide, signal } = context;
  await addToBank(place, {
    key: recipe.model,
    folder: bank,
    resumable: true,
    async fill(staging) {
      for (const { file, url, sha256 } of files) {
        await download({
          url,
          path: join(staging, file),
          sha256,
          env: place.env,
          onProgress(progress) {
            if (signal.aborted) throw new MercuryError("The download was interrupted; it will resume");
            guide.progress(file, progress);
          },
        });
      }
      return sumsOf(files);
    },
  });
}

/** The box downloads for itself, since its line is seldom slower than ours. */
async function fetchThere(
  files: HubFile[],
  weights: WeightsFolder,
  staging: string,
  { guide }: HostContext,
): Promise<void> {
  const { machine, machine: { shell, join }, folder } = weights;
  for (const { file, url, sha256, bytes } of files) {
    const path = join(staging, file);
    if (await machine.digest(path) === sha256) continue;
    await machine.run(`download "${url}"`, shell.fetch(url, path), (line) => {
      if (Number(line) > 0) guide.progress(file, { received: Number(line), total: bytes });
    });
    const found = await machine.digest(path);
    if (found === sha256) continue;
    await machine.run(`remove "${path}"`, shell.remove(path));
    throw new MercuryError(`Cannot use the download of "${url}": its SHA-256 is ${found}, not ${sha256}; try again`);
  }
  const sums = formatSums(new Map([...await readSums(folder, machine), ...sumsOf(files)]));
  const moves = [...files.map(({ file }) => file), SUMS_FILE]
    .map((file) => shell.move(join(staging, file), join(folder, file)));
  const steps = [shell.write(join(staging, SUMS_FILE), sums), ...moves, shell.remove(staging)];
  await machine.run(`fill "${folder}"`, steps.join("\n"));
}

/** Nothing enters the model's folder until every file is whole and checked. */
export async function fetchFromHub(weights: WeightsFolder, context: HostContext): Promise<void> {
  const { recipe, machine, bank } = weights;
  const files = await Promise.all((recipe.files ?? []).map((file) => lookUp(recipe.model, file, context)));
  const staging = stagingOf(bank, recipe.model, machine.join);
  await requireRoom(weights, staging, files.reduce((sum, { bytes }) => sum + bytes, 0));
  await (machine.box.ssh ? fetchThere(files, weights, staging, context) : fetchHere(files, weights, context));
}
