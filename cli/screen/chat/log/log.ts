import { keyName } from "../../keys.ts";
import { paletteKey, theme } from "../../theme.ts";

/** One thing in the conversation. */
export interface Block {
  /** Whether its lines are final. */
  readonly isDone: boolean;
  /** Whether it goes on from the block before, with no blank line between. */
  readonly isTight?: boolean;
  lines(width: number, isUnfolded: boolean): string[];
  /** Says that another block has come after it. */
  seal?(): void;
  /** Gives up the first lines of a block that is not done, where they are final. `lines` then leaves them out. */
  takeFinal?(width: number): string[];
  /** Has `lines` give those again. */
  restart?(): void;
}

/** A long history is drawn from this many blocks before its end. */
const MAX_BACKLOG = 300;

const spaced = (block: Block, lines: string[]) => lines.length === 0 || block.isTight ? lines : ["", ...lines];

/** The conversation's blocks. Each is drawn for good once it, and all before it, are done. */
export class Log {
  #blocks: Block[] = [];
  /** How many blocks have been drawn for good. */
  #written = 0;
  /** Whether the next block's first lines have been drawn for good. */
  #isBegun = false;
  /** The lines of blocks that are done, and wait behind one that is not. */
  #waiting = new Map<Block, { key: string; lines: string[] }>();

  get last(): Block | undefined {
    return this.#blocks.at(-1);
  }

  add(block: Block): void {
    this.last?.seal?.();
    this.#blocks.push(block);
  }

  /** Puts a block next to one that has not been drawn for good. */
  insert(block: Block, neighbour: Block, side: "before" | "after"): void {
    this.#blocks.splice(this.#blocks.lastIndexOf(neighbour) + Number(side === "after"), 0, block);
  }

  clear(): void {
    this.#blocks = [];
    this.rewrite();
  }

  /** Has everything drawn again, on an empty window. */
  rewrite(): void {
    [this.#written, this.#isBegun] = [0, false];
    for (const block of this.#blocks) block.restart?.();
    this.#waiting.clear();
  }

  /** Every block's lines in full, from the last block back. */
  *unfolded(width: number): Generator<string[]> {
    for (const block of this.#blocks.toReversed()) yield spaced(block, block.lines(width, true));
  }

  takeSettled(width: number): string[] {
    const taken: string[][] = [];
    if (this.#blocks.length - this.#written > MAX_BACKLOG && this.#blocks[this.#written]!.isDone) {
      this.#written = this.#blocks.length - MAX_BACKLOG;
      taken.push(["", theme.muted(`  … earlier messages are not drawn; ${keyName("transcript")} shows them`)]);
    }
    while (this.#blocks[this.#written]?.isDone) {
      const block = this.#blocks[this.#written]!;
      taken.push(this.#linesOf(block, width));
      this.#waiting.delete(block);
      this.#written++;
      this.#isBegun = false;
    }
    const next = this.#blocks[this.#written];
    const final = next?.takeFinal?.(width) ?? [];
    if (final.length > 0) taken.push(this.#isBegun ? final : spaced(next!, final));
    this.#isBegun ||= final.length > 0;
    return taken.flat();
  }

  /** The blocks that have not been drawn for good. */
  live(width: number): string[] {
    const first = Math.max(this.#written, this.#blocks.length - MAX_BACKLOG);
    return this.#blocks.slice(first).flatMap((block) => this.#linesOf(block, width));
  }

  #linesOf(block: Block, width: number): string[] {
    const kept = this.#waiting.get(block);
    const key = `${width} ${paletteKey()}`;
    if (kept?.key === key) return kept.lines;
    const own = block.lines(width, false);
    const lines = this.#isBegun && block === this.#blocks[this.#written] ? own : spaced(block, own);
    if (block.isDone) this.#waiting.set(block, { key, lines });
    return lines;
  }
}
