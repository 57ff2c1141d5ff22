// `mercury runner --hosted --shared`: any number of the daemon's sessions, in one process.
import { AsyncLocalStorage } from "node:async_hooks";
import process from "node:process";
import { frameOf, framesOf } from "../../protocol/frames.ts";
import { untilAborted } from "../../protocol/waiting.ts";
import { findTenantsWith } from "../../workspace/tenant.ts";
import { FairWriter, type Outlet } from "./fair-writer.ts";
import { Guest } from "./guest.ts";
import { type Order, WHOLE_RUNNER } from "./messages.ts";

interface Pipes extends Outlet {
  input: AsyncIterable<Uint8Array>;
  /** Parks every session. */
  signal: AbortSignal;
  /** Ends the process, for an error that is no one session's. */
  crash(error: unknown): void;
}

/** Serves until the daemon hangs up, which leaves the journals open as a crash would, or until the signal. */
export async function serveShared(pipes: Pipes): Promise<void> {
  const guests = new Map<number, Guest>();
  const stays = new Set<Promise<void>>();
  const writer = new FairWriter(pipes);
  const running = followGuests(pipes.crash);
  process.once("exit", () => guests.forEach((guest) => guest.end()));

  function admit(channel: number, guest: Guest): void {
    guests.set(channel, guest);
    const stay = running.run(guest, () => guest.stay()).then((exitCode) => {
      guests.delete(channel);
      stays.delete(stay);
      // After a signal the daemon hears of the whole runner's end instead, and brings the sessions back.
      if (!pipes.signal.aborted) writer.add(channel, [frameOf(channel, "ended", String(exitCode))]);
    });
    stays.add(stay);
  }

  async function obey(): Promise<void> {
    for await (const { channel, kind, bytes } of framesOf<Order>(pipes.input)) {
      const guest = guests.get(channel);
      if (pipes.signal.aborted) continue;
      if (kind === "ping") writer.add(WHOLE_RUNNER, [frameOf(WHOLE_RUNNER, "pong")]);
      else if (kind === "open") admit(channel, new Guest(channel, JSON.parse(new TextDecoder().decode(bytes)), writer));
      else if (kind === "data") guest?.input.push(bytes);
      else if (guest) running.run(guest, () => guest[kind]());
    }
  }

  const hungUp = obey();
  await untilAborted(hungUp, pipes.signal);
  if (!pipes.signal.aborted) return;
  for (const guest of guests.values()) running.run(guest, () => guest.park());
  await Promise.race([Promise.all(stays).then(() => writer.finished()), hungUp]);
}

/** Has whatever a session sets going, through any number of timers and promises, count as that session's. */
function followGuests(crash: Pipes["crash"]): AsyncLocalStorage<Guest> {
  const running = new AsyncLocalStorage<Guest>();
  findTenantsWith(() => running.getStore());
  function blame(error: unknown): void {
    const guest = running.getStore();
    if (guest) guest.fail(error);
    else crash(error);
  }
  process.on("uncaughtException", blame).on("unhandledRejection", blame);
  return running;
}
