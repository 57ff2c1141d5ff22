import { setTimeout as sleep } from "node:timers/promises";
import type { DaemonClient } from "../../lib/client/daemon.ts";
import type { BoardRow } from "../../lib/protocol/daemon.ts";
import type { LaunchOptions } from "../../lib/protocol/launch-options.ts";
import { onceEach } from "../../lib/protocol/once-each.ts";
import { openSettings, type Settings } from "../../lib/settings/settings.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { projectRoot } from "../../lib/workspace/project.ts";
import type { DialogContext } from "./dialogs/dialog-context.ts";
import { type Level, Notes } from "./pages/notes.ts";
import type { Screen, View } from "./terminal.ts";

/** How long the keys must have rested before a dialog that nobody asked for takes them. */
const QUIET_MS = 400;
/** How long the keys that were typed before the screen opened may take to arrive. */
const ARRIVAL_MS = 50;
/** How long a terminal may take to answer a query. */
const REPLY_MS = 300;

/** What every view of one `mercury` shares: the terminal, the launch's options and the daemon. */
export class Window {
  readonly notes = new Notes();
  /** The editor's history, for sessions that are not saved. */
  readonly unsavedPrompts: string[] = [];
  /** The project's sessions, once something has watched them. */
  board: BoardRow[] = [];
  readonly #warnOnce = onceEach((text) => this.print(text, "warning"));
  #daemon: Promise<DaemonClient> | undefined;
  readonly #answeredAt = performance.now() + REPLY_MS;
  #quietAt = performance.now() + ARRIVAL_MS;

  /** `options` are those of every session that it opens. The boot's dialogs may change them. */
  constructor(readonly screen: Screen, readonly place: Place, readonly options: LaunchOptions) {
    screen.tui.addInputListener(() => void (this.#quietAt = performance.now() + QUIET_MS));
  }

  /** Says something in the chat, or at the top of a page. */
  print(text: string, level?: Level): void {
    const view: (View & { print?: Window["print"] }) | undefined = this.screen.view;
    if (view?.print) view.print(text, level);
    else this.notes.add(text, level);
    this.screen.tui.requestRender();
  }

  /** The window and each session read the same files, and a fault in them is worth one mention. */
  warn(text: string): void {
    this.#warnOnce(text);
  }

  /** Whether a folder is of the window's own project. A worktree of it is. */
  isOwn(place: Place): boolean {
    return projectRoot(place) === projectRoot(this.place);
  }

  /** `--trust` speaks for the window's own project alone. */
  optionsIn(place: Place): LaunchOptions {
    return this.options.trust && !this.isOwn(place) ? { ...this.options, trust: false } : this.options;
  }

  settings(place = this.place): Settings {
    return openSettings(place, { ...this.optionsIn(place), warn: (text) => this.warn(text) });
  }

  context(place = this.place): DialogContext {
    const { screen } = this;
    const print = (text: string, level?: Level) => this.print(text, level);
    return { place, screen, dialogs: screen.dialogs, settings: this.settings(place), print };
  }

  /** Resolves once the user has stopped typing, so that words meant for a prompt cannot answer a dialog. */
  async untilQuiet(): Promise<void> {
    while (performance.now() < this.#quietAt) await sleep(this.#quietAt - performance.now());
  }

  /** The daemon is started by the first thing that needs it. */
  async daemon(): Promise<DaemonClient> {
    const daemon =
      await (this.#daemon ??= import("../../lib/client/daemon.ts").then(({ DaemonClient }) =>
        new DaemonClient(this.place, { onWarning: (text) => this.warn(text) })
      ));
    await daemon.connect();
    if (daemon.mismatch) this.warn(daemon.mismatch);
    return daemon;
  }

  /** Hears the project's board now, and whenever it changes. Resolves to a function that stops the listening. */
  async watchBoard(listener: (rows: BoardRow[]) => void): Promise<() => void> {
    return (await this.daemon()).watch((rows) => listener(this.board = rows));
  }

  async close(): Promise<void> {
    // The terminal's replies to our opening questions would otherwise be typed into the shell.
    try {
      if (performance.now() < this.#answeredAt) await this.screen.tui.terminal.drainInput();
      this.screen.close();
    } finally {
      await (await this.#daemon)?.close();
    }
  }
}
