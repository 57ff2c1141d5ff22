// What the model says and thinks, as it streams.
import { plain } from "../../../../lib/protocol/plain.ts";
import { paletteKey, theme } from "../../theme.ts";
import { clean, fit, hang, oneLine, wrap } from "../../widgets/layout.ts";
import { isHighlighterLoaded, loadHighlighter } from "./highlight.ts";
import type { Block, Log } from "./log.ts";
import { cutAfterRows, cutSettled, markdownLines } from "./markdown.ts";

export interface Speech extends Block {
  /** All that has been appended. */
  readonly text: string;
  append(delta: string): void;
  finish(): void;
}

/** A word that is still being written can move to the next row, so the row before it stays live too. */
const LIVE_ROWS = 2;

/** Some of an answer. Its code waits for the grammars, so that it is never drawn for good without colour. */
class Passage implements Block {
  isFinished = false;
  /** How much of the source has been drawn for good. */
  from = 0;
  #drawn: { key: string; source: string; lines: string[] } | undefined;

  constructor(public source: string, public isFirst: boolean, public isTight: boolean) {}

  get needsHighlighter(): boolean {
    return !isHighlighterLoaded() && /(```|~~~)\w/.test(this.source);
  }

  get isDone(): boolean {
    return this.isFinished && !this.needsHighlighter;
  }

  restart(): void {
    this.from = 0;
  }

  lines(width: number, isUnfolded = false): string[] {
    const from = isUnfolded ? 0 : this.from;
    return hang(this.isFirst && from === 0 ? "● " : "  ", this.rows(this.source.slice(from), width - 2));
  }

  protected rows(source: string, width: number): string[] {
    const key = `${width} ${isHighlighterLoaded()} ${paletteKey()}`;
    if (this.#drawn?.key === key && this.#drawn.source === source) return this.#drawn.lines;
    const lines = markdownLines(plain(source).trimEnd(), width);
    this.#drawn = this.isDone ? undefined : { key, source, lines };
    return lines;
  }
}

/** An answer. It hands each finished passage to the log, so that only its end is drawn again as it grows. */
export class Answer extends Passage implements Speech {
  text = "";
  /** The number of rows at which a cut was last tried. */
  #tried = 0;

  constructor(private readonly log: Log, private readonly redraw: () => void) {
    super("", true, false);
  }

  append(delta: string): void {
    this.text += delta;
    this.source += delta.replaceAll("\r", "");
    if (this.needsHighlighter) loadHighlighter().then(this.redraw);
    if (this.isFinished || !delta.includes("\n")) return;
    for (let cut; (cut = cutSettled(this.source));) {
      const passage = new Passage(cut.settled, this.isFirst, this.isTight);
      Object.assign(passage, { isFinished: true, from: this.from });
      const from = Math.max(0, this.from - cut.settled.length);
      this.log.insert(passage, this, "before");
      Object.assign(this, { source: cut.rest, from, isFirst: false, isTight: cut.isInside });
    }
  }

  /** A live row that a narrower window pushes off its top can never be erased, so a paragraph leaves row by row. */
  takeFinal(width: number): string[] {
    const rest = this.source.slice(this.from);
    const rows = this.rows(rest, width - 2);
    const count = rows.length - LIVE_ROWS;
    const at = count > 0 && rows.length !== this.#tried && cutAfterRows(rest, rows, count, width - 2);
    this.#tried = at ? 0 : rows.length;
    if (!at) return [];
    const final = this.lines(width).slice(0, count);
    this.from += at;
    return final;
  }

  finish(): void {
    this.isFinished = true;
  }
}

const faint = (text: string) => theme.muted(theme.italic(text));

/** Reasoning: its last lines while it streams, and then its first line until it is unfolded. */
export class Reasoning implements Speech {
  text = "";
  isDone = false;

  append(delta: string): void {
    this.text += delta;
  }

  finish(): void {
    this.isDone = true;
  }

  lines(width: number, isUnfolded: boolean): string[] {
    if (!this.text.trim()) return [];
    return hang(theme.muted("∴ "), this.#rows(this.text.replaceAll("**", ""), width - 2, isUnfolded).map(faint));
  }

  #rows(text: string, width: number, isUnfolded: boolean): string[] {
    if (!this.isDone) return wrap(oneLine(text.slice(-4000)), width).slice(-3);
    return isUnfolded ? wrap(clean(text).trim(), width) : [fit(oneLine(text.slice(0, 2 * width)), width)];
  }
}
