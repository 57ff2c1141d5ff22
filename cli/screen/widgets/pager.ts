import { type Component, matchesKey } from "@earendil-works/pi-tui";
import { theme } from "../theme.ts";
import { isCancel } from "./choice-list.ts";
import { fit, spread } from "./layout.ts";

interface PagerOptions {
  title: string;
  /** The text in pieces, last piece first. Only as many are made as the user scrolls to. */
  pieces(width: number): Iterable<string[]>;
  /** Where it opens. */
  at: "start" | "end";
  /** The window's height. */
  rows(): number;
}

/** A text that takes the whole window, and leaves the scrollback as it was. */
export class Pager implements Component {
  readonly isPage = true;
  #made: { width: number; lines: string[]; rest: Iterator<string[]> } | undefined;
  /** How many lines lie below the window. */
  #below: number;

  constructor(private readonly options: PagerOptions, private readonly done: () => void) {
    this.#below = options.at === "start" ? Infinity : 0;
  }

  get #height(): number {
    return Math.max(1, this.options.rows() - 1);
  }

  handleInput(data: string): void {
    if (isCancel(data) || matchesKey(data, "ctrl+o") || matchesKey(data, "q")) return this.done();
    const page = this.#height;
    const moves = [["up", 1], ["down", -1], ["pageUp", page], ["pageDown", -page], ["space", -page]] as const;
    const distance = moves.find(([key]) => matchesKey(data, key))?.[1] ?? 0;
    this.#below = matchesKey(data, "end") ? 0 : Math.max(0, this.#below + distance);
    if (matchesKey(data, "home")) this.#below = Infinity;
  }

  render(width: number): string[] {
    const height = this.#height;
    const lines = this.#lastLines(this.#below + height, width);
    this.#below = Math.min(this.#below, Math.max(0, lines.length - height));
    const end = lines.length - this.#below;
    const shown = lines.slice(Math.max(0, end - height), end);
    const title = `  ${this.options.title}${this.#below > 0 ? ` · ${this.#below} more below` : ""}`;
    const foot = spread(theme.accent(title), theme.muted(fit("↑↓ PgUp PgDn · Esc close", width - 4)), width - 1);
    return [...shown, ...Array<string>(height - shown.length).fill(""), foot];
  }

  invalidate(): void {}

  /** At least this many lines from the end, if there are so many. */
  #lastLines(count: number, width: number): string[] {
    if (this.#made?.width !== width) {
      this.#made = { width, lines: [], rest: this.options.pieces(width)[Symbol.iterator]() };
    }
    const made = this.#made;
    const pieces = [made.lines];
    for (let length = made.lines.length; length < count;) {
      const next = made.rest.next();
      if (next.done) break;
      pieces.push(next.value);
      length += next.value.length;
    }
    return made.lines = pieces.reverse().flat();
  }
}
