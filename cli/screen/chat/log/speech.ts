// What the model says and thinks, as it streams.
import { plain } from "../../../../lib/protocol/plain.ts";
import { paletteKey, theme } from "../../theme.ts";
import { clean, fit, hang, oneLine, wrap } from "../../widgets/layout.ts";
import { isHighlighterLoaded, loadHighlighter } from "./highlight.ts";
import type { Block, Log } from "./log.ts";
import { cutSettled, markdownLines } from "./markdown.ts";

export interface Speech extends Block {
  /** All that has been appended. */
  readonly text: string;
  append(delta: string): void;
  finish(): void;
}

/** Some of an answer. Its code waits for the grammars, so that it is never drawn for good without colour. */
class Passage implements Block {
  isFinished = false;
  #drawn: { key: string; source: string; lines: string[] } | undefined;

  constructor(public source: string, public isFirst: boolean, public isTight: boolean) {}

  get needsHighlighter(): boolean {
    return !isHighlighterLoaded() && /(```|~~~)\w/.test(this.source);
  }

  get isDone(): boolean {
    return this.isFinished && !this.needsHighlighter;
  }

  lines(width: number): string[] {
    const { source } = this;
    const key = `${width} ${this.isFirst} ${isHighlighterLoaded()} ${paletteKey()}`;
    if (this.#drawn?.key === key && this.#drawn.source === source) return this.#drawn.lines;
    const lines = hang(this.isFirst ? "● " : "  ", markdownLines(plain(source).trimEnd(), width - 2));
    this.#drawn = this.isDone ? undefined : { key, source, lines };
    return lines;
  }
}

/** An answer. It hands each finished passage to the log, so that only its end is drawn again as it grows. */
export class Answer extends Passage implements Speech {
  text = "";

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
      passage.isFinished = true;
      this.log.insert(passage, this, "before");
      Object.assign(this, { source: cut.rest, isFirst: false, isTight: cut.isInside });
    }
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
