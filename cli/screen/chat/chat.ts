import { type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { basename } from "node:path";
import type { MercurySession } from "../../../lib/client/session.ts";
import type { BoardRow } from "../../../lib/protocol/daemon.ts";
import { messageOf } from "../../../lib/protocol/errors.ts";
import type { Priority } from "../../../lib/protocol/inputs.ts";
import type { Mode } from "../../../lib/protocol/modes.ts";
import type { Settings } from "../../../lib/settings/settings.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import { isKey, keyName } from "../keys.ts";
import type { Screen, View } from "../terminal.ts";
import { paletteKey } from "../theme.ts";
import { showPage } from "../widgets/pager.ts";
import { SPIN_MS } from "./activity.ts";
import { characterOf } from "./cards/card.ts";
import { Cards } from "./cards/cards.ts";
import { Commands } from "./commands.ts";
import { Composer, type Draft } from "./composer/composer.ts";
import type { History } from "./composer/history.ts";
import { type Level, noteBlock, userBlock } from "./log/blocks.ts";
import { ModeDial } from "./mode-dial.ts";
import { ownCommands } from "./own-commands.ts";
import { keyLines, taskLines, todoLines, waitingLines } from "./panels.ts";
import type { ScreenCommand } from "./screen-command.ts";
import { type OpenSession, SessionFollower } from "./session-follower.ts";
import { PlaceLine, stateLine } from "./status-line.ts";

export interface ChatOptions {
  screen: Screen;
  place: Place;
  settings: Settings;
  /** The commands that need the screen. The chat adds /rewind, /tasks and /copy, and the session adds its own. */
  commands: readonly ScreenCommand[];
  draft?: Draft;
  history: History;
  /** The user asks to go: out with Ctrl+C twice or Ctrl+D, or sideways with Shift+← and Shift+→. */
  onLeave(way: "exit" | "left" | "right"): void;
}

/** The user may have looked away from a turn this long, so they are told of its end. */
const LONG_TURN_MS = 10_000;
const HINTS = {
  exit: "Ctrl+C again exits",
  rewind: "Esc again rewinds",
  unmoved: "No command or crewmate is running",
  keys: undefined,
};

/** One session's chat. Show it with `screen.show(chat)`; it takes keys at once, before it is connected. */
export class Chat implements View {
  readonly #follower: SessionFollower;
  readonly #composer: Composer;
  readonly #cards: Cards;
  readonly #commands: Commands;
  readonly #dial = new ModeDial((mode) => this.#attempt(() => this.#setMode(mode)));
  readonly #placeLine: PlaceLine;
  /** Resolves once the session has all the lines sent so far, and the commands among them are done. */
  #handedOver: Promise<unknown> | undefined;
  #palette = paletteKey();
  /** The user's choice. Until they make one, a list shows while some of it is left to do. */
  #showsTodos: boolean | undefined;
  #spin: ReturnType<typeof setTimeout> | undefined;
  /** What the last key asked to be shown, until the next. */
  #passing: keyof typeof HINTS | undefined;

  constructor(private readonly options: ChatOptions) {
    const { screen, place, settings, draft, history } = options;
    const redraw = () => this.#redraw();
    this.#follower = new SessionFollower(place, {
      changed: redraw,
      startedAfresh: () => this.#repaint(),
      turnEnded: ({ wall_ms, status, answer, error }) => {
        if (wall_ms > LONG_TURN_MS && status !== "interrupted") screen.notify(error?.message || answer || "Finished");
      },
      disconnected: () => this.#cards.clear(),
      bounced: ({ text }, error) => {
        this.#composer.restore(text);
        this.print(messageOf(error), "error");
      },
    });
    this.#composer = new Composer({
      screen,
      place,
      commands: () => this.#commands.all,
      history,
      draft,
      onSubmit: (text) => this.submit(text),
      attempt: (work) => this.#attempt(work),
    });
    this.#cards = new Cards(screen, place, this.#composer, redraw, (text) => this.print(text, "error"));
    this.#placeLine = new PlaceLine(place, settings, redraw);
    this.#composer.setVim(settings.values.view?.vim ?? false);
    const own = ownCommands(this.#follower.conversation, this.#composer, (session) => this.#follower.replay(session));
    const context = { place, screen, dialogs: screen.dialogs, print: this.print.bind(this) };
    this.#commands = new Commands([...own, ...options.commands], this.#follower, context);
  }

  /** Attaches to the session that `open` makes, and draws its history. Call it again when the connection is lost. */
  connect(open: OpenSession): Promise<MercurySession> {
    const { conversation } = this.#follower;
    return this.#follower.connect(open, {
      onPermissionRequest: (ask, { signal }) => this.#cards.put(ask, conversation.taskNamed(ask.agent_id), signal),
      onElicitation: async (elicitation, { signal }) => {
        const { elicit } = await import("./cards/form.ts");
        return elicit(elicitation, { ...this.options, cards: this.#cards, signal });
      },
    });
  }

  /** Does what Enter does with this text. A prompt waits for the connection. */
  submit(text: string, priority: Priority = this.#follower.activity.isRunning ? "now" : "next"): void {
    if (text === "") return;
    // Each line runs in the mode that was showing when it was sent, and overtakes none that was typed before it.
    const ready = Promise.all([this.#handedOver, this.#dial.rest()]);
    const work = this.#commands.workFor(text);
    if (work) {
      const done = this.#attempt(() => ready.then(work.run).then(() => this.#followSettings()));
      this.#handedOver = work.holdsLaterLines ? done : ready;
    } else {
      const input = { id: crypto.randomUUID(), text, priority, images: this.#composer.imagesIn(text) };
      this.#handedOver = this.#follower.send(input, ready.then(() => this.#follower.connected));
    }
  }

  /** Takes out all that was typed and never reached the session. The history keeps it too. */
  takeDraft(): Draft {
    for (const { text } of this.#follower.outbox.takeUnsent().reverse()) this.#composer.restore(text);
    return { text: this.#composer.take(), images: this.#composer.images };
  }

  /** Adds text that the model does not read. */
  print(text: string, level?: Level): void {
    this.#follower.conversation.log.add(noteBlock(text, level));
    this.#redraw();
  }

  showOthersWaiting(others: BoardRow[]): void {
    const newest = others.length > this.#placeLine.othersWaiting
      && others.toSorted((a, b) => b.updatedAt - a.updatedAt)[0];
    if (newest) this.options.screen.notify(`${newest.title}: ${newest.needs}`);
    this.#placeLine.othersWaiting = others.length;
    this.#redraw();
  }

  /** Stops listening. Closing the session is up to whoever opened it. */
  dispose(): void {
    this.#dial.stop();
    this.#follower.disconnect();
  }

  handleInput(data: string): void {
    const { attaching } = this.#composer;
    if (attaching) return void this.#attempt(() => attaching.then(() => this.handleInput(data)));
    const passing = this.#passing;
    const card = this.#cards.current;
    const is = (key: KeyId) => matchesKey(data, key);
    this.#passing = undefined;
    if (isKey(data, "nextMode")) this.#attempt(() => this.#turnDial());
    else if (isKey(data, "concourse") || is("shift+right")) this.#stepAside(is("shift+right") ? "right" : "left");
    else if (isKey(data, "transcript")) this.#showInFull();
    else if (isKey(data, "redraw")) this.#repaint();
    else if (isKey(data, "todos")) this.#showsTodos = !this.#hasTodosInView;
    else if (card) card.handleInput(data);
    else if (is("ctrl+c")) this.#cancel(passing === "exit");
    else if (this.#composer.isCompleting) this.#composer.handleInput(data);
    else if (!this.#composer.vimTakes(data) && !this.#takeShortcut(data, is, passing)) this.#composer.handleInput(data);
  }

  takeSettled(width: number): string[] {
    return this.#follower.isReplaying ? [] : this.#follower.conversation.log.takeSettled(width);
  }

  render(width: number): string[] {
    const { screen } = this.options;
    const { conversation: { log, todos, backgroundTasks }, activity, outbox, isReplaying } = this.#follower;
    const live = isReplaying ? [] : log.live(width);
    screen.setTitle(this.#title);
    if (screen.dialogs.top) return [...live, ""];
    const card = this.#cards.current;
    if (card) return [...live, "", ...card.render(width, screen.tui.terminal.rows - 2), this.#statusLine(width)];
    const { isRunning } = activity;
    if (isRunning) this.#keepSpinning();
    const placeholder = isRunning
      ? `${keyName("send")} steers this turn, ${keyName("queue")} queues for the next`
      : "Ask anything, or ? for keys";
    return [
      ...live,
      ...isRunning
        ? []
        : outbox.waiting.flatMap(({ text }) => ["", ...userBlock(text, false).lines(width, false)]),
      ...this.#hasTodosInView ? todoLines(todos, width) : [],
      ...taskLines(backgroundTasks, width),
      ...activity.lines(width),
      ...this.#commands.lines(),
      ...isRunning ? waitingLines(outbox.waiting, width) : [],
      "",
      ...this.#composer.render(width, placeholder, isRunning),
      ...this.#passing === "keys"
        ? keyLines(width)
        : [this.#statusLine(width), ...this.#placeLine.lines(this.#follower.facts, width)],
    ];
  }

  /** What is in the scrollback cannot be changed, so a new theme draws the chat again. */
  invalidate(): void {
    if (this.#palette !== paletteKey() && !this.#follower.conversation.isEmpty) this.#repaint();
    this.#palette = paletteKey();
  }

  get #hasTodosInView(): boolean {
    return this.#showsTodos ?? this.#follower.conversation.todos.some(({ status }) => status !== "completed");
  }

  /** A tab says which chat it holds, and whether that works or waits. */
  get #title(): string {
    const { facts, activity, conversation: { prompts } } = this.#follower;
    const mark = this.#cards.current ? "◆ " : activity.isRunning ? "● " : "";
    return `${mark}${(facts?.title ?? prompts[0]?.text ?? basename(this.options.place.cwd)).slice(0, 60)} · Mercury`;
  }

  /** The keys whose meaning depends on the draft and the turn. Says whether this was one. */
  #takeShortcut(data: string, is: (key: KeyId) => boolean, passing: unknown): boolean {
    const isEmpty = this.#composer.text === "";
    const isShellLine = this.#composer.text.startsWith("!");
    const { activity: { isRunning }, conversation: { prompts }, outbox } = this.#follower;
    if (isKey(data, "interrupt") && isRunning) this.#interrupt();
    else if (isKey(data, "background") && isRunning) this.#attempt(() => this.#sendToBackground());
    else if (is("escape") && passing === "rewind") this.submit("/rewind");
    else if (is("escape") && isEmpty && prompts.length > 0) this.#passing = "rewind";
    else if (isKey(data, "queue") && isRunning && !isEmpty && !(is("tab") && isShellLine)) {
      this.submit(this.#composer.take(), "later");
    } else if (is("ctrl+d") && isEmpty) this.options.onLeave("exit");
    else if (is("up") && isEmpty && outbox.waiting.length > 0) this.#attempt(() => this.#withdraw());
    else if (characterOf(data) === "?" && isEmpty && passing !== "keys") this.#passing = "keys";
    else return false;
    return true;
  }

  #cancel(isSecond: boolean): void {
    if (isSecond) return this.options.onLeave("exit");
    if (this.#composer.text) this.#composer.take();
    else if (this.#follower.activity.isRunning) this.#interrupt();
    this.#passing = "exit";
  }

  #interrupt(): void {
    this.#attempt(async () => await this.#follower.session?.interrupt());
  }

  async #sendToBackground(): Promise<void> {
    const { moved } = await (await this.#follower.connected).request("turn/background", {});
    if (moved === 0) this.#passing = "unmoved";
  }

  async #withdraw(): Promise<void> {
    const text = await this.#follower.outbox.withdraw(this.#follower.session);
    if (text) this.#composer.restore(text);
  }

  async #turnDial(): Promise<void> {
    if (!this.#follower.facts) await this.#follower.connected;
    if (this.#follower.facts) this.#dial.turn(this.#follower.facts);
  }

  async #setMode(mode: Mode): Promise<void> {
    const session = await this.#follower.connected;
    await session.setMode(mode).finally(() => this.#follower.refresh());
  }

  #stepAside(way: "left" | "right"): void {
    this.#dial.rest();
    this.options.onLeave(way);
  }

  #followSettings(): void {
    const { settings } = this.options;
    settings.refresh();
    this.#composer.setVim(settings.values.view?.vim ?? false);
  }

  async #attempt(work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.print(messageOf(error), "error");
    }
    this.#redraw();
  }

  #repaint(): void {
    this.#follower.conversation.log.rewrite();
    this.options.screen.startOver();
  }

  #showInFull(): void {
    const pieces = (width: number) => this.#follower.conversation.log.unfolded(width);
    showPage(this.options.screen, { title: "The chat in full", pieces, at: "end" });
  }

  #statusLine(width: number): string {
    const more = this.#cards.count > 1 ? `${this.#cards.count - 1} more waiting` : undefined;
    return stateLine(this.#dial.over(this.#follower.facts), (this.#passing && HINTS[this.#passing]) ?? more, width);
  }

  /** Each frame asks for the next, so nothing ticks once the turn is over or the chat is out of view. */
  #keepSpinning(): void {
    this.#spin ??= setTimeout(() => {
      this.#spin = undefined;
      this.#redraw();
    }, SPIN_MS);
  }

  #redraw(): void {
    if (this.options.screen.view === this) this.options.screen.tui.requestRender();
  }
}
