// Another agent's conversation, in terms that do not depend on which agent wrote it.
import { type Block, type JsonObject, type Part, type ToolCall } from "../../../protocol/messages.ts";
import { objectIn } from "../fields.ts";

export type Step =
  | { type: "prompt"; at?: string; content: Part[] }
  | { type: "reply"; at?: string; model: string; blocks: Block[] }
  /** What the model read and the user did not type, such as a skill's text. */
  | { type: "note"; at?: string; text: string }
  /** Stands for all that came before it, except the last `keeps` replies and their results. */
  | { type: "summary"; at?: string; text: string; keeps: number };

interface Result {
  content: Part[];
  isError: boolean;
}

export interface Conversation {
  steps: Step[];
  results: Map<ToolCall, Result>;
  /** The latest call of each id. Some gateways number their calls afresh in each reply. */
  calls: Map<string, ToolCall>;
  cwd?: string;
  branch?: string;
  title?: string;
  /** The type of each record or block that was passed over because we do not know it. */
  unknown: string[];
}

export const emptyConversation = (): Conversation => ({ steps: [], results: new Map(), calls: new Map(), unknown: [] });

export function noteCalls({ calls }: Conversation, blocks: Block[]): void {
  for (const block of blocks) if (block.type === "tool_call") calls.set(block.id, block);
}

export function noteResult({ calls, results }: Conversation, callId: unknown, result: Result): void {
  const call = calls.get(String(callId));
  if (call) results.set(call, result);
}

/** How one agent stores its conversations. */
export interface Format {
  /** The transcripts under its folder, with their ids. It may leave out those that were held under none of `roots`. */
  transcripts(folder: string, roots?: string[]): { id: string; file: string }[];
  /** For a transcript's first record: the transcript that it goes on from, and which of that one's records it has. */
  baseOf?(first: JsonObject): { id: string; holds(record: JsonObject): boolean } | undefined;
  /** Takes any run of a transcript's records: all of them, its head or its tail. */
  read(records: Iterable<JsonObject>): Conversation;
}

/** A line that is torn, or no record at all, becomes a record of a type that no format knows. */
export function* recordsIn(lines: Iterable<{ toString(): string }>): Generator<JsonObject> {
  for (const line of lines) {
    const text = line.toString().trim();
    if (!text) continue;
    try {
      yield objectIn(JSON.parse(text));
    } catch {
      yield { type: "damaged line" };
    }
  }
}
