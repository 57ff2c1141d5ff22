import { counted } from "../protocol/words.ts";
import { Masker } from "./secrets.ts";
import { SpillFile } from "./spill-file.ts";
import { headOf, tailOf } from "./text.ts";
import type { ToolEnvOptions } from "./tool-env.ts";

/** The most characters of one tool's output that the model is sent, unless it asks for another limit. */
export const MAX_OUTPUT_CHARS = 30_000;

/** The most characters of a file that one Read gives. */
export const MAX_PAGE_CHARS = 80_000;

/** A cut moves this far, at most, to fall between lines. */
const LINE_REACH = 200;

type Storage = Pick<ToolEnvOptions, "secrets" | "spillFolder" | "retentionDays" | "outputRoom">;

/** A limit on a result's characters, lowered to what the model's window has room for. */
export const roomFor = (limit: number, { outputRoom }: Pick<Storage, "outputRoom">): number =>
  Math.min(limit, outputRoom?.() ?? Infinity);

export interface Excerpted {
  text: string;
  /** Where the whole was saved, when `text` is only its head and tail. */
  file?: string;
}

function lineEndsIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Collects output of any length in bounded memory, with secrets masked. */
export class Excerpt {
  readonly #masker: Masker;
  #head = "";
  /** Everything, until the limit is passed. */
  #tail = "";
  #length = 0;
  /** Counted only once the limit is passed. */
  #lineEnds = 0;
  #spill: SpillFile | undefined;
  readonly #limit: number;

  constructor(private readonly storage: Storage, limit = MAX_OUTPUT_CHARS) {
    this.#limit = roomFor(limit, storage);
    this.#masker = new Masker(storage.secrets);
  }

  push(text: string): void {
    this.#keep(this.#masker.push(text));
  }

  /** The latest line that is not blank. */
  get lastLine(): string {
    return tailOf(this.#tail.trimEnd(), LINE_REACH).split(/[\r\n]/).at(-1)!;
  }

  finish(): Excerpted {
    this.#keep(this.#masker.finish());
    if (!this.#spill) return { text: this.#tail.toWellFormed() };
    const headEnd = this.#head.lastIndexOf("\n") + 1;
    const head = headEnd > 0 && this.#head.length - headEnd < LINE_REACH ? this.#head.slice(0, headEnd) : this.#head;
    const tailStart = this.#tail.slice(0, -1).indexOf("\n") + 1;
    const tail = tailStart < LINE_REACH ? this.#tail.slice(tailStart) : this.#tail;
    const lines = this.#lineEnds - lineEndsIn(head) - lineEndsIn(tail);
    const amount = `${this.#length - head.length - tail.length} characters left out`;
    const gap = `[${amount}${lines > 0 ? `, in ${counted(lines, "line")}` : ""}. ${this.#spill.note}]`;
    return { text: `${head.replace(/\n$/, "")}\n${gap}\n${tail}`.toWellFormed(), file: this.#spill.path };
  }

  #keep(text: string): void {
    const half = Math.floor(this.#limit / 2);
    this.#length += text.length;
    this.#tail = this.#spill && text.length >= half ? text : this.#tail + text;
    if (this.#length <= this.#limit) return;
    this.#lineEnds += lineEndsIn(this.#spill ? text : this.#tail);
    if (this.#spill) {
      this.#spill.append(text);
    } else {
      this.#spill = new SpillFile(this.storage.spillFolder, this.storage.retentionDays);
      this.#spill.append(this.#tail);
      this.#head = headOf(this.#tail, half);
    }
    this.#tail = tailOf(this.#tail, half);
  }
}

/** A text with its secrets masked and, when it is long, cut to its head and tail. */
export function excerptOf(text: string, toolEnv: Storage): Excerpted {
  const excerpt = new Excerpt(toolEnv);
  excerpt.push(text);
  return excerpt.finish();
}
