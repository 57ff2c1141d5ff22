// The sessions that the daemon hosts: at most one runner for each id.
import { statSync } from "node:fs";
import { lockOf } from "../../journal/journal.ts";
import { readLabel } from "../../journal/label.ts";
import { sessionWithId } from "../../journal/store.ts";
import type { BoardRow, DaemonParams } from "../../protocol/daemon.ts";
import type { LaunchOptions } from "../../protocol/launch-options.ts";
import { sleep } from "../../protocol/waiting.ts";
import { lockHolder } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { projectRoot } from "../../workspace/project.ts";
import { ownLimits } from "../../workspace/resource-limits.ts";
import { chooseSession } from "../open-transcript.ts";
import type { Connection } from "./connection.ts";
import { HostedSession, type SessionEvents } from "./hosted-session.ts";
import { restoreToBoard } from "./parked.ts";
import type { RunnerRequest, Runners } from "./runners.ts";
import { RunnerLost } from "./shared-runner.ts";

/** How long the runner of a dead daemon may take to notice, and to let go of its journal. */
const ORPHAN_PATIENCE_MS = 5000;

/** Reading a longer journal would hold up the sessions beside it. */
const MAX_SHARED_JOURNAL_BYTES = 8 * 1024 * 1024;

/** The options that the journal has overtaken by the time that a session returns. */
const OVERTAKEN: string[] = [
  "continue",
  "fork",
  "sessionId",
  "worktree",
  "title",
  "model",
  "effort",
  "mode",
  "sovereign",
] satisfies (keyof LaunchOptions)[];

/** The options that a launch should not believe to hold, when it only takes a live session over. */
const WEIGHTY: (keyof LaunchOptions)[] = [
  "model",
  "effort",
  "mode",
  "sovereign",
  "allow",
  "deny",
  "toolset",
  "sandbox",
  "config",
  "budgetUsd",
];

type Opening = DaemonParams<"session/open">;

interface HostEvents extends SessionEvents {
  ended(session: HostedSession, reason: Error): void;
}

const isGiven = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

export class Sessions {
  readonly #live = new Map<string, HostedSession>();
  readonly #projects = new WeakMap<HostedSession, string>();
  /** Sessions whose shared runner has died. One that was active then, or has seen it twice, returns `alone`. */
  readonly #survivors = new Map<string, "shared" | "alone">();

  constructor(private readonly place: Place, private readonly runners: Runners, private readonly events: HostEvents) {}

  get all(): HostedSession[] {
    return [...this.#live.values()];
  }

  get(id: string): HostedSession | undefined {
    return this.#live.get(id);
  }

  /** Known once the session is open. */
  projectOf(session: HostedSession): string | undefined {
    return this.#projects.get(session);
  }

  /** In the order in which they were opened. */
  rowsOf(project: string): BoardRow[] {
    return this.all.filter((session) => this.#projects.get(session) === project)
      .map(({ activity: { row }, isEnding }) => isEnding ? { ...row, state: "parked", needs: undefined } : row);
  }

  /** Starts the session that a launch names, or hands the window the one that is live. */
  async open(window: Connection, opening: Opening, isAlone = false): Promise<HostedSession> {
    const place = { ...this.place, cwd: opening.cwd };
    const options = opening.returning ? await this.#returning(place, opening.returning, opening) : opening.options;
    const daemonLimits = await ownLimits(place);
    const { id, source } = this.#choose(place, options, opening.returning);
    const live = this.#live.get(id);
    if (live?.isEnding) return await live.park().then(() => this.open(window, opening));
    if (live) return await this.#handOver(live, window, opening);

    const named = source ? { continue: false, resume: source.id } : {};
    const launch = { ...options, ...named, sessionId: source?.id === id ? undefined : id };
    const journalBytes = (source && statSync(source.file, { throwIfNoEntry: false })?.size) ?? 0;
    isAlone ||= this.#survivors.get(id) === "alone" || journalBytes > MAX_SHARED_JOURNAL_BYTES;
    const session = this.#start({ ...opening, id, options: launch, isAlone, daemonLimits });
    session.window = window;
    session.activity.prompt = source && readLabel(source.file).prompt;
    try {
      await session.ready;
    } catch (error) {
      if (error instanceof RunnerLost) return await this.open(window, opening, true);
      throw error;
    }
    this.#projects.set(session, projectRoot({ ...place, cwd: session.activity.cwd }));
    if (source?.id === id) restoreToBoard(source.file);
    this.events.changed();
    return session;
  }

  /** A live session that has had no input is not on disk yet. */
  #choose(place: Place, options: LaunchOptions, returning?: string): ReturnType<typeof chooseSession> {
    const id = returning ?? (options.fork ? undefined : options.resume);
    return id !== undefined && this.#live.has(id) ? { id } : chooseSession(place, options);
  }

  #start(request: RunnerRequest): HostedSession {
    const { id } = request;
    const session = new HostedSession(request, this.runners, this.events);
    this.#live.set(id, session);
    session.ended.then((reason) => {
      this.#live.delete(id);
      const isSuspect = session.isActive || this.#survivors.has(id);
      if (reason instanceof RunnerLost) this.#survivors.set(id, isSuspect ? "alone" : "shared");
      else this.#survivors.delete(id);
      this.events.ended(session, reason);
    });
    return session;
  }

  async #handOver(session: HostedSession, window: Connection, { options, returning }: Opening) {
    await session.ready;
    if (session.window !== window) {
      const message = "The session has been opened in another window";
      session.window?.tell("session/parted", { id: session.id, why: "taken", message });
    }
    session.window = window;
    if (!returning && WEIGHTY.some((name) => isGiven(options[name]))) {
      const text = "The session is live already, and keeps its own flags; park it first to give it others";
      window.tell("session/warning", { text });
    }
    return session;
  }

  /** The options that bring a session back as it was: from its journal, or anew under its id if it has none. */
  async #returning(place: Place, id: string, { options }: Opening): Promise<LaunchOptions> {
    const saved = sessionWithId(place, id);
    if (!saved) return options;
    const deadline = performance.now() + ORPHAN_PATIENCE_MS;
    while (!this.#live.has(id) && lockHolder(lockOf(saved.file)) !== undefined && performance.now() < deadline) {
      await sleep(10);
    }
    const standing = Object.entries(options).filter(([name]) => !OVERTAKEN.includes(name));
    return { ...Object.fromEntries(standing), resume: id };
  }
}
