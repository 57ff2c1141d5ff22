import { type Component, Input, type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { escapeRegex } from "../../../lib/protocol/escape-regex.ts";
import { plain } from "../../../lib/protocol/plain.ts";
import type { Screen } from "../terminal.ts";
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
  /** One more key, which acts on what is shown. */
  action?: { key: KeyId; hint: string; run(): void };
}

/** Shows a text on a page, until the user closes it. */
export function showPage({ dialogs, tui }: Screen, page: Pick<PagerOptions, "title" | "pieces" | "at">) {
  return dialogs.custom((done) => new Pager({ ...page, rows: () => tui.terminal.rows }, done));
}

/** A text that takes the whole window, and leaves the scrollback as it was. */
export class Pager implements Component {
  readonly isPage = true;
  #made: { width: number; lines: string[]; rest: Iterator<string[]> } | undefined;
  /** How many lines lie below the window. */
  #below: number;
  #width = 80;
  /** Present while the user types what to find. */
  #field: Input | undefined;
  /** `line` is the match that was gone to last, counted from the end, since the text is made from there. */
  #find: { text: string; line: number; isMissing?: boolean } | undefined;

  constructor(private readonly options: PagerOptions, private readonly done: () => void) {
    this.#below = options.at === "start" ? Infinity : 0;
  }

  get #height(): number {
    return Math.max(1, this.options.rows() - 1);
  }

  /** Has the text made again. */
  reload(): void {
    this.#made = undefined;
  }

  handleInput(data: string): void {
    const { action } = this.options;
    if (this.#field) return this.#type(this.#field, data);
    if (action && matchesKey(data, action.key)) return void action.run();
    if (matchesKey(data, "n") || matchesKey(data, "shift+n")) return this.#seek(matchesKey(data, "n") ? 1 : -1);
    if (matchesKey(data, "/") || matchesKey(data, "ctrl+f")) {
      this.#field = Object.assign(new Input({ prompt: "  Find: " }), { focused: true });
      return;
    }
    if (isCancel(data) || matchesKey(data, "ctrl+o") || matchesKey(data, "q")) return this.done();
    const page = this.#height;
    const moves = [["up", 1], ["down", -1], ["pageUp", page], ["pageDown", -page], ["space", -page]] as const;
    const distance = moves.find(([key]) => matchesKey(data, key))?.[1] ?? 0;
    this.#below = matchesKey(data, "end") ? 0 : Math.max(0, this.#below + distance);
    if (matchesKey(data, "home")) this.#below = Infinity;
  }

  render(width: number): string[] {
    this.#width = width;
    const height = this.#height;
    const lines = this.#lastLines(this.#below + height, width);
    this.#below = Math.min(this.#below, Math.max(0, lines.length - height));
    const end = lines.length - this.#below;
    const start = Math.max(0, end - height);
    const shown = lines.slice(start, end).map((line, index) => this.#marked(line, lines.length - 1 - start - index));
    return [...shown, ...Array<string>(height - shown.length).fill(""), this.#foot(width)];
  }

  invalidate(): void {}

  #foot(width: number): string {
    if (this.#field) return this.#field.render(width)[0]!;
    const { title, action } = this.options;
    const missing = this.#find?.isMissing ? theme.warning(" · no more matches") : "";
    const left = theme.accent(`  ${title}${this.#below > 0 ? ` · ${this.#below} more below` : ""}`) + missing;
    const keys = [this.#find ? "n earlier · N later" : "↑↓ PgUp PgDn", "/ find", action?.hint, "Esc close"];
    return spread(left, theme.muted(fit(keys.filter(Boolean).join(" · "), width - 4)), width - 1);
  }

  #type(field: Input, data: string): void {
    const isEnter = matchesKey(data, "enter");
    if (!isEnter && !isCancel(data)) return field.handleInput(data);
    const text = isEnter && field.getValue().toLowerCase();
    this.#field = undefined;
    this.#find = text ? { text, line: this.options.at === "end" ? this.#below - 1 : -1 } : undefined;
    this.#seek(1);
  }

  /** Goes to the next match towards the start, or with -1 towards the end, and puts it in the middle of the window. */
  #seek(step: number): void {
    const find = this.#find;
    if (!find) return;
    let lines: string[] = [];
    for (let at = find.line + step; at >= 0; at += step) {
      if (at >= lines.length) lines = this.#lastLines(2 * at + this.#height, this.#width);
      if (at >= lines.length) break;
      if (!plain(lines.at(-1 - at)!).toLowerCase().includes(find.text)) continue;
      this.#find = { text: find.text, line: at };
      this.#below = Math.max(0, at - Math.floor(this.#height / 2));
      return;
    }
    find.isMissing = true;
  }

  /** A line that holds a match gives up its own colours, so that the match stands out. */
  #marked(line: string, fromEnd: number): string {
    const find = this.#find;
    if (!find || !plain(line).toLowerCase().includes(find.text)) return line;
    const pattern = new RegExp(escapeRegex(find.text), "gi");
    const style = fromEnd === find.line ? theme.warning : String;
    return plain(line).replace(pattern, (match) => theme.inverse(style(match)));
  }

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
