// The window's three views, home, concourse and chat, and the ways between them.
import { existsSync } from "node:fs";
import { MercuryError, messageOf } from "../../lib/protocol/errors.ts";
import type { LaunchOptions } from "../../lib/protocol/launch-options.ts";
import { within } from "../../lib/protocol/waiting.ts";
import type { Draft } from "./chat/composer/composer.ts";
import type { DialogContext } from "./dialogs/dialog-context.ts";
import { farewell } from "./farewell.ts";
import { homeContent } from "./home-content.ts";
import type { HostedChat } from "./hosted-chat.ts";
import type { ChatRequest, Navigator } from "./navigator.ts";
import type { Concourse } from "./pages/concourse.ts";
import { Home } from "./pages/home.ts";
import type { View } from "./terminal.ts";
import type { Window } from "./window.ts";

/** A daemon that is stuck must not keep the user from their prompt. */
const FACTS_PATIENCE_MS = 500;

interface AppOptions {
  /** What the launch asks of the first new session alone, such as its title or worktree. */
  first: LaunchOptions;
  /** `--chat`. */
  withoutConcourse: boolean;
  onExit(code: number): void;
  /** The boot cannot go on. */
  onFailure(error: unknown): void;
}

export class App implements Navigator {
  readonly #home: Home;
  /** What waited in the editor when each session was left, by its id. */
  readonly #drafts = new Map<string | undefined, Draft>();
  #concourse: Promise<Concourse> | undefined;
  #hosted: HostedChat | undefined;
  #admitted: Promise<void> | undefined;
  #first: LaunchOptions;
  /** How many runs of dialogs have the page. */
  #busy = 0;

