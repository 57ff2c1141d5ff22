import { CURSOR_MARKER, Editor, matchesKey } from "@earendil-works/pi-tui";
import { existsSync } from "node:fs";
import type { Part } from "../../../../lib/protocol/messages.ts";
import { plain } from "../../../../lib/protocol/plain.ts";
import { absolutePath } from "../../../../lib/workspace/absolute-path.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { isKey } from "../../keys.ts";
import type { Screen } from "../../terminal.ts";
import { theme } from "../../theme.ts";
import { fit, oneLine } from "../../widgets/layout.ts";
import { characterOf, type Words } from "../cards/card.ts";
import { type CommandList, Completion } from "./completion.ts";
import type { History } from "./history.ts";
import { VimEditor } from "./vim-editor.ts";

interface ComposerOptions {
  screen: Screen;
  place: Place;
  commands: CommandList;
  history: History;
  draft?: Draft;
  onSubmit(text: string): void;
  /** Runs slow work, and shows its failure. */
  attempt(work: () => Promise<unknown>): void;
}

/** What waits in an editor. */
export interface Draft {
  text: string;
  /** By the mark that stands for each in the text. */
  images: Map<string, Part[]>;
}

/** How far back ↑ goes. The search goes further. */
const RECALLED = 100;
const PASTE = { start: "\x1b[200~", end: "\x1b[201~" };

const LIST_STYLES = {
  selectedPrefix: theme.accent,
  selectedText: theme.accent,
  description: theme.muted,
  scrollInfo: theme.muted,
  noMatch: theme.muted,
};

