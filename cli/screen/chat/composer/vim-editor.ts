import { type Editor, matchesKey } from "@earendil-works/pi-tui";
import { characterOf } from "../cards/card.ts";
import { type Buffer, Vim } from "./vim.ts";

const KEYS = { left: "\x1b[D", right: "\x1b[C", up: "\x1b[A", down: "\x1b[B", delete: "\x1b[3~" };

/** Vim's keys on the library's editor. That has no way to place its caret, so it is driven by keys of its own. */
export class VimEditor {
  readonly vim = new Vim();
  /** What the mark of each long paste stood for, since the editor forgets that when the mark is deleted. */
  #undone = new Map<string, string>();

  constructor(private readonly editor: Editor) {}

  /** Says whether the key was vim's. Esc is, except in normal mode, where it interrupts as ever. */
  takes(data: string): boolean {
    const { vim, editor } = this;
    const key = characterOf(data);
    if (matchesKey(data, "escape") && (vim.isInserting || vim.isPending)) this.#apply(vim.escape(this.#buffer));
    else if (vim.isInserting) return false;
    else if (matchesKey(data, "backspace")) this.#apply(vim.press("h", this.#buffer));
    else if (key === undefined) return false;
    else if (!vim.isPending && (key === "j" || key === "k")) editor.handleInput(key === "j" ? KEYS.down : KEYS.up);
    else if (!vim.isPending && editor.getText() === "" && "/!@?".includes(key)) return !(vim.isInserting = true);
    else this.#apply(vim.press(key, this.#buffer));
    return true;
  }

  get #buffer(): Buffer {
    const { line, col } = this.editor.getCursor();
    const at = this.editor.getLines().slice(0, line).reduce((sum, { length }) => sum + length + 1, col);
    return { text: this.editor.getText(), at };
  }

  /** Changes only what differs, so that the marks of long pastes elsewhere keep what they stand for. */
  #apply({ text, at }: Buffer): void {
    const { editor } = this;
    const old = editor.getText();
    const whole = this.#undone.get(text);
    if (text !== old && whole) return editor.setText(whole);
    if (text !== old) {
      if (editor.getExpandedText() !== old) this.#undone.set(old, editor.getExpandedText());
      let [head, tail] = [0, 0];
      while (head < old.length && old[head] === text[head]) head++;
      this.#moveTo(head);
      head = this.#buffer.at;
      while (tail < Math.min(old.length, text.length) - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
      while (editor.getText().length > head + tail) editor.handleInput(KEYS.delete);
      editor.insertTextAtCursor(text.slice(head, text.length - (editor.getText().length - head)));
    }
    this.#moveTo(at);
  }

  /** Rests at the offset, or at the start of the character or mark that holds it. */
  #moveTo(offset: number): void {
    const step = (key: string) => {
      const { at } = this.#buffer;
      this.editor.handleInput(key);
      return this.#buffer.at !== at;
    };
    while (this.#buffer.at < offset && step(KEYS.right));
    while (this.#buffer.at > offset && step(KEYS.left));
  }
}
