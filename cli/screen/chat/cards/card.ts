import { decodePrintableKey, matchesKey } from "@earendil-works/pi-tui";
import { theme } from "../../theme.ts";
import { isHighlighterLoaded } from "../log/highlight.ts";

/** The editor's draft. Typing goes on into it while a card waits, so that no word is lost or taken for an answer. */
export interface Words {
  readonly text: string;
  /** Adds a character or a paste, or deletes backwards. Other keys are ignored. */
  edit(data: string): void;
  /** Gives the words and empties the draft. */
  take(): string;
}

/** An ask, drawn in the editor's place. */
export interface Card {
  handleInput(data: string): void;
  render(width: number, height: number): string[];
  /** It is going away, so a key that still waits for its pause is text. */
  withdraw(): void;
}

/** The character that a key types, in any of the keyboard protocols. */
export const characterOf = (data: string): string | undefined =>
  decodePrintableKey(data) ?? (/^\P{Cc}+$/u.test(data) ? data : undefined);

export const pointed = (isPointedAt: boolean, text: string) =>
  isPointedAt ? theme.accent(theme.bold(`❯ ${text}`)) : `  ${text}`;

/** A window on lines too many for a card. They are made once for each width. */
export class Scroller {
  #top = 0;
  #height = 1;
  #made: { key: string; lines: string[] } | undefined;

  constructor(private readonly make: (width: number) => string[]) {}

  /** Says whether the key was one of its own. */
  handleInput(data: string): boolean {
    const direction = Number(matchesKey(data, "pageDown")) - Number(matchesKey(data, "pageUp"));
    this.#top += direction * this.#height;
    return direction !== 0;
  }

  render(width: number, room: number): string[] {
    const key = `${width} ${isHighlighterLoaded()}`;
    if (this.#made?.key !== key) this.#made = { key, lines: this.make(width) };
    const { lines } = this.#made;
    this.#height = Math.max(1, room - 1);
    if (lines.length <= this.#height + 1) return lines;
    this.#top = Math.max(0, Math.min(this.#top, lines.length - this.#height));
    const end = this.#top + this.#height;
    const position = `Lines ${this.#top + 1}-${end} of ${lines.length} · PgUp and PgDn scroll`;
    return [...lines.slice(this.#top, end), theme.warning(position)];
  }
}
