import { type KeyId, matchesKey } from "@earendil-works/pi-tui";
import type { MercurySession } from "../../../lib/client/session.ts";
import { messageOf } from "../../../lib/protocol/errors.ts";
import type { Priority } from "../../../lib/protocol/inputs.ts";
import type { Mode } from "../../../lib/protocol/modes.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import type { Screen, View } from "../terminal.ts";
import { Pager } from "../widgets/pager.ts";
import { SPIN_MS } from "./activity.ts";
import { characterOf } from "./cards/card.ts";
import { Cards } from "./cards/cards.ts";
import { Composer, type Draft } from "./composer/composer.ts";
import type { History } from "./composer/history.ts";
import { type Level, noteBlock, userBlock } from "./log/blocks.ts";
import { ModeDial } from "./mode-dial.ts";
import { ownCommands } from "./own-commands.ts";
import { keyLines, statusLine, taskLines, todoLines, waitingLines } from "./panels.ts";
import type { ScreenCommand } from "./screen-command.ts";
import { type OpenSession, SessionFollower } from "./session-follower.ts";

export interface ChatOptions {
  screen: Screen;
  place: Place;
  /** The commands that need the screen. The chat adds /rewind and /copy, and the session adds its own. */
  commands: readonly ScreenCommand[];
  draft?: Draft;
  history: History;
  /** The user asks to go: out with Ctrl+C twice or Ctrl+D, or sideways with Shift+← and Shift+→. */
  onLeave(way: "exit" | "left" | "right"): void;
}

/** The user may have looked away from a turn this long, so its end rings the bell. */
const LONG_TURN_MS = 10_000;
const HINTS = { exit: "Ctrl+C again exits", rewind: "Esc again rewinds", keys: undefined };

/** One session's chat. Show it with `screen.show(chat)`; it takes keys at once, before it is connected. */
export class Chat implements View {
  readonly #follower: SessionFollower;
  readonly #composer: Composer;
  readonly #cards: Cards;
  readonly #commands: readonly ScreenCommand[];
  readonly #dial = new ModeDial((mode) => this.#attempt(() => this.#setMode(mode)));
  #spin: ReturnType<typeof setTimeout> | undefined;
  /** What the last key asked to be shown, until the next. */
  #passing: keyof typeof HINTS | undefined;

  constructor(private readonly options: ChatOptions) {
    const { screen, place, draft, history } = options;
    const redraw = () => this.#redraw();
    this.#follower = new SessionFollower(place, {
      changed: redraw,
      startedAfresh: () => this.#repaint(),
      turnEnded: ({ wall_ms, status }) => wall_ms > LONG_TURN_MS && status !== "interrupted" && screen.ring(),
      disconnected: () => this.#cards.clear(),
      bounced: ({ text }, error) => {
        this.#composer.restore(text);
        this.print(messageOf(error), "error");
      },
    });
    this.#composer = new Composer({
      screen,
      place,
      commands: () => [
        ...new Map([...this.#follower.facts?.commands ?? [], ...this.#commands].map((c) => [c.name, c])).values(),
      ],
      history,
      draft,
      onSubmit: (text) => this.submit(text),
      attempt: (work) => this.#attempt(work),
    });
    this.#cards = new Cards(screen, place, this.#composer, redraw);
    const own = ownCommands(this.#follower.conversation, this.#composer, (session) => this.#follower.replay(session));
    this.#commands = [...own, ...options.commands];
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
    this.#dial.rest();
    const [, name, argument = ""] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
    const command = this.#commands.find((each) => each.name === name);
    if (command) return void this.#attempt(() => this.#run(command, argument));
    this.#follower.send({ id: crypto.randomUUID(), text, priority, images: this.#composer.imagesIn(text) });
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

  /** Stops listening. Closing the session is up to whoever opened it. */
  dispose(): void {
    this.#dial.stop();
    this.#follower.disconnect();
  }

  handleInput(data: string): void {
    const passing = this.#passing;
    const card = this.#cards.current;
    const is = (key: KeyId) => matchesKey(data, key);
    this.#passing = undefined;
    if (is("shift+tab")) this.#attempt(() => this.#turnDial());
    else if (is("shift+left") || is("shift+right")) this.#stepAside(is("shift+left") ? "left" : "right");
    else if (is("ctrl+o")) this.#showInFull();
    else if (is("ctrl+l")) this.#repaint();
    else if (card) card.handleInput(data);
    else if (is("ctrl+c")) this.#cancel(passing === "exit");
    else if (this.#composer.isCompleting || !this.#takeShortcut(data, is, passing)) this.#composer.handleInput(data);
  }

  takeSettled(width: number): string[] {
    return this.#follower.isReplaying ? [] : this.#follower.conversation.log.takeSettled(width);
  }

  render(width: number): string[] {
    const { screen } = this.options;
    const { conversation: { log, todos, backgroundTasks }, activity, outbox, isReplaying } = this.#follower;
    const live = isReplaying ? [] : log.live(width);
    if (screen.dialogs.top) return [...live, ""];
    const card = this.#cards.current;
    if (card) return [...live, "", ...card.render(width, screen.tui.terminal.rows - 2), this.#statusLine(width)];
    const { isRunning } = activity;
    if (isRunning) this.#keepSpinning();
    const placeholder = isRunning ? "Enter steers this turn, Tab queues for the next" : "Ask anything, or ? for keys";
    return [
      ...live,
      ...isRunning
        ? []
        : outbox.waiting.flatMap(({ text }) => ["", ...userBlock(text, false).lines(width, false)]),
      ...todoLines(todos, width),
      ...taskLines(backgroundTasks, width),
      ...activity.lines(width, { interrupt: "Esc", background: "Ctrl+B" }),
      ...isRunning ? waitingLines(outbox.waiting, width) : [],
      "",
      ...this.#composer.render(width, placeholder),
      ...this.#passing === "keys" ? keyLines(width) : [this.#statusLine(width)],
    ];
  }

  invalidate(): void {}

  /** The keys whose meaning depends on the draft and the turn. Says whether this was one. */
  #takeShortcut(data: string, is: (key: KeyId) => boolean, passing: unknown): boolean {
    const isEmpty = this.#composer.text === "";
    const { activity: { isRunning }, conversation: { prompts }, outbox } = this.#follower;
    if (is("escape") && isRunning) this.#interrupt();
    else if (is("escape") && passing === "rewind") this.submit("/rewind");
    else if (is("escape") && isEmpty && prompts.length > 0) this.#passing = "rewind";
    else if (is("tab") && isRunning && !isEmpty) this.submit(this.#composer.take(), "later");
    else if (is("ctrl+d") && isEmpty) this.options.onLeave("exit");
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

  async #run(command: ScreenCommand, argument: string): Promise<void> {
    const { screen, place } = this.options;
    const session = await this.#follower.connected;
    await command.run(argument, { session, place, screen, dialogs: screen.dialogs, print: this.print.bind(this) });
    await this.#follower.refresh();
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
    const { dialogs, tui } = this.options.screen;
    const pieces = (width: number) => this.#follower.conversation.log.unfolded(width);
    const rows = () => tui.terminal.rows;
    dialogs.custom((done) => new Pager({ title: "The chat in full", pieces, at: "end", rows }, done));
  }

  #statusLine(width: number): string {
    const more = this.#cards.count > 1 ? `${this.#cards.count - 1} more waiting` : undefined;
    return statusLine(this.#dial.over(this.#follower.facts), (this.#passing && HINTS[this.#passing]) ?? more, width);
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
