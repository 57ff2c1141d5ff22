import { sha256 } from "#sha256";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, didSucceed } from "../../../protocol/errors.ts";
import type { Held } from "./holds.ts";
import { beginsWith, partsOfFile } from "./parts.ts";
import { foldersAbove, unreadFacts } from "./state.ts";

/**
 * How many bytes the backups of unread files may take, when `used` are taken: a quarter of what the disk would have
 * free without them. They are large or many, and often an only copy, so a fixed cap would lose what matters most.
 */
export function bulkAllowance(folder: string, used: number): number {
  const stats = attempt(() => fs.statfsSync([folder, ...foldersAbove(folder)].find((each) => fs.existsSync(each))!));
  return ((stats ? stats.bavail * stats.bsize : 0) + used) / 4;
}

/** The folder, beside the backups, of the repositories that calls deleted. */
export const REPOSITORIES = "repositories";

/** Sizes by name, the oldest first. */
class Shelf {
  readonly sizes = new Map<string, number>();
  bytes = 0;

  put(content: string, size: number): void {
    this.remove(content);
    this.sizes.set(content, size);
    this.bytes += size;
  }

  remove(content: string): void {
    this.bytes -= this.sizes.get(content) ?? 0;
    this.sizes.delete(content);
  }
}

/** Contents that a rewind may put back, a file each, named by hash if they were read. The oldest make room. */
export class Backups {
  readonly #read = new Shelf();
  /** Files that were too large or too many to read. They have a cap of their own. */
  readonly #bulk = new Shelf();

  constructor(private readonly folder: string, private readonly maxBytes: number) {
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    const files = names.map((name) => ({ name, stats: fs.statSync(this.pathOf(name)) }));
    for (const { name, stats } of files.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs)) this.#note(name, stats.size);
  }

  get bytes(): number {
    return this.#read.bytes + this.#bulk.bytes;
  }

  /** How many more bytes the disk can spare. */
  get diskRoom(): number {
    return bulkAllowance(this.folder, 0);
  }

  /** How many bytes of unread files can be kept. */
  get bulkRoom(): number {
    return Math.max(this.maxBytes, bulkAllowance(this.folder, this.#bulk.bytes));
  }

  pathOf(content: string): string {
    return join(this.folder, content);
  }

  /** Returns the name that it is kept under. */
  save(bytes: Uint8Array): string {
    return this.saveParts(sha256(bytes), bytes.length, () => [bytes]);
  }

  /** Returns the name that it is kept under. Files that were not read may look alike, so theirs gains a digest. */
  saveParts(known: string, size: number, parts: () => Iterable<Uint8Array>): string {
    const content = unreadFacts(known)
      ? `${known}@${sha256(Array.from(parts(), (part) => sha256(part)).join())}`
      : known;
    if (!this.has(content)) this.#write(content, parts());
    this.#note(content, size);
    return content;
  }

  /** Keeps an unread file under a name of its own, with no copy where it has no other name. Says whether it could. */
  saveHeld(content: string, held: Held): boolean {
    const { size } = unreadFacts(content)!;
    if (!this.has(content)) {
      if (!held || (size > this.maxBytes && size > this.bulkRoom)) return false;
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      const { file, parts } = held;
      const target = this.pathOf(content);
      if (file && didSucceed(() => fs.linkSync(file, target))) {
        attempt(() => fs.utimesSync(target, new Date(), new Date()));
      } else if (!didSucceed(() => this.#write(content, parts))) {
        fs.rmSync(target, { force: true });
        return false;
      }
    }
    this.#note(content, size);
    return true;
  }

  /** Takes over a held repository, and returns where it is kept. */
  saveRepository(held: string): string {
    const kept = join(dirname(this.folder), REPOSITORIES, basename(held));
    fs.mkdirSync(dirname(kept), { recursive: true, mode: 0o700 });
    fs.renameSync(held, kept);
    return kept;
  }

  /** No when it was never kept, has been dropped, or is damaged. */
  has(content: string): boolean {
    const stats = fs.statSync(this.pathOf(content), { throwIfNoEntry: false });
    const unread = unreadFacts(content);
    return !!stats && (unread ? unread.size === stats.size : sha256(this.read(content)) === content);
  }

  /** Whether a file of the same size as an unread content has its very bytes, as far as a backup tells. */
  isAt(path: string, content: string): boolean {
    return !this.has(content) || beginsWith(path, partsOfFile(this.pathOf(content), unreadFacts(content)!.size));
  }

  read(content: string): Uint8Array {
    return fs.readFileSync(this.pathOf(content));
  }

  trim(): void {
    this.#trim(this.#read, this.maxBytes);
    if (this.#bulk.bytes > this.maxBytes) this.#trim(this.#bulk, this.bulkRoom);
  }

  #trim(shelf: Shelf, maxBytes: number): void {
    for (const content of shelf.sizes.keys()) {
      if (shelf.bytes <= maxBytes) return;
      fs.rmSync(this.pathOf(content), { force: true });
      shelf.remove(content);
    }
  }

  #write(content: string, parts: Iterable<Uint8Array>): void {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const descriptor = fs.openSync(this.pathOf(content), "w", 0o600);
    try {
      for (const part of parts) fs.writeFileSync(descriptor, part);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  #note(content: string, size: number): void {
    (unreadFacts(content) ? this.#bulk : this.#read).put(content, size);
  }
}
