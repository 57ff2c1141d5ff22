import { sha256 } from "#sha256";
import * as fs from "node:fs";
import { join } from "node:path";

/** Contents that a rewind may put back, a file each, named by hash. The oldest go when the folder is full. */
export class Backups {
  /** Oldest first. */
  readonly #sizes = new Map<string, number>();
  #bytes = 0;

  constructor(private readonly folder: string, private readonly maxBytes: number) {
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    const files = names.map((name) => ({ name, stats: fs.statSync(join(folder, name)) }));
    for (const { name, stats } of files.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs)) this.#note(name, stats.size);
  }

  /** Returns the name that it is kept under. */
  save(bytes: Uint8Array, content = sha256(bytes)): string {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    if (!this.read(content)) fs.writeFileSync(join(this.folder, content), bytes, { mode: 0o600 });
    this.#note(content, bytes.length);
    return content;
  }

  /** Undefined when it was never kept, has been dropped, or is damaged. */
  read(content: string): Uint8Array | undefined {
    const file = join(this.folder, content);
    if (!this.#sizes.has(content) || !fs.existsSync(file)) return undefined;
    const bytes = fs.readFileSync(file);
    return content.startsWith(`unread-${bytes.length}-`) || sha256(bytes) === content ? bytes : undefined;
  }

  trim(): void {
    for (const [content, size] of this.#sizes) {
      if (this.#bytes <= this.maxBytes) return;
      fs.rmSync(join(this.folder, content), { force: true });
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
