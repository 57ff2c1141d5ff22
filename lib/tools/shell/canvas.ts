// deno-lint-ignore-file no-control-regex
// A terminal emulator would wrap long lines, and is a hundred times too slow for a command that prints a gigabyte.
import { plain } from "../../protocol/plain.ts";

const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/;
const MOVE = /\r(?!\n)|\x08|\x1b\[(\d*)([A-GJK])/g;
/** An ending that the next piece may complete. */
const UNFINISHED = /(?:\r|\x1b(?:\[[0-?]*|\][^\x07\x1b\n]*\x1b?|[ -/]*))$/;
const LONGEST_SEQUENCE = 512;
const FARTHEST_MOVE = 1000;

/** Lines of any width that a program draws on, as it does to redraw a progress bar. */
export class Canvas {
  /** The line that the cursor is on. */
  line = "";
  /** The most lines that the program has gone back up. */
  reach = 0;
  /** Whether the cursor has moved back on this line. */
  isRedrawn = false;
  #above = "";
  #below: string[] = [];
  #column = 0;
  #climbed = 0;
  #unfinished = "";

  /** `mask` sees a line before it is drawn over, since what is left of a secret could not be recognised later. */
  constructor(private readonly mask: (line: string) => string) {}

  /** All that has not been taken. */
  get text(): string {
    return this.#above + [this.line, ...this.#below].join("\n");
  }

  write(piece: string): void {
    const whole = this.#unfinished + piece;
    this.#unfinished = UNFINISHED.exec(whole.slice(-LONGEST_SEQUENCE))?.[0] ?? "";
    const text = whole.slice(0, whole.length - this.#unfinished.length);
    if (!CONTROL.test(text)) return this.#print(text);
    let drawn = 0;
    for (const move of text.matchAll(MOVE)) {
      this.#print(plain(text.slice(drawn, move.index)));
      this.#move(move[2] ?? (move[0] === "\r" ? "G" : "D"), Math.min(FARTHEST_MOVE, Number(move[1] ?? 0)));
      drawn = move.index + move[0].length;
    }
    this.#print(plain(text.slice(drawn)));
  }

  /** Removes the lines above the cursor, but for the last `kept` of them, within `keptChars`. */
  takeLines(kept = 0, keptChars = Infinity): string {
    let end = this.#above.length;
    for (let line = 0; line < kept && end > 0; line++) {
      const start = this.#startOfLineBefore(end);
      if (this.#above.length - start > keptChars) break;
      end = start;
    }
    const taken = this.#above.slice(0, end);
    this.#above = this.#above.slice(end);
    return taken;
  }

  /** Removes the cursor's line, and leaves `rest` in its place. */
  restartLine(rest: string): void {
    [this.line, this.#column] = [rest, rest.length];
  }

  toBottom(): void {
    while (this.#below.length > 0) this.#down();
  }

  #print(text: string): void {
    let start = 0;
    for (let end; (end = text.indexOf("\n", start)) >= 0;) {
      this.#overwrite(text.slice(start, end));
      this.#down();
      this.#column = 0;
      start = end + 1;
      if (this.#below.length > 0 || this.line) continue;
      const lastStart = text.lastIndexOf("\n") + 1;
      this.#above += text.slice(start, lastStart);
      start = lastStart;
    }
    this.#overwrite(text.slice(start));
  }

  #overwrite(text: string): void {
    if (!text) return;
    const end = this.#column + text.length;
    this.line = this.line.slice(0, this.#column).padEnd(this.#column) + text + this.line.slice(end);
    this.#column = end;
  }

  /** Does what the letter of a control sequence stands for. */
  #move(letter: string, number: number): void {
    const times = Math.max(1, number);
    const masked = this.mask(this.line);
    if (this.#column === this.line.length) this.#column = masked.length;
    this.line = masked;
    if ("AF".includes(letter)) {
      for (let time = 0; time < times; time++) this.#up();
    }
    if ("BE".includes(letter)) {
      for (let time = 0; time < times && this.#below.length > 0; time++) this.#down();
    }
    if ("EF".includes(letter)) this.#column = 0;
    if (letter === "C") this.#column += times;
    if (letter === "D") this.#column = Math.max(0, this.#column - times);
    if (letter === "G") this.#column = times - 1;
    if (letter === "K") this.#erase(number);
    // Clearing the whole screen is left out: what it would wipe has not been read.
    if (letter === "J" && number === 0) {
      this.#erase(0);
      this.#below = [];
    }
    this.isRedrawn = true;
  }

  /** 0 erases from the cursor on, 1 up to it, and 2 the whole line. */
  #erase(part: number): void {
    const after = part === 1 ? this.line.slice(this.#column + 1) : "";
    this.line = part === 0 ? this.line.slice(0, this.#column) : after && after.padStart(this.line.length);
  }

  #up(): void {
    this.reach = Math.max(this.reach, ++this.#climbed);
    if (!this.#above) return;
    const start = this.#startOfLineBefore(this.#above.length);
    this.#below.unshift(this.line);
    this.line = this.mask(this.#above.slice(start, -1));
    this.#above = this.#above.slice(0, start);
  }

  #down(): void {
    this.#above += `${this.line}\n`;
    this.line = this.#below.shift() ?? "";
    this.#climbed = 0;
    this.isRedrawn = false;
  }

  #startOfLineBefore(end: number): number {
    return end < 2 ? 0 : this.#above.lastIndexOf("\n", end - 2) + 1;
  }
}
