import { CURSOR_MARKER, decodePrintableKey, matchesKey } from "@earendil-works/pi-tui";
import type { Screen, View } from "../terminal.ts";
import { theme } from "../theme.ts";
import { movedPointer } from "../widgets/choice-list.ts";
import { box, fit, hints, oneLine, pad } from "../widgets/layout.ts";
import { wordmark } from "../wordmark.ts";
import type { Notes } from "./notes.ts";

export interface HomeRow {
  label: string;
  detail: string;
  open(): void;
}

export interface HomeContent {
  /** The line under the wordmark. */
  caption: string;
  isSovereign: boolean;
  rows: HomeRow[];
  /** The page that Shift+→ leads to. */
  next: string;
}

interface HomeOptions {
  screen: Screen;
  notes: Notes;
  content(): HomeContent;
  /** Whether a dialog, or the work between two, has the screen. */
  isBusy(): boolean;
  /** The user has begun to type a prompt. `takeTyped` has the keys. */
  onType(): void;
  onLeave(way: "exit" | "right"): void;
}

const PASTE = "\x1b[200~";
const PLACEHOLDER = "Type a task, and it starts a new chat";
const LABEL_WIDTH = 24;
/** A smaller window gets the name in letters. */
const FOR_WORDMARK = { rows: 22, columns: 40 };

const printed = (key: string) => decodePrintableKey(key) ?? (/^\P{Cc}/u.test(key) ? key : "");

/** The first page: a short menu, and a line that starts a chat when it is typed on. */
export class Home implements View {
  #content: HomeContent | undefined;
  #index = 0;
  readonly #typed: string[] = [];

  constructor(private readonly options: HomeOptions) {}

  /** Hands over the keys that were typed for a chat that had not loaded yet. */
  takeTyped(): string[] {
    return this.#typed.splice(0);
  }

  handleInput(data: string): void {
    const { screen, isBusy, onType, onLeave } = this.options;
    if (this.#typed.length > 0 || printed(data) || data.startsWith(PASTE)) {
      if (this.#typed.push(data) > 1) return;
      // Loading the chat would hold the next frame back.
      screen.tui.renderNow();
      return onType();
    }
    if (isBusy()) return;
    const { rows } = this.#read();
    if (matchesKey(data, "enter")) rows[this.#index]?.open();
    else if (matchesKey(data, "shift+right")) onLeave("right");
    else if (matchesKey(data, "ctrl+d")) onLeave("exit");
    else this.#index = movedPointer(data, this.#index, rows.length) ?? this.#index;
  }

  render(width: number): string[] {
    const { screen, notes, isBusy } = this.options;
    const { caption, isSovereign, rows, next } = this.#read();
    const isRoomy = screen.tui.terminal.rows >= FOR_WORDMARK.rows && width >= FOR_WORDMARK.columns;
    const head = [
      ...isRoomy ? wordmark() : [`  ${theme.accent(theme.bold("Mercury"))}`],
      `  ${isSovereign ? theme.warning("Sovereign mode · ") : ""}${theme.muted(oneLine(caption))}`,
      "",
      ...notes.render(width),
    ];
    const typed = this.#typed.map(printed).join("");
    if (isBusy() && !typed) return head;
    return [
      ...head,
      ...rows.map((row, index) => fit(this.#line(row, index), width)),
      "",
      ...box("", [`${theme.accent("❯")} ${typed}${CURSOR_MARKER}${typed ? "" : theme.muted(PLACEHOLDER)}`], width),
      ...hints(["↑↓ move", "Enter open", `Shift+→ ${next}`, "Ctrl+C exit"], width),
    ];
  }

  /** Has the content read again. */
  invalidate(): void {
    this.#content = undefined;
  }

  #line({ label, detail }: HomeRow, index: number): string {
    const name = pad(label, LABEL_WIDTH);
    return (index === this.#index ? theme.accent(theme.bold(`❯ ${name}`)) : `  ${name}`) + theme.muted(oneLine(detail));
  }

  #read(): HomeContent {
    this.#content ??= this.options.content();
    this.#index = Math.min(this.#index, this.#content.rows.length - 1);
    return this.#content;
  }
}
