import { CURSOR_MARKER, Editor, matchesKey } from "@earendil-works/pi-tui";
import { existsSync } from "node:fs";
import type { Part } from "../../../../lib/protocol/messages.ts";
import { plain } from "../../../../lib/protocol/plain.ts";
import { absolutePath } from "../../../../lib/workspace/absolute-path.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import type { Screen } from "../../terminal.ts";
import { theme } from "../../theme.ts";
import { fit } from "../../widgets/layout.ts";
import { characterOf, type Words } from "../cards/card.ts";
import { type CommandList, Completion } from "./completion.ts";
import type { History } from "./history.ts";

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

  constructor(private readonly options: ComposerOptions) {
    const { screen, place, commands, history, draft, onSubmit } = options;
    this.images = draft?.images ?? new Map();
    const styles = { borderColor: theme.border, selectList: LIST_STYLES };
    this.#editor = new Editor(screen.tui, styles, { paddingX: 2, autocompleteMaxVisible: 8 });
    this.#editor.focused = true;
    this.#completion = new Completion(place, commands);
    this.#editor.setAutocompleteProvider(this.#completion);
    for (const entry of history.load()) this.#editor.addToHistory(plain(entry));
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
    else if (matchesKey(data, "enter") && this.#hasStaleList) this.options.onSubmit(this.take());
    else if (matchesKey(data, "ctrl+g")) attempt(() => this.#editOutside());
    else if (matchesKey(data, "ctrl+v") || matchesKey(data, "alt+v")) {
      attempt(async () => this.#attach((await import("./outside.ts")).clipboardImage(place)));
    } else this.#editor.handleInput(data);
  }

  render(width: number, placeholder: string): string[] {
    const isShellLine = this.text.startsWith("!");
    this.#editor.borderColor = isShellLine ? theme.special : theme.border;
    const [top = "", first = "", ...others] = this.#editor.render(width);
    const words = this.text ? first.slice(2) : CURSOR_MARKER + theme.muted(fit(placeholder, width - 3));
    return [top, (isShellLine ? theme.special : theme.accent)("❯ ") + words, ...others];
  }

  #remembered(text: string): string {
    this.#editor.addToHistory(text);
    if (text) this.options.history.add(text);
    return text;
  }

  #paste(pasted: string): void {
    const { attempt, place } = this.options;
    const path = /^[!/]/.test(this.text) ? undefined : pastedImagePath(pasted, place);
    if (path && existsSync(path)) {
      return attempt(async () => this.#attach((await import("./outside.ts")).imageParts(path, place)));
    }
    // Under tmux's extended keys, a pasted line break is spelled as Ctrl+J.
    const text = plain(pasted.replaceAll("\x1b[106;5u", "\n").replace(/\r\n?/g, "\n"));
    this.#editor.handleInput(PASTE.start + text + PASTE.end);
  }

  #attach(parts: Part[]): void {
    const mark = `[image #${this.images.size + 1}]`;
    this.images.set(mark, parts);
    this.#editor.insertTextAtCursor(`${mark} `);
  }

  async #editOutside(): Promise<void> {
    const { screen, place } = this.options;
    const { editOutside } = await import("./outside.ts");
    this.#editor.setText(plain(await screen.lend(() => editOutside(this.#editor.getExpandedText(), place))));
  }
}
