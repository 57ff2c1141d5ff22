import { statSync } from "node:fs";
import { join } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import { fileDigest } from "../../workspace/download.ts";
import { readText } from "../../workspace/read-text.ts";
import { parseSums, type Sums, SUMS_FILE } from "./sums.ts";

/** Where weights lie: on this computer, or on another. A file that is not there gives undefined. */
export interface Disk {
  join(...parts: string[]): string;
  read(path: string): Promise<string | undefined>;
  digest(path: string): Promise<string | undefined>;
}

export const localDisk: Disk = {
  join,
  read: (path) => Promise.resolve(readText(path)),
  digest: async (path) => (statSync(path, { throwIfNoEntry: false })?.isFile() ? await fileDigest(path) : undefined),
};

/** What a model's folder says that it holds. It is empty when there is no SHA256SUMS. */
export async function readSums(folder: string, disk = localDisk): Promise<Sums> {
  const path = disk.join(folder, SUMS_FILE);
  return parseSums(await disk.read(path) ?? "", path);
}

/** Checks some files of a model's folder against its SHA256SUMS, or else all that it lists. */
export async function verifyWeights(folder: string, files?: readonly string[], disk = localDisk): Promise<void> {
  const sums = await readSums(folder, disk);
  const refusal = (cause: string) => new MercuryError(`Cannot use the weights in "${folder}": ${cause}`);
  if (sums.size === 0) throw refusal(`it has no ${SUMS_FILE}; write one with sha256sum`);
  for (const file of files ?? sums.keys()) {
    const wanted = sums.get(file);
    if (!wanted) throw refusal(`${SUMS_FILE} does not list "${file}"; add it with sha256sum`);
    const found = await disk.digest(disk.join(folder, file));
    if (!found) throw refusal(`"${file}" is missing; copy or download it again`);
    if (found !== wanted) {
      throw refusal(`the SHA-256 of "${file}" is ${found}, but ${SUMS_FILE} says ${wanted}; copy or download it again`);
    }
  }
}
