import xterm from "@xterm/headless";
import { tailOf } from "../../tools/text.ts";

export const SIZE = { columns: 120, rows: 40 };
const SCROLLBACK = 1000;
/** Of a flood, more than this would scroll out of reach before it was drawn. */
const BACKLOG_CHARS = 256 * 1024;

/** What a terminal shows, and what has changed on it since it was last looked at. */
export class Screen {
  readonly #terminal = new xterm.Terminal({
    cols: SIZE.columns,
    rows: SIZE.rows,
    scrollback: SCROLLBACK,
    allowProposedApi: true,
    logLevel: "off",
  });
  #backlog = "";
  #drawing: Promise<void> | undefined;
  /** Follows the row that was at the top at the last look, as it scrolls away. */
  #top: { line: number; dispose(): void } | undefined;
  #seen: string[] = [];

  /** `answer` gets the terminal's own replies, as when a program asks where the cursor is. */
  constructor(private readonly mask: (text: string) => string, answer: (reply: string) => void) {
    this.#terminal.onData(answer);
  }

  /** Resolves once the text is drawn. */
  write(text: string): Promise<void> {
    this.#backlog = tailOf(this.#backlog + this.mask(text), BACKLOG_CHARS);
    return this.#drawing ??= this.#draw();
  }

  get drawn(): Promise<void> | undefined {
    return this.#drawing;
  }

  get isFullScreen(): boolean {
    return this.#buffer.type === "alternate";
  }

  get wantsApplicationKeys(): boolean {
    return this.#terminal.modes.applicationCursorKeysMode;
  }

  /** What stands ahead of the cursor, on its row. */
  get prompt(): string {
    const { baseY, cursorY, cursorX } = this.#buffer;
    return this.#buffer.getLine(baseY + cursorY)?.translateToString(false, 0, cursorX) ?? "";
  }

  /** The screen. `withScrolled` puts the new lines that have scrolled off it first. */
  text(withScrolled = false): string {
    const lines = this.#linesFrom(withScrolled ? this.#topRow : this.#buffer.baseY);
    const scrolled = withScrolled ? lines.length - this.#linesFrom(this.#buffer.baseY).length : 0;
    const shown = lines.filter((line, at) => at >= scrolled || line !== this.#seen[at]);
    return shown.map((line) => line.trimEnd()).join("\n").replace(/^\n+/, "").trimEnd();
  }

  /** The lines that differ from the last look. Of one that has only grown, just its new end. */
  changes(): string {
    return this.#linesFrom(this.#topRow).flatMap((line, at) => {
      const old = this.#seen[at] ?? "";
      if (line.trimEnd() === old.trimEnd()) return [];
      return line.startsWith(old) ? line.slice(old.length) : line;
    }).join("\n");
  }

  noteLook(): void {
    this.#top?.dispose();
    this.#top = this.isFullScreen ? undefined : this.#terminal.registerMarker(-this.#buffer.cursorY);
    this.#seen = this.#linesFrom(this.#buffer.baseY);
  }

  /** What text alone does not show: where the cursor is in a full-screen program, and what a menu has selected. */
  marks(): string[] {
    const { baseY, cursorX, cursorY } = this.#buffer;
    const highlighted = Array.from({ length: SIZE.rows }, (_, row) => this.#inverseIn(baseY + row)).filter(Boolean);
    return [
      ...this.isFullScreen ? [`Cursor: row ${cursorY + 1}, column ${cursorX + 1}`] : [],
      ...highlighted.length > 0 && highlighted.length < 5 ? [`Highlighted: ${highlighted.join(" | ")}`] : [],
    ];
  }

  get #buffer() {
    return this.#terminal.buffer.active;
  }

  get #topRow(): number {
    return this.isFullScreen ? 0 : Math.min(this.#buffer.baseY, Math.max(0, this.#top?.line ?? 0));
  }

  async #draw(): Promise<void> {
    while (this.#backlog) {
      const text = this.#backlog;
      this.#backlog = "";
      await new Promise<void>((resolve) => this.#terminal.write(text, resolve));
    }
    this.#drawing = undefined;
  }

  /** Rows that wrap are joined, so that a secret is whole when it is masked. */
  #linesFrom(first: number): string[] {
    const lines: string[] = [];
    let row = first;
    while (row > 0 && this.#buffer.getLine(row)?.isWrapped) row--;
    for (let line; (line = this.#buffer.getLine(row)) && row < this.#buffer.length; row++) {
      const text = line.translateToString(true);
      lines.push(line.isWrapped && lines.length > 0 ? lines.pop() + text : text);
    }
    return this.mask(lines.join("\n")).split("\n");
  }

  #inverseIn(row: number): string {
    const [line, cell] = [this.#buffer.getLine(row), this.#buffer.getNullCell()];
    let text = "";
    for (let column = 0; line && column < SIZE.columns; column++) {
      if (line.getCell(column, cell)?.isInverse()) text += cell.getChars();
    }
    text = text.trim();
    // One letter is a drawn cursor. Part of a secret could not be masked by itself, but is not in the masked line.
    return text.length > 1 && this.#linesFrom(row)[0]?.includes(text) ? text : "";
  }
}
