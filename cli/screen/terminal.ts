import { type Component, isKeyRelease, matchesKey, ProcessTerminal, type TUI } from "@earendil-works/pi-tui";
import process from "node:process";
import type { Env } from "../../lib/workspace/place.ts";
import { notification, type Notifications } from "./notifications.ts";
import { schemeOf, setScheme } from "./theme.ts";
import { Canvas, type Frame } from "./widgets/canvas.ts";
import { Dialogs } from "./widgets/dialogs.ts";
import { oneLine } from "./widgets/layout.ts";

/**
 * What fills the screen. A view with `takeSettled` is drawn in the terminal's own scrollback and handles Ctrl+C
 * itself. Any other is a page: it is drawn on the alternate screen, and Ctrl+C quits.
 */
export interface View extends Component {
  /** The lines that will not change again. They are written once, above what `render` gives. */
  takeSettled?(width: number): string[];
}

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
const COLORS_PATIENCE_MS = 300;

/** The terminal's own title is put on its stack, and taken back from there. */
const TITLE = { save: "\x1b[22;0t", restore: "\x1b]0;\x1b\\\x1b[23;0t" };

/**
 * The library looks for a native addon in these two methods, by a search that can reach the working folder. On Windows
 * the addon would only switch on the console's VT input, for Shift+Tab, and raw mode does that in Bun and in a Node
 * that has libuv 1.51. Elsewhere, Alt+M changes the mode.
 */
function terminalWithoutAddon(): ProcessTerminal {
  return Object.assign(new ProcessTerminal(), {
    enableWindowsVTInput() {},
    forwardInputSequence(this: { inputHandler?(data: string): void }, sequence: string) {
      this.inputHandler?.(sequence);
    },
  }) as unknown as ProcessTerminal;
}

/** The terminal, from construction until `close`. Its modes are put back however the process ends. */
export class Screen {
  /** Shown beneath the view, and given the keys while one is open. */
  readonly dialogs: Dialogs;
  notifications: Notifications | undefined;
  #title: string | undefined;
  readonly #canvas = new Canvas(terminalWithoutAddon(), (width) => this.#frame(width));
  #view: View | undefined;
  /** The view whose lines are in the scrollback. */
  #scrolled: View | undefined;
  #isOpen = false;
  /** Nothing is drawn for good while the terminal may yet say that its background is light. */
  #awaitsColors = false;

  /** `quit` is called with an exit code for a signal to end or a closed terminal, and for Ctrl+C outside the chat. */
  constructor(private readonly env: Env, quit: (code: number) => void = (code) => process.exit(code)) {
    this.dialogs = new Dialogs(() => this.#refocus());
    for (const [signal, code] of Object.entries(EXIT_CODES)) process.on(signal, () => quit(code));
    process.on("exit", () => this.close());
    // A terminal that has been closed fails each write and each change of its modes.
    for (const stream of [process.stdin, process.stdout]) stream.on("error", () => quit(EXIT_CODES.SIGHUP));
    this.tui.addInputListener((data) => {
      if (isKeyRelease(data)) return undefined;
      if (matchesKey(data, "ctrl+z") && process.platform !== "win32") this.lend(() => process.kill(0, "SIGTSTP"));
      else if (matchesKey(data, "ctrl+c") && !this.#view?.takeSettled) quit(EXIT_CODES.SIGINT);
      else return undefined;
      return { consume: true };
    });
    setScheme(schemeOf(env), env);
    this.#open();
    if (!env.NO_COLOR) this.#followBackground(env);
  }

  /** For the library's components, `requestRender` and input listeners. */
  get tui(): TUI {
    return this.#canvas;
  }

  get view(): View | undefined {
    return this.#view;
  }

  /** Replaces the view, and gives it the keys. One chat that follows another starts on an empty window. */
  show(view: View): void {
    if (this.#view?.takeSettled) this.tui.renderNow();
    if (!view.takeSettled) this.setTitle("Mercury");
    this.#view = view;
    if (view.takeSettled) {
      if (this.#scrolled && this.#scrolled !== view) this.startOver();
      this.#scrolled = view;
    }
    this.#refocus();
  }

  /** Empties the window into the scrollback, for a view that is about to write all of its lines again. */
  startOver(): void {
    this.#canvas.startOver();
    this.tui.requestRender();
  }

  /** Calls a user who may be looking elsewhere. */
  notify(text: string): void {
    this.tui.terminal.write(notification(text, this.env, this.notifications));
  }

  setTitle(title: string): void {
    if (title === this.#title || !this.#isOpen) return;
    this.tui.terminal.write(`${this.#title ? "" : TITLE.save}\x1b]0;${oneLine(title.slice(0, 100))}\x1b\\`);
    this.#title = title;
  }

  /** Hands the terminal to another program, such as an editor, for as long as `work` takes. */
  async lend<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    this.close();
    try {
      return await work();
    } finally {
      this.#open();
    }
  }

  /** Erases the live lines, leaves the settled ones, and restores the terminal. */
  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    try {
      if (this.#view?.takeSettled) this.tui.renderNow();
    } finally {
      if (this.#title) this.tui.terminal.write(TITLE.restore);
      this.#title = undefined;
      this.tui.stop();
    }
  }

  #open(): void {
    this.#isOpen = true;
    this.tui.start();
  }

  async #followBackground(env: Env): Promise<void> {
    const stopWaiting = () => {
      this.#awaitsColors = false;
      this.tui.requestRender();
    };
    this.#awaitsColors = true;
    setTimeout(stopWaiting, COLORS_PATIENCE_MS);
    const { background } = await this.tui.queryTerminalColors({ timeoutMs: 1000 });
    stopWaiting();
    if (!background) return;
    const brightness = 0.299 * background.r + 0.587 * background.g + 0.114 * background.b;
    setScheme(brightness > 128 ? "light" : "dark", env);
    this.#view?.invalidate();
    this.tui.requestRender();
  }

  #refocus(): void {
    this.tui.setFocus(this.dialogs.top ?? this.#view ?? null);
    this.tui.requestRender();
  }

  #frame(width: number): Frame {
    const view = this.#view;
    const { top } = this.dialogs;
    if (top?.isPage) return { settled: [], live: top.render(width), isPage: true };
    const settled = this.#awaitsColors && this.#isOpen ? [] : view?.takeSettled?.(width) ?? [];
    const live = [...view?.render(width) ?? [], ...top?.render(width, this.tui.terminal.rows) ?? []];
    return { settled, live, isPage: !view?.takeSettled };
  }
}
