import { type Terminal, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { SEGMENT_RESET, TuiBase } from "@earendil-works/pi-tui/dist/tui.js";

/** One drawing: lines that scroll away for good, then the lines under them that may still change. */
export interface Frame {
  settled: readonly string[];
  live: readonly string[];
  /** Drawn on the alternate screen, which leaves the scrollback as it was. */
  isPage: boolean;
}

const SYNC = { begin: "\x1b[?2026h\x1b[?25l", end: "\x1b[?2026l" };
/** Erasing from the first column of the top row would make tmux copy the window into its history. */
const ERASE_DOWN = "\x1b[2K\x1b[2G\x1b[J\r";
/** Kitty, iTerm2 and sixel. */
const PICTURE_STARTS = ["\x1b_G", "\x1b]1337;", "\x1bP"];
const PAGE = { enter: "\x1b[?1049h\x1b[H\x1b[2J", leave: "\x1b[?1049l" };

/**
 * Writes settled lines once and forgets them, and redraws only the live lines that changed. The library's own
 * renderer walks the whole history for each frame, and wipes the scrollback when a line above the window changes.
 */
export class Canvas extends TuiBase {
  readonly mode = "regular";
  #shown: string[] = [];
  /** Where the real cursor is, counted from the first live line. */
  #cursor = { row: 0, col: 0 };
  #size = { columns: 0, rows: 0 };
  #isPage = false;
  #startsOver = false;

  constructor(terminal: Terminal, private readonly frame: (width: number) => Frame) {
    super(terminal, true);
  }

  /** Has the window's settled lines scroll away before any more are written. */
  startOver(): void {
    this.#startsOver = true;
  }

  protected doRender(): void {
    if (this.stopped) return;
    const { columns, rows } = this.terminal;
    const { settled, live, isPage } = this.frame(columns);
    let output = this.#adapt(columns, rows, isPage);
    if (this.#startsOver && !isPage) output += this.#scrollAway(rows);
    const lines = this.resolveFakeCursors(live.slice(-rows));
    const caret = this.extractCursorPosition(lines, rows);
    output += this.#paint(settled, lines.length > 0 ? lines : [""], columns);
    if (caret) output += `${this.#moveTo(caret.row, caret.col)}\x1b[?25h`;
    // With no line beneath the cursor, every terminal keeps it on its line through a change of size.
    else output += this.#moveTo(this.#shown.length - 1);
    this.terminal.write(SYNC.begin + output + SYNC.end);
  }

  protected override beforeTerminalStop(): void {
    this.terminal.write(this.getExitRestorePrefix());
    this.#isPage = false;
    this.#forget();
  }

  protected override getExitRestorePrefix(): string {
    return this.#isPage ? PAGE.leave : this.#moveTo(0) + ERASE_DOWN;
  }

  /** Erases the live lines when the window or the kind of view has changed. */
  #adapt(columns: number, rows: number, isPage: boolean): string {
    const isResized = columns !== this.#size.columns || rows !== this.#size.rows;
    if (!isResized && isPage === this.#isPage) return "";
    const output = this.#followReflow(columns, rows) + this.getExitRestorePrefix() + (isPage ? PAGE.enter : "");
    this.#size = { columns, rows };
    this.#isPage = isPage;
    this.#forget();
    return output;
  }

  /** Finds the cursor again, now that the terminal has wrapped the lines that no longer fit. */
  #followReflow(columns: number, rows: number): string {
    const heightOf = (lines: string[]) =>
      lines.reduce((sum, line) => sum + (Math.ceil(visibleWidth(line) / columns) || 1), 0);
    const { row, col } = this.#cursor;
    const below = heightOf(this.#shown.slice(row + 1));
    this.#cursor.row = heightOf(this.#shown.slice(0, row)) + Math.floor(col / columns);
    if (this.#isPage || below <= 0 || rows < this.#size.rows) return "";
    // xterm.js lets the cursor slip down when lines beneath it wrap. A move down stops at the window's foot either way.
    this.#cursor.row += below;
    return `\x1b[${below}B`;
  }

  #scrollAway(rows: number): string {
    const output = `${this.#moveTo(0)}${ERASE_DOWN}${"\n".repeat(rows - 1)}\x1b[H`;
    this.#startsOver = false;
    this.#forget();
    return output;
  }

  #paint(settled: readonly string[], live: string[], columns: number): string {
    const lines = [...settled, ...live];
    let output = "";
    for (const [row, line] of lines.entries()) {
      if (line !== this.#shown[row]) output += `${this.#moveTo(row)}\x1b[2K${this.#fitted(line, columns)}`;
    }
    if (lines.length < this.#shown.length) output += this.#moveTo(lines.length) + ERASE_DOWN;
    this.#cursor.row -= settled.length;
    this.#shown = live;
    // The next erasure starts from the cursor, so it never rests among the settled lines.
    return this.#cursor.row < 0 ? output + this.#moveTo(0) : output;
  }

  #fitted(line: string, columns: number): string {
    if (PICTURE_STARTS.some((start) => line.includes(start))) return line;
    return this.prepareTextLine(visibleWidth(line) > columns ? truncateToWidth(line, columns, "…") : line)
      + SEGMENT_RESET;
  }

  /** Goes down by line feeds, which scroll at the foot of the window where a cursor move would stop. */
  #moveTo(row: number, col = 0): string {
    const distance = row - this.#cursor.row;
    this.#cursor = { row, col };
    const vertical = distance < 0 ? `\x1b[${-distance}A` : "\n".repeat(distance);
    return `${vertical}\x1b[${col + 1}G`;
  }

  #forget(): void {
    this.#shown = [];
    this.#cursor = { row: 0, col: 0 };
  }
}
