import { sha256 } from "#sha256";
import * as fs from "node:fs";
import { join } from "node:path";
import { unreadFacts } from "./state.ts";

/** Contents that a rewind may put back, a file each, named by hash. The oldest go when the folder is full. */
export class Backups {
  /** Oldest first. */
  readonly #sizes = new Map<string, number>();
  #bytes = 0;

  constructor(private readonly folder: string, private readonly maxBytes: number) {
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    const files = names.map((name) => ({ name, stats: fs.statSync(this.pathOf(name)) }));
    for (const { name, stats } of files.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs)) this.#note(name, stats.size);
  }

  get bytes(): number {
    return this.#bytes;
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
    if (!this.has(content)) {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      fs.writeFileSync(this.pathOf(content), "", { mode: 0o600 });
      for (const part of parts()) fs.appendFileSync(this.pathOf(content), part);
    }
    this.#note(content, size);
    return content;
  }

  /** No when it was never kept, has been dropped, or is damaged. */
  has(content: string): boolean {
    const stats = fs.statSync(this.pathOf(content), { throwIfNoEntry: false });
    const unread = unreadFacts(content);
    return !!stats && (unread ? unread.size === stats.size : sha256(this.read(content)) === content);
  }

  read(content: string): Uint8Array {
    return fs.readFileSync(this.pathOf(content));
  }

  trim(): void {
    for (const [content, size] of this.#sizes) {
      if (this.#bytes <= this.maxBytes) return;
      fs.rmSync(this.pathOf(content), { force: true });
      this.#sizes.delete(content);
      this.#bytes -= size;
    }
  }

  #note(content: string, size: number): void {
    this.#bytes += size - (this.#sizes.get(content) ?? 0);
    this.#sizes.delete(content);
    this.#sizes.set(content, size);
  }
}
