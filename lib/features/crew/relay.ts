import type { Transcript } from "../../journal/transcript.ts";
import type { BodyOf, Row, RowBody } from "../../protocol/rows.ts";
import { cutLine } from "../../tools/text.ts";
import type { CrewmateRecord } from "./records.ts";

const RECENT = { entries: 40, chars: 1000 };

/** A session has one series of turns, so a crewmate's own are not shown. `task` rows stand for them. */
const PRIVATE: Row["type"][] = ["turn", "outcome"];

/** What a replay of the session needs. The rest is worth nothing later. */
const KEPT: Row["type"][] = ["text", "reasoning", "tool_call", "tool_result", "step", "notice"];

/** Shows a crewmate's rows in its lead's stream, under the call that launched it, and keeps count of its work. */
export class Relay {
  /** The latest thing that the crewmate said. */
  lastWords = "";
  /** Its latest words and calls, a line or more for each. */
  readonly recent: string[] = [];
  readonly #start = performance.now();
  #tokens = 0;
  #toolUses = 0;

  constructor(private readonly lead: Transcript, private readonly record: CrewmateRecord) {}

  readonly show = (row: Row): void => {
    const { seq: _seq, timestamp: _at, session_id: _session, turn: _turn, parent_call_id: _parent, ...rest } = row;
    const body = rest as RowBody;
    if (PRIVATE.includes(row.type)) return;
    const isKept = KEPT.includes(row.type) || (row.type === "task" && row.state !== "progress");
    if (isKept) this.lead.showUser(body, this.record.callId);
    else this.lead.showUnsaved(body, this.record.callId);

    if (row.type === "text") this.lastWords = row.text;
    if (row.type === "text") this.#keep(row.text);
    if (row.type === "tool_call") this.#keep(`${row.tool} ${JSON.stringify(row.input)}`);
    if (row.type === "step") this.#tokens += row.usage.input_tokens + row.usage.output_tokens;
    if (row.type !== "tool_call") return;
    this.#toolUses++;
    this.lead.showUnsaved(this.taskRow({ state: "progress", last_tool: row.tool }));
  };

  #keep(text: string): void {
    if (this.recent.push(cutLine(text, RECENT.chars)) > RECENT.entries) this.recent.shift();
  }

  taskRow(fields: Omit<BodyOf<"task">, "type" | "task_id">): BodyOf<"task"> {
    const { id, callId, description } = this.record;
    const duration_ms = Math.round(performance.now() - this.#start);
    const usage = { tokens: this.#tokens, tool_uses: this.#toolUses, duration_ms };
    return { type: "task", task_id: id, call_id: callId, task_type: "agent", description, usage, ...fields };
  }
}
