import { SessionParted } from "../../../lib/client/daemon.ts";
import type { MercurySession } from "../../../lib/client/session.ts";
import type { Facts } from "../../../lib/protocol/facts.ts";
import type { Priority } from "../../../lib/protocol/inputs.ts";
import { type Part, textPart } from "../../../lib/protocol/messages.ts";

/** Something that the user has sent, and the session has not yet taken up. */
export interface Outgoing {
  id: string;
  /** As typed: a shell line keeps its `!`. */
  text: string;
  priority: Priority;
  images?: Part[];
  /** Whether it waits behind an earlier line, so that no session has heard of it. */
  isHeld?: boolean;
  /** Whether the session has it in its queue. */
  isQueued?: boolean;
}

/** The command in a `!` line. */
export const shellLineOf = (text: string): string | undefined => /^!\s*(\S.*)$/s.exec(text)?.[1];

/** The inputs that wait, from Enter until their turn. */
export class Outbox {
  waiting: Outgoing[] = [];
  /** What a runner had queued, or was being sent, when the connection to it broke. */
  readonly #stranded = new Set<Outgoing>();

  /** Shows the input as waiting at once, and sends it when there is a session. */
  async send(connected: Promise<MercurySession>, input: Outgoing): Promise<void> {
    const { id, text, priority, images = [] } = input;
    const command = shellLineOf(text);
    const options = { id, priority };
    if (!this.waiting.includes(input)) this.waiting.push(input);
    input.isHeld = true;
    try {
      const session = await connected;
      input.isHeld = false;
      if (!this.waiting.includes(input)) return;
      await (command ? session.sendShell(command, options) : session.sendPrompt([textPart(text), ...images], options));
      input.isQueued = true;
    } catch (error) {
      if (error instanceof SessionParted) return void this.#stranded.add(input);
      this.take(id);
      throw error;
    }
  }

  /** The connection has broken, and the queue may have gone with its runner. */
  strand(): void {
    for (const input of this.waiting.filter(({ isQueued }) => isQueued)) {
      input.isQueued = false;
      this.#stranded.add(input);
    }
  }

  /** What must be sent again. A session that still has one knows its id, and takes it only once. */
  takeStranded(): Outgoing[] {
    const inputs = this.waiting.filter((input) => this.#stranded.has(input));
    this.#stranded.clear();
    return inputs;
  }

  /** Takes out what no session has been given. */
  takeUnsent(): Outgoing[] {
    return this.waiting.splice(0).filter(({ isQueued }) => !isQueued);
  }

  take(id: string): Outgoing | undefined {
    const input = this.waiting.find((each) => each.id === id);
    this.waiting = this.waiting.filter((each) => each !== input);
    return input;
  }

  /** Takes back the latest input, and gives its text unless its turn came first. */
  async withdraw(session: MercurySession | undefined): Promise<string | undefined> {
    const last = this.waiting.at(-1);
    if (!last || (session && !last.isHeld && !(await session.withdraw(last.id)).withdrawn)) return undefined;
    this.take(last.id);
    return last.text;
  }

  /** Follows the session's own queue, which may hold what another screen sent. */
  follow(queue: Facts["queue"]): void {
    const queued = queue.filter(({ mode }) => mode !== "task-notification").map((input): Outgoing => {
      const { uuid: id, value, mode, priority = "next" } = input;
      const own = this.waiting.find((each) => each.id === id);
      return own ?? { id, text: mode === "bash" ? `!${value}` : value, priority, isQueued: true };
    });
    const onTheirWay = this.waiting.filter(({ id, isQueued }) => !isQueued && !queue.some(({ uuid }) => uuid === id));
    this.waiting = [...queued, ...onTheirWay];
  }
}
