// Keeps hold of files that are not copied, so that their bytes outlast their names. Where the disk can, a hold is a
// clone. Any other shares the file itself: it survives a deletion or a replacement, and not a write into the file.
import { runtime } from "#runtime";
import * as fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { attempt, didSucceed } from "../../../protocol/errors.ts";
import { Descriptor } from "../../../workspace/descriptor.ts";
import { copyRepository } from "./copy-repository.ts";
import { isOnLocalDisk } from "./local-disk.ts";
import { partsOf, partsOfFile } from "./parts.ts";
import { raw } from "./raw-path.ts";
import type { Sighting } from "./sighting.ts";
import { statsAt } from "./state.ts";

/** The folder of links and clones. They take no room of their own, so it is never weighed. */
export const HELD = "held";

/** Nothing, where the bytes are gone. `file` is given when no other name leads to them. */
export type Held = { parts: Iterable<Uint8Array>; file?: string } | undefined;

/** How many more files this process may hold open, for all of its sessions. Each slows the start of every child a little. */
let descriptorsLeft: number | undefined;

function descriptorAllowance(): number {
  const limits = attempt(() => fs.readFileSync("/proc/self/limits", "latin1")) ?? "";
  return Math.min(2000, Number(/^Max open files +(\d+)/m.exec(limits)?.[1] ?? 8000) / 4);
}

function giveBack(descriptor: number): void {
  descriptorsLeft!++;
  fs.closeSync(descriptor);
}

export const isClone = (hold: string | undefined) => !!hold?.endsWith(".clone");
export const isLink = (hold: string | undefined) => !!hold?.endsWith(".link");

/** Removes the links that a killed session left to files which have another name, so that deleting those frees them. */
export function dropSpareLinks(folder: string): void {
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder).filter(isLink) : []) {
    if ((statsAt(join(folder, name))?.nlink ?? 0) > 1) fs.rmSync(join(folder, name), { force: true });
  }
}

export class Holds {
  readonly #descriptors = new Map<string, Descriptor>();
  /** The inode of each of our links, and how many lead to each inode. */
  readonly #linked = new Map<string, string>();
  readonly #linkCounts = new Map<string, number>();
  /** Devices from which a clone has failed. */
  readonly #unclonable = new Set<number>();
  readonly #stem = crypto.randomUUID().slice(0, 8);
  #count = 0;
  #retired: string[] = [];
  #repositories: string[] = [];

  constructor(private readonly folder: string) {}

  clone(path: string, { dev }: Sighting): string | undefined {
    // Deno would make a whole copy.
    if (runtime.name === "deno" || this.#unclonable.has(dev)) return undefined;
    const hold = this.#make("clone", (file) => fs.copyFileSync(raw(path), file, fs.constants.COPYFILE_FICLONE_FORCE));
    if (!hold && didSucceed(() => fs.accessSync(raw(path), fs.constants.R_OK))) this.#unclonable.add(dev);
    return hold;
  }

  /** Holds a file open, which no program can tell. It ends with this process, and blocks deletion on a remote disk. */
  open(path: string, { dev }: Sighting): string | undefined {
    descriptorsLeft ??= descriptorAllowance();
    if (descriptorsLeft < 1 || !(process.platform === "darwin" || isOnLocalDisk(path, dev))) return undefined;
    const descriptor = attempt(() => fs.openSync(raw(path), "r"));
    if (descriptor === undefined) return undefined;
    descriptorsLeft--;
    const hold = this.#name("open");
    this.#descriptors.set(hold, new Descriptor(descriptor, giveBack));
    return hold;
  }

  /** Holds a file by a hard link. That outlives a crash, but programs can tell: gzip refuses a file that has a second name. */
  link(path: string, seen: Sighting): string | undefined {
    const hold = this.#make("link", (file) => fs.linkSync(raw(path), file));
    if (!hold) return undefined;
    this.#linked.set(hold, inodeOf(seen));
    this.#linkCounts.set(inodeOf(seen), this.linksTo(seen) + 1);
    catchUpWith(path, seen);
    return hold;
  }

  /** Holds a `.git` folder as it is now. That is soon out of date, so it serves only until `dropRepositories`. */
  repository(path: string, room: number): string | undefined {
    return this.#make("repository", (folder) => {
      this.#repositories.push(folder);
      copyRepository(path, folder, room);
    });
  }

  /** Where a repository is held, if it still is. */
  folderOf({ hold }: Sighting): string | undefined {
    return hold && statsAt(join(this.folder, hold))?.isDirectory() ? join(this.folder, hold) : undefined;
  }

  dropRepositories(): void {
    for (const folder of this.#repositories.splice(0)) fs.rmSync(folder, { recursive: true, force: true });
  }

  /** How many of a file's names are ours. */
  linksTo(seen: Sighting): number {
    return this.#linkCounts.size > 0 ? this.#linkCounts.get(inodeOf(seen)) ?? 0 : 0;
  }

  /** The bytes that a file had at a sighting. */
  contentOf({ hold, size, mtimeMs }: Sighting): Held {
    if (!hold) return undefined;
    const [descriptor, file] = [this.#descriptors.get(hold)?.number, join(this.folder, hold)];
    const stats = descriptor === undefined ? statsAt(file) : fs.fstatSync(descriptor);
    if (stats?.size !== size || (!isClone(hold) && stats.mtimeMs !== mtimeMs)) return undefined;
    if (descriptor !== undefined) return { parts: partsOf(descriptor, { offset: 0, length: size }) };
    return { parts: partsOfFile(file, size), ...stats.nlink === 1 && { file } };
  }

  /** Lets go of a file that is still at its path. */
  release(path: string, seen: Sighting): void {
    if (!seen.hold) return;
    this.#letGo(seen.hold);
    if (isLink(seen.hold)) catchUpWith(path, seen);
    seen.hold = undefined;
  }

  /** Has the next sweep let go, by when the bytes have been backed up if they are needed. */
  retire(hold: string): void {
    this.#retired.push(hold);
  }

  sweep(): void {
    for (const hold of this.#retired.splice(0)) this.#letGo(hold);
  }

  close(): void {
    for (const hold of this.#descriptors.keys()) this.#letGo(hold);
  }

  #name(kind: string): string {
    return `${this.#stem}-${this.#count++}.${kind}`;
  }

  #make(kind: string, write: (file: string) => void): string | undefined {
    if (!fs.existsSync(this.folder)) fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const hold = this.#name(kind);
    return didSucceed(() => write(join(this.folder, hold))) ? hold : undefined;
  }

  #letGo(hold: string): void {
    const [descriptor, inode] = [this.#descriptors.get(hold), this.#linked.get(hold)];
    if (this.#descriptors.delete(hold)) descriptor!.close();
    else attempt(() => fs.unlinkSync(join(this.folder, hold)));
    if (inode === undefined) return;
    this.#linked.delete(hold);
    const others = this.#linkCounts.get(inode)! - 1;
    if (others > 0) this.#linkCounts.set(inode, others);
    else this.#linkCounts.delete(inode);
  }
}

const inodeOf = ({ dev, ino }: Sighting) => `${dev}-${ino}`;

/** A link that is made or removed moves the file's time of change, which must not pass for a write. */
function catchUpWith(path: string, seen: Sighting): void {
  const stats = attempt(() => statsAt(path));
  if (stats?.ino === seen.ino && stats.mtimeMs === seen.mtimeMs) seen.ctimeMs = stats.ctimeMs;
}
