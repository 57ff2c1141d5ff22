import type { BoardRow } from "../../protocol/daemon.ts";
import type { Place } from "../../workspace/place.ts";
import { projectRoot } from "../../workspace/project.ts";
import type { Connection } from "./connection.ts";
import { parkedRows } from "./parked.ts";

/** Changes that come this close together are sent as one. */
const GATHER_MS = 50;

interface Watch {
  place: Place;
  project: string;
  /** Read from disk only when a session has come or gone. */
  parked?: BoardRow[];
  sent?: string;
}

/** Keeps each watching window's board up to date. */
export class Boards {
  readonly #watches = new Map<Connection, Watch>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly liveRows: (project: string) => BoardRow[]) {}

  watch(window: Connection, place: Place): void {
    const watch = { place, project: projectRoot(place) };
    this.#send(window, watch);
    this.#watches.set(window, watch);
    window.closed.then(() => this.#watches.delete(window));
  }

  /** The project whose board a window follows. */
  projectOf(window: Connection): string | undefined {
    return this.#watches.get(window)?.project;
  }

  changed({ parked = false } = {}): void {
    if (parked) this.#watches.forEach((watch) => (watch.parked = undefined));
    if (this.#watches.size === 0) return;
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  /** Sends what has changed, now. */
  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const [window, watch] of this.#watches) this.#send(window, watch);
  }

  #send(window: Connection, watch: Watch): void {
    const live = this.liveRows(watch.project);
    watch.parked ??= readParked(watch.place);
    const rows = [...live, ...watch.parked.filter(({ id }) => !live.some((row) => row.id === id))];
    const text = JSON.stringify(rows);
    if (text !== watch.sent) window.tell("board/changed", { rows });
    watch.sent = text;
  }
}

/** A project that has become unreadable must not take the daemon, and every other project's sessions, with it. */
function readParked(place: Place): BoardRow[] {
  try {
    return parkedRows(place);
  } catch {
    return [];
  }
}
