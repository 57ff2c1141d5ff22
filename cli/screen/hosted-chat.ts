import { DAEMON_LOST, SessionParted } from "../../lib/client/daemon.ts";
import type { Callbacks, MercurySession } from "../../lib/client/session.ts";
import { messageOf } from "../../lib/protocol/errors.ts";
import type { LaunchOptions } from "../../lib/protocol/launch-options.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { Chat, type ChatOptions } from "./chat/chat.ts";
import { History } from "./chat/composer/history.ts";
import { consentsToSovereign, recordPosture } from "./dialogs/sovereign.ts";
import { shortPath } from "./phrases.ts";
import type { Window } from "./window.ts";

interface HostedChatOptions extends Pick<ChatOptions, "commands" | "draft" | "onLeave"> {
  /** Its folder follows the session, which may open in a worktree. */
  place: Place;
  /** Resolves once the session may open, to its options. */
  launch(): Promise<LaunchOptions>;
  /** The chat has no session any more, and the user wants none, or is looking elsewhere. */
  onGone(way: "exit" | "home"): void;
}

/** A chat, and its connection to a session in the daemon, which it mends when that breaks. */
export class HostedChat {
  readonly chat: Chat;
  /** The latest connection. */
  session: MercurySession | undefined;
  readonly #released = new AbortController();
  #watching: Promise<(() => void) | undefined> | undefined;

  constructor(private readonly window: Window, private readonly options: HostedChatOptions) {
    const { screen, unsavedPrompts, options: { ephemeral } } = this.window;
    // Only the session knows which changes the user approved, so it alone speaks of them.
    const settings = openSettings(options.place, { ...this.window.optionsIn(options.place), warn() {} });
    const isSaved = !ephemeral && settings.values.records?.retentionDays !== 0;
    const history = new History(options.place, isSaved ? undefined : unsavedPrompts);
    this.chat = new Chat({ ...options, screen, settings, history });
  }

  /** Resolves to whether the chat has its session. */
  async connect(): Promise<boolean> {
    try {
      const session = await this.chat.connect((callbacks) => this.#openUntilDone(callbacks));
      if (this.#released.signal.aborted) await this.#letGo(session, false);
      else this.#watching ??= this.#watchOthers().catch(() => undefined);
      return true;
    } catch (error) {
      // A connection that broke is dealt with where its end is heard.
      if (!this.#released.signal.aborted && !(error instanceof SessionParted)) {
        this.chat.print(messageOf(error), "error");
      }
      return false;
    }
  }

  /** Stops showing the session. One that is empty is parked, and with `isFinished` so is any that is idle. */
  async release(isFinished = false): Promise<void> {
    this.#released.abort();
    this.chat.dispose();
    this.#watching?.then((stop) => stop?.());
    if (this.session) await this.#letGo(this.session, isFinished);
  }

  #watchOthers(): Promise<() => void> {
    return this.window.watchBoard((rows) =>
      this.chat.showOthersWaiting(
        rows.filter(({ id, state }) => state === "needs-you" && id !== this.session?.sessionId),
      )
    );
  }

  async #letGo(session: MercurySession, isFinished: boolean): Promise<void> {
    const facts = await session.facts().catch(() => undefined);
    await session.close();
    if (!facts || facts.turn_id || facts.queue.length > 0 || facts.work.some(({ status }) => status === "running")) {
      return;
    }
    if (isFinished || facts.usage.context.used === 0) await (await this.window.daemon()).park(facts.session_id);
  }

  /** The chat keeps what was typed and sent for as long as the user keeps trying. */
  async #openUntilDone(callbacks: Callbacks): Promise<MercurySession> {
    while (true) {
      try {
        const session = this.session = await this.#open(callbacks);
        this.#guardSovereign(session);
        session.closed.then((reason) => this.#parted(reason));
        return session;
      } catch (error) {
        if (!await this.#wantsAgain("Cannot open the session", messageOf(error), "Try again")) throw error;
      }
    }
  }

  async #open(callbacks: Callbacks): Promise<MercurySession> {
    const id = this.session?.sessionId;
    if (id) return await (await this.window.daemon()).attach(id, callbacks);
    const { place, launch } = this.options;
    const options = await launch();
    // A resumed session finds its own way back to its project or worktree.
    const { cwd } = options.resume ? this.window.place : place;
    const session = await (await this.window.daemon()).open(options, callbacks, cwd);
    const { original_cwd: opened } = (await session.facts()).workspace;
    // The chat's heading has named the folder already.
    if (opened !== place.cwd) this.chat.print(`This session works in ${shortPath(opened, place)}`);
    place.cwd = opened;
    return session;
  }

  /** However the chat reaches Sovereign mode, consent comes first. A no goes on round the carousel. */
  #guardSovereign(session: MercurySession): void {
    const setMode = session.setMode.bind(session);
    session.setMode = async (mode) => {
      if (mode !== "sovereign") return await setMode(mode);
      const { place } = this.options;
      if (!await consentsToSovereign(this.window.context(place), "No, go to default mode")) return setMode("default");
      const result = await setMode(mode);
      await recordPosture(place, { mode, source: "session" });
      return result;
    };
  }

  async #parted(reason: Error): Promise<void> {
    const why = reason instanceof SessionParted ? reason.why : "lost";
    if (this.#released.signal.aborted || why === "left") return;
    if (why === "lost") {
      const what = reason instanceof SessionParted && reason.message !== DAEMON_LOST
        ? `The process that ran it went away (${reason.message})`
        : "The daemon went away and has been replaced";
      if (await this.connect()) this.chat.print(`${what}; this session is back.`, "warning");
    } else if (await this.#wantsAgain("This chat has let go of its session", reason.message, "Resume it here")) {
      await this.connect();
    }
  }

  async #wantsAgain(title: string, text: string, again: string): Promise<boolean> {
    const { screen } = this.window;
    const { signal } = this.#released;
    await this.window.untilQuiet();
    const choices = [
      { value: "again", label: again },
      { value: "home", label: "Go to the home screen" },
      { value: "exit", label: "Exit" },
    ] as const;
    const way = screen.view === this.chat && await screen.dialogs.choose({ title, text, choices }, signal);
    if (way !== "again" && !signal.aborted) this.options.onGone(way || "home");
    return way === "again";
  }
}
