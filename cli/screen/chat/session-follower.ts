import type { Callbacks, MercurySession } from "../../../lib/client/session.ts";
import { deferred } from "../../../lib/protocol/deferred.ts";
import type { Facts } from "../../../lib/protocol/facts.ts";
import type { Mode } from "../../../lib/protocol/modes.ts";
import type { Row, RowOf } from "../../../lib/protocol/rows.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import { Activity } from "./activity.ts";
import { Conversation } from "./conversation.ts";
import { Outbox, type Outgoing, shellLineOf } from "./outbox.ts";

const REPLAYED_ROWS = 1500;

/** Makes a session with these callbacks, initialized (`partial` and `attended`) if it is new. */
export type OpenSession = (callbacks: Callbacks) => Promise<MercurySession>;

interface Listener {
  changed(): void;
  /** What has been drawn is void, and a replay follows. */
  startedAfresh(): void;
  /** Of the main agent, and never from a replay. */
  turnEnded(outcome: RowOf<"outcome">): void;
  disconnected(): void;
  /** An input could not be sent. */
  bounced(input: Outgoing, error: unknown): void;
}

/** What a chat knows of its session, kept true across replays and broken connections. */
export class SessionFollower {
  readonly conversation: Conversation;
  readonly activity: Activity;
  readonly outbox = new Outbox();
  /** Absent while there is no connection. */
  session: MercurySession | undefined;
  facts: Facts | undefined;
  isReplaying = false;
  #connected = deferred<MercurySession>();
  #stopListening: (() => void) | undefined;

  constructor(place: Place, private readonly listener: Listener) {
    this.conversation = new Conversation(place, listener.changed);
    this.activity = new Activity(place);
  }

  /** Resolves once there is a session, and its history is in. */
  get connected(): Promise<MercurySession> {
    return this.#connected.promise;
  }

  async connect(open: OpenSession, cards: Callbacks): Promise<MercurySession> {
    this.disconnect();
    const session = this.session = await open({
      ...cards,
      onApplied: () => this.refresh(),
      onReplay: ({ whole }) => whole && this.#startAfresh(),
    });
    this.#stopListening = session.on("row", (row) => this.#take(row));
    session.closed.then(() => this.session === session && this.disconnect());
    await this.replay(session);
    for (const input of this.outbox.takeStranded()) this.send(input, Promise.resolve(session));
    this.#connected.resolve(session);
    return session;
  }

  disconnect(): void {
    if (!this.session) return;
    this.#stopListening?.();
    this.session = undefined;
    this.#connected = deferred();
    this.outbox.strand();
    this.listener.disconnected();
    this.#endTurn();
  }

  send(input: Outgoing, connected = this.connected): Promise<void> {
    const sent = this.outbox.send(connected, input).catch((error) => this.listener.bounced(input, error));
    this.listener.changed();
    return sent;
  }

  async replay(session: MercurySession): Promise<void> {
    this.isReplaying = true;
    await session.attach(0, { lastRows: REPLAYED_ROWS }).finally(() => (this.isReplaying = false));
    await this.refresh();
    // A history can end inside a turn or a task, when its runner was killed.
    this.conversation.tasks.follow(this.facts?.work ?? []);
    if (this.facts?.turn_id || !this.activity.isRunning) return;
    this.conversation.cutTurnShort();
    this.#endTurn();
  }

  async refresh(): Promise<void> {
    // Without facts the status line is only stale, and a lost connection is reported by whoever opened it.
    const facts = await this.session?.facts().catch(() => undefined);
    if (!facts) return;
    this.facts = facts;
    this.outbox.follow(facts.queue.filter(({ uuid }) => !this.conversation.hasShown(uuid)));
    this.listener.changed();
  }

  #take(row: Row): void {
    if (row.type === "heartbeat") return;
    const isMain = !row.parent_call_id;
    // A turn's row closes one that was cut short, and so goes ahead of the prompt that it shows.
    this.conversation.take(row);
    if (isMain) this.#followInputs(row);
    if (isMain && !this.isReplaying) this.#followState(row);
    this.activity.take(row);
    this.listener.changed();
  }

  #followInputs(row: Row): void {
    if (row.type === "input") this.outbox.take(row.id);
    // A command's input row comes after its work, and that of a refused prompt never does.
    for (const id of row.type === "turn" && row.message_ids || []) {
      const text = this.outbox.take(id)?.text;
      if (text) this.conversation.showInput(id, shellLineOf(text) ?? text, shellLineOf(text) !== undefined);
    }
  }

  #followState(row: Row): void {
    if (row.type === "mode" && this.facts) this.facts.permission_mode = row.mode as Mode;
    if (row.type === "step" || row.type === "outcome") this.refresh();
    if (row.type === "outcome") this.listener.turnEnded(row);
  }

  #endTurn(): void {
    this.activity.since = undefined;
    this.conversation.closeOpenBlocks();
    this.listener.changed();
  }

  #startAfresh(): void {
    if (this.conversation.isEmpty) return;
    this.conversation.reset();
    this.listener.startedAfresh();
  }
}
