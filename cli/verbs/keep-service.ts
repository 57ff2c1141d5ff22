// The process that looks after one project service. Only Mercury starts it.
import process from "node:process";
import { text } from "node:stream/consumers";
import { Keeper } from "../../lib/features/background/keeper.ts";
import { attempt, UsageError } from "../../lib/protocol/errors.ts";
import type { Verb } from "../command.ts";

/** Its orders come on stdin, because they hold secrets. */
export default function keepService(verb: Verb): void {
  verb.action(async () => {
    const given = process.stdin.isTTY ? "" : await text(process.stdin);
    const orders = attempt(() => JSON.parse(given));
    if (!orders?.definition) {
      throw new UsageError("Cannot keep a service by hand: the Service tool starts this command");
    }
    const keeper = new Keeper(orders);
    process.on("SIGTERM", () => keeper.stop());
    await keeper.ended;
  });
}
