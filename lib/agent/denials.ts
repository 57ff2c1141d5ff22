import type { ToolCall } from "../protocol/messages.ts";
import type { BodyOf } from "../protocol/rows.ts";
import type { Settled } from "../tools/call.ts";

/** A turn's refused calls, and whether one of them leaves it blocked. */
export class Denials {
  readonly list: BodyOf<"outcome">["denials"] = [];
  /** The asks that nobody answered, since the last call that succeeded. */
  blocking: string[] = [];
  /** The asks that nobody answered, and that the turn got past. */
  readonly recovered: string[] = [];

  /** Gives the denials that the call adds to the list. */
  note(call: ToolCall, { status, denied, deniedWithin = [] }: Settled): BodyOf<"outcome">["denials"] {
    const refused = denied ? [...deniedWithin, { call, denied }] : deniedWithin;
    const before = this.list.length;
    for (const { call: { id, name, input }, denied: { unanswered, verdict } } of refused) {
      this.list.push({ tool: name, call_id: id, input });
      if (unanswered) this.blocking.push(`${name}: ${verdict.reason}`);
    }
    if (status === "ok") this.recovered.push(...this.blocking.splice(0));
    return this.list.slice(before);
  }
}
