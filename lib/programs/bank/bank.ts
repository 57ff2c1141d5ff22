// The Bank is a folder of weights: a subfolder for each model, with its files and their SHA256SUMS.
import { sha256 } from "#sha256";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { MercuryError, UsageError } from "../../protocol/errors.ts";
import { RecordFile } from "../../settings/record-file.ts";
import type { Place } from "../../workspace/place.ts";
import { SUMS_FILE } from "./sums.ts";
import { readSums } from "./verify.ts";

/** The folders in a home that may be its Bank, best first. */
export const USUAL_BANKS = ["mercury-model-bank", "models"] as const;

export const MODEL_KEY = /^\w[\w.:+-]*(\/\w[\w.:+-]*)*$/;

/** What `bank.json` keeps of a model. */
export interface BankEntry {
  /** The model's folder. */
  path: string;
  bytes: number;
  verifiedAt: string;
  /** The digest of its SHA256SUMS, and so of all its files. */
  sha256: string;
}

export interface BankModel {
  key: string;
  path: string;
  /** The size of each file that its SHA256SUMS lists. One that is missing has none. */
  files: Map<string, number>;
}

const rememberedFolder = (place: Place) => new RecordFile<string>(place, "bank.json");
const registry = (place: Place) => new RecordFile<Record<string, BankEntry>>(place, "bank.json");

/** The remembered folder, else a usual one that exists, else the one that the first model will make. */
export function bankFolder(place: Place): string {
  const usual = USUAL_BANKS.map((name) => join(place.userHome, name));
  return rememberedFolder(place).read().folder ?? usual.find((folder) => existsSync(folder)) ?? usual[0]!;
}

export async function rememberBank(place: Place, folder: string): Promise<void> {
  await rememberedFolder(place).set("folder", folder);
}

/** The name of a model's subfolder. Throws a `UsageError` for a key that could not be one. */
export function subfolderOf(key: string): string {
  if (MODEL_KEY.test(key)) return key.replace(/[/:]/g, "--");
  throw new UsageError(`Cannot keep a model as "${key}": name it with letters, digits, ".", "-", "_" and "/"`);
}

async function describe(key: string, path: string): Promise<BankModel> {
  const sizeOf = (file: string) => statSync(join(path, file), { throwIfNoEntry: false })?.size ?? 0;
  return { key, path, files: new Map([...(await readSums(path)).keys()].map((file) => [file, sizeOf(file)])) };
}

/** Notes that a model's folder has just been verified. */
export async function registerModel(place: Place, key: string, path: string): Promise<BankEntry> {
  const { files } = await describe(key, path);
  const entry = {
    path,
    bytes: [...files.values()].reduce((sum, size) => sum + size, 0),
    verifiedAt: new Date().toISOString(),
    sha256: sha256(readFileSync(join(path, SUMS_FILE))),
  };
  await registry(place).update("models", (models) => ({ ...models, [key]: entry }));
  return entry;
}

/** The models in a Bank, and those registered in other folders. Nothing is verified. A broken one costs a warning. */
export async function listBank(
  place: Place,
  warn: (text: string) => void,
  folder = bankFolder(place),
): Promise<BankModel[]> {
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];
  const keys = new Map(names.filter((name) => /^\w/.test(name)).map((name) => [join(folder, name), name]));
  for (const [key, { path }] of Object.entries(registry(place).read().models ?? {})) keys.set(path, key);

  const models: BankModel[] = [];
  for (const [path, key] of keys) {
    try {
      if (existsSync(join(path, SUMS_FILE))) models.push(await describe(key, path));
    } catch (error) {
      if (!(error instanceof MercuryError)) throw error;
      warn(error.message);
    }
  }
  return models;
}