  constructor(readonly window: Window, private readonly options: AppOptions) {
    this.#first = options.first;
    this.#home = new Home({
      screen: this.window.screen,
      notes: this.window.notes,
      content: () => homeContent(this, this.#hasConcourse),
      isBusy: () => this.#busy > 0,
      onType: () => this.openChat(),
      onLeave: (way) => this.#leaveHome(way),
    });
  }

  /** The session that the chat has. */
  get sessionId(): string | undefined {
    return this.#hosted?.session?.sessionId;
  }

  /** Settles the model, trust and posture, once. It never resolves for a boot that ends there. */
  admit(): Promise<void> {
    return this.#admitted ??= new Promise((resolve) => {
      this.#passGates().then((isAdmitted) => isAdmitted ? resolve() : this.exit(), this.options.onFailure);
    });
  }

  showHome(): void {
    this.#home.invalidate();
    this.#show(this.#home);
  }

  async showConcourse(): Promise<void> {
    if (!this.#hasConcourse) {
      const remedy = this.options.withoutConcourse ? "start Mercury without --chat" : "turn it on in /config";
      throw new MercuryError(`Cannot show the Session Concourse: it is off; ${remedy}`);
    }
    const { openConcourse } = await import("./open-concourse.ts");
    const ways = { exit: () => this.exit(), left: () => this.showHome(), right: () => this.#toChat() };
    this.#concourse ??= openConcourse(this, { onLeave: (way) => ways[way](), launch: () => this.#launch() });
    this.#show(
      await this.#concourse.catch((error) => {
        this.#concourse = undefined;
        throw error;
      }),
    );
  }

  async openChat({ options, cwd, prompt, note, finishesLast }: ChatRequest = {}): Promise<void> {
    const [{ HostedChat }, { screenCommands }] = await Promise.all([
      import("./hosted-chat.ts"),
      import("./commands.ts"),
    ]);
    const { window } = this;
    const place = { ...window.place, cwd: cwd && existsSync(cwd) ? cwd : window.place.cwd };
    const last = this.#hosted;
    const left = finishesLast ? last?.chat.takeDraft() : this.keepDraft();
    // What is typed hard on the heels of /clear is meant for the fresh chat.
    const draft = finishesLast ? left : this.#drafts.get(options?.resume);
    this.#drafts.delete(options?.resume);
    const released = last?.release(finishesLast).catch((error) => window.warn(messageOf(error)));
    let launched: LaunchOptions | undefined;
    const hosted = new HostedChat(window, {
      place,
      draft,
      commands: screenCommands(this),
      launch: async () => {
        await released;
        return launched ??= await this.#launch(options, place);
      },
      onLeave: (way) => this.#leaveChat(way),
      onGone: (way) => this.#dropChat(hosted, way),
    });

    this.#hosted = hosted;
    this.#show(hosted.chat);
    if (left?.text && !draft) hosted.chat.print("What you had typed in the last chat is kept: ↑ brings it back.");
    hosted.connect().then((isOpen) => isOpen && note && hosted.chat.print(note));
    if (prompt) hosted.chat.submit(prompt);
    // Until the terminal is ours, it turns Enter into a line feed.
    for (const key of this.#home.takeTyped()) hosted.chat.handleInput(key === "\n" ? "\r" : key);
  }

  /** Puts the chat's unsent words by. */
  keepDraft(): Draft | undefined {
    const draft = this.#hosted?.chat.takeDraft();
    if (draft?.text && this.sessionId) this.#drafts.set(this.sessionId, draft);
    return draft;
  }

  async resume({ id, cwd }: { id: string; cwd?: string }): Promise<void> {
    if (id === this.sessionId) return this.#toChat();
    await this.openChat({ options: { resume: id }, cwd });
  }

  async pickSession(context: DialogContext): Promise<void> {
    const chosen = await (await import("./dialogs/pick-session.ts")).pickSession(context);
    if (chosen) await this.resume(chosen);
  }

  async onPage(work: (context: DialogContext) => unknown): Promise<void> {
    this.#busy++;
    this.window.notes.take();
    try {
      await work(this.window.context());
    } catch (error) {
      this.window.print(messageOf(error), "error");
    }
    this.#release();
  }

  exit(code = 0): void {
    this.options.onExit(code);
  }

  /** The lines that say what goes on after the window has closed. */
  async farewell(): Promise<string[]> {
    const session = this.#hosted?.session;
    const facts = session && await within(FACTS_PATIENCE_MS, session.facts().catch(() => undefined));
    return farewell(facts, this.window.board);
  }

  get #hasConcourse(): boolean {
    return !this.options.withoutConcourse && this.window.settings().values.view?.concourse !== false;
  }

  async #passGates(): Promise<boolean> {
    let isHolding = false;
    const hold = () => {
      if (!isHolding) this.#busy++;
      isHolding = true;
    };
    // The menu would only flash by, ahead of the trust dialog.
    if (!this.window.settings().trusted) hold();
    const isAdmitted = await (await import("./admission.ts")).admit(this.window, hold);
    if (isHolding) this.#release();
    return isAdmitted;
  }

  #release(): void {
    this.#busy--;
    this.#home.invalidate();
    this.window.screen.tui.requestRender();
  }

  async #launch(asked: LaunchOptions = {}, place = this.window.place): Promise<LaunchOptions> {
    const { admitElsewhere, settlePosture } = await import("./admission.ts");
    await this.admit();
    await admitElsewhere(this.window, place);
    await settlePosture(this.window, place);
    const first = asked.resume ? {} : this.#first;
    if (!asked.resume) this.#first = {};
    return { ...this.window.optionsIn(place), ...first, ...asked };
  }

  #show(view: View): void {
    const { screen, notes } = this.window;
    screen.show(view);
    if (view !== this.#hosted?.chat) return;
    for (const { text, level } of notes.take()) if (level) this.window.print(text, level);
  }

  #toChat(): void {
    if (this.#hosted) this.#show(this.#hosted.chat);
    else this.openChat();
  }

  #toConcourse(): void {
    this.showConcourse().catch((error) => this.window.print(messageOf(error), "error"));
  }

  #leaveHome(way: "exit" | "right"): void {
    if (way === "exit") this.exit();
    else if (this.#hasConcourse) this.#toConcourse();
    else this.#toChat();
  }

  #leaveChat(way: "exit" | "left" | "right"): void {
    if (way === "exit") this.exit();
    else if (way === "left" && this.#hasConcourse) this.#toConcourse();
    else if (way === "left") this.showHome();
  }

  #dropChat(hosted: HostedChat, way: "exit" | "home"): void {
    if (way === "exit") return this.exit(1);
    if (this.window.screen.view === hosted.chat) this.showHome();
    this.keepDraft();
    this.#hosted = undefined;
    hosted.release().catch(() => {});
  }
}
