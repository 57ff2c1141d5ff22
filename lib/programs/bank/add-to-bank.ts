import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { codeOf, MercuryError, messageOf } from "../../protocol/errors.ts";
import { fileDigest } from "../../workspace/download.ts";
import { tryLock } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { type BankEntry, bankFolder, registerModel, rememberBank, subfolderOf } from "./bank.ts";
import { formatSums, type Sums, SUMS_FILE } from "./sums.ts";
import { readSums } from "./verify.ts";

interface Deposit {
  /** Such as `my-model` or `owner/name`. A model with one GGUF file is served by `mercury host start <key>`. */
  key: string;
  /** The Bank, when it is not the usual one. */
  folder?: string;
  /** Writes the model's files into a folder on the Bank's disk. If it knows their digests, it returns them. */
  fill(staging: string): Promise<Sums | void>;
  /** Hands `fill` what an earlier attempt left, where otherwise it gets an empty folder. */
  resumable?: boolean;
}

/**
 * Puts a model in the Bank, writes its SHA256SUMS and registers it. Until `fill` has succeeded, the Bank's models are
 * untouched. Files replace those of the same name under that key, and others there are kept.
 *
 * ```ts
 * await addToBank(place, { key: "my-model", fill: (staging) => convert(join(staging, "my-model.gguf")) });
 * ```
 */
export async function addToBank(place: Place, deposit: Deposit): Promise<BankEntry> {
  const { key, folder = bankFolder(place), resumable } = deposit;
  const target = join(folder, subfolderOf(key));
  const staging = stagingOf(folder, key, join);
  const lock = tryLock(`${staging}.lock`);
  if ("heldBy" in lock) throw new MercuryError(`Cannot add "${key}" to the Bank: process ${lock.heldBy} is adding it`);
  const clear = () => fs.rmSync(staging, { recursive: true, force: true });
  try {
    if (!resumable) clear();
    fs.mkdirSync(staging, { recursive: true });
    const added = await deposit.fill(staging) ?? await sumsOf(staging);
    if (added.size === 0) throw new MercuryError(`Cannot add "${key}" to the Bank: it has no files`);
    fs.writeFileSync(join(staging, SUMS_FILE), formatSums(new Map([...await readSums(target), ...added])));
    moveIn(staging, target, [...added.keys(), SUMS_FILE]);
    clear();
    await rememberBank(place, folder);
    return await registerModel(place, key, target);
  } catch (cause) {
    if (!resumable) clear();
    if (cause instanceof MercuryError || !codeOf(cause)) throw cause;
    const why = codeOf(cause) === "ENOSPC" ? "the disk is full; free some space and try again" : messageOf(cause);
    throw new MercuryError(`Cannot add "${key}" to the Bank in "${folder}": ${why}`, "command", { cause });
  } finally {
    lock.release();
  }
}

/** Where a model's files wait until they are whole. No listing of the Bank shows it. */
export const stagingOf = (folder: string, key: string, joined: (...parts: string[]) => string) =>
  joined(folder, `.${subfolderOf(key)}.partial`);

async function sumsOf(folder: string): Promise<Sums> {
  const sums: Sums = new Map();
  for (const entry of fs.readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const file = relative(folder, path).replaceAll("\\", "/");
    if (entry.isFile() && file !== SUMS_FILE) sums.set(file, await fileDigest(path));
  }
  return sums;
}

/** Only renames are left by now, and they need no room. */
function moveIn(staging: string, target: string, files: string[]): void {
  for (const file of files) {
    fs.mkdirSync(dirname(join(target, file)), { recursive: true });
    fs.renameSync(join(staging, file), join(target, file));
  }
}