/** The image that a paste names, in the spellings that terminals give a dropped file. */
export function pastedImagePath(pasted: string, place: Place): string | undefined {
  const unquoted = pasted.trim().replace(/^(['"])(.*)\1$/, "$2");
  if (!/^([/~]|\w:\\).*\.(png|jpe?g|gif|webp)$/i.test(unquoted)) return undefined;
  return absolutePath(place.platform === "win32" ? unquoted : unquoted.replace(/\\(.)/g, "$1"), place);
}

/** The draft: a multi-line editor with history, completion and attached images. */
export class Composer implements Words {
  readonly #editor: Editor;
  readonly #completion: Completion;
  readonly images: Draft["images"];
  /** Set while a pasted image is being read. Keys must wait for it, or Enter would send the draft without it. */
  attaching: Promise<void> | undefined;
  #vim: VimEditor | undefined;

  constructor(private readonly options: ComposerOptions) {
    const { screen, place, commands, history, draft, onSubmit } = options;
    this.images = draft?.images ?? new Map();
    const styles = { borderColor: theme.border, selectList: LIST_STYLES };
    this.#editor = new Editor(screen.tui, styles, { paddingX: 2, autocompleteMaxVisible: 8 });
    this.#editor.focused = true;
    this.#completion = new Completion(place, commands);
    this.#editor.setAutocompleteProvider(this.#completion);
    for (const entry of history.load().slice(-RECALLED)) this.#editor.addToHistory(plain(entry));
    this.restore(draft?.text ?? "");
    this.#editor.onSubmit = (text) => onSubmit(this.#remembered(text));
  }

  /** As it is shown, with a mark for each long paste. */
  get text(): string {
    return this.#editor.getText();
  }

  /** Whether the list of completions is open. One that quick typing has left behind does not count. */
  get isCompleting(): boolean {
    return this.#editor.isShowingAutocomplete() && this.#completion.draft === this.text;
  }

  get #hasStaleList(): boolean {
    return this.#editor.isShowingAutocomplete() && !this.isCompleting;
  }

  setVim(isOn: boolean): void {
    this.#vim = isOn ? this.#vim ?? new VimEditor(this.#editor) : undefined;
  }

  /** Gives a key to vim, where that is on, and says whether it took it. */
  vimTakes(data: string): boolean {
    return this.#vim?.takes(data) ?? false;
  }

  /** Puts text ahead of whatever has been typed. */
  restore(text: string): void {
    this.#editor.setText([plain(text), this.#editor.getExpandedText()].filter(Boolean).join("\n"));
  }

  /** Empties the draft. It stays in the history. */
  take(): string {
    const text = this.#editor.getExpandedText().trim();
    this.#editor.setText("");
    return this.#remembered(text);
  }

  /** The images whose marks a text still holds. */
  imagesIn(text: string): Part[] {
    return [...this.images].flatMap(([mark, parts]) => text.includes(mark) ? parts : []);
  }

  edit(data: string): void {
    const isDeletion = (["backspace", "ctrl+w", "ctrl+u"] as const).some((key) => matchesKey(data, key));
    if (isDeletion || data.startsWith(PASTE.start)) this.handleInput(data);
    else this.#editor.insertTextAtCursor(characterOf(data) ?? "");
  }

  handleInput(data: string): void {
    const { attempt, place } = this.options;
    if (data.startsWith(PASTE.start)) this.#paste(data.slice(PASTE.start.length, -PASTE.end.length));
    else if (isKey(data, "send") && this.#hasStaleList) this.options.onSubmit(this.take());
    else if (isKey(data, "editOutside")) attempt(() => this.#editOutside());
    else if (isKey(data, "searchHistory")) attempt(() => this.#searchHistory());
    else if (isKey(data, "pasteImage")) this.#attach(import("./outside.ts").then((it) => it.clipboardImage(place)));
    else this.#editor.handleInput(data);
  }

  /** While text streams above an empty draft, the caret is drawn, and the real cursor is left to the canvas. */
  render(width: number, placeholder: string, isStreaming: boolean): string[] {
    const isShellLine = this.text.startsWith("!");
    this.#editor.borderColor = isShellLine ? theme.special : theme.border;
    const [top = "", first = "", ...others] = this.#editor.render(width);
    const hint = isStreaming ? theme.inverse(placeholder[0]!) + placeholder.slice(1) : CURSOR_MARKER + placeholder;
    const words = this.text ? first.slice(2) : theme.muted(fit(hint, width - 3));
    const isNormal = this.#vim?.vim.isInserting === false;
    const label = theme.border("── ") + theme.warning("NORMAL")
      + theme.border(` ${"─".repeat(Math.max(0, width - 10))}`);
    return [isNormal ? label : top, (isShellLine ? theme.special : theme.accent)("❯ ") + words, ...others];
  }

  #remembered(text: string): string {
    if (this.#vim) this.#vim.vim.isInserting = true;
    this.#editor.addToHistory(text);
    if (text) this.options.history.add(text);
    return text;
  }

  #paste(pasted: string): void {
    const { place } = this.options;
    const path = /^[!/]/.test(this.text) ? undefined : pastedImagePath(pasted, place);
    if (path && existsSync(path)) return this.#attach(import("./outside.ts").then((it) => it.imageParts(path, place)));
    // Under tmux's extended keys, a pasted line break is spelled as Ctrl+J.
    const text = plain(pasted.replaceAll("\x1b[106;5u", "\n").replace(/\r\n?/g, "\n"));
    this.#editor.handleInput(PASTE.start + text + PASTE.end);
  }

  #attach(image: Promise<Part[]>): void {
    const attached = image.then((parts) => {
      const mark = `[image #${this.images.size + 1}]`;
      this.images.set(mark, parts);
      this.#editor.insertTextAtCursor(`${mark} `);
    });
    this.options.attempt(() => attached);
    this.attaching = attached.catch(() => {}).finally(() => (this.attaching = undefined));
  }

  /** The chosen prompt replaces the draft, which goes into the history. */
  async #searchHistory(): Promise<void> {
    const { screen, history } = this.options;
    const choices = [...new Set(history.load().reverse())].map((value) => ({
      value,
      label: oneLine(value.slice(0, 500)),
    }));
    const chosen = await screen.dialogs.choose({ title: "Earlier prompts", choices, filter: true, keepsOrder: true });
    if (!chosen) return;
    this.take();
    this.restore(chosen);
  }

  async #editOutside(): Promise<void> {
    const { screen, place } = this.options;
    const { editOutside } = await import("./outside.ts");
    this.#editor.setText(plain(await screen.lend(() => editOutside(this.#editor.getExpandedText(), place))));
  }
}
