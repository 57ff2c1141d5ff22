import { escapeTags } from "../protocol/markup.ts";
import { type Block, type Message, type Part, textPart, type ToolCall } from "../protocol/messages.ts";
import type { Compaction, JournalRecord, Prefix, Result } from "./records.ts";

export const CLEARED = [textPart("[Old output was cleared to save room. Run the call again if you need it.]")];
const LOST = [
  textPart("[This result is missing from the saved session. Check what the call did before you repeat it.]"),
];
const NO_IMAGE = textPart("[An image was removed here: the provider rejected it.]");

/** How our own words reach the model, set apart from the user's. Whatever they quote cannot leave the frame. */
function asNews(text: string): Message {
  return { role: "user", content: [textPart(`<mercury>\n${escapeTags(text)}\n</mercury>`)] };
}

function unsigned(message: Message): Message {
  if (message.role !== "assistant" || !message.content.some((block) => block.opaque)) return message;
  return { ...message, content: message.content.map(({ opaque: _, ...block }): Block => block) };
}

function withoutImages(message: Message): Message {
  if (message.role === "assistant") return message;
  return { ...message, content: message.content.map((part): Part => (part.type === "image" ? NO_IMAGE : part)) };
}

/** What the model is sent: a fold over the journal, and valid for a provider whichever lines were lost. */
export class Context {
  prefix: Prefix | undefined;
  messages: Message[] = [];
  /** The last reply's calls that have no result yet. */
  openCalls: ToolCall[] = [];
  /** The last count of tokens that a provider gave, and how many messages it covers. */
  measured: { tokens: number; messages: number } | undefined;
  /** Where each input that can still be rewound to stands among the messages. */
  readonly inputs = new Map<string, number>();
  /** The latest news on each topic. */
  readonly topics = new Map<string, string>();

  apply(record: JournalRecord): void {
    switch (record.type) {
      case "prefix":
        this.#rebuild(this.messages);
        this.prefix = record;
        return;
      case "input": {
        const content = record.sent ?? record.content;
        this.#closeCalls();
        this.inputs.set(record.id, this.messages.length);
        if (content.length > 0) this.messages.push({ role: "user", content });
        return;
      }
      case "news":
        this.#closeCalls();
        if (record.topic) this.topics.set(record.topic, record.text);
        this.messages.push(asNews(record.text));
        return;
      case "reply": {
        const { message, usage } = record;
        this.#closeCalls();
        if (message.content.length > 0) this.messages.push(message);
        this.openCalls = message.content.filter((block) => block.type === "tool_call");
        if (usage.input_tokens === 0) return;
        this.measured = { tokens: usage.input_tokens + usage.output_tokens, messages: this.messages.length };
        return;
      }
      case "result":
        return this.#answer(record);
      case "compaction":
        return this.#compact(record);
      case "rewind":
        return this.#rewind(record.inputId);
    }
  }

  /** A damaged line leaves later signatures bound to something that is gone, so the next turn must start afresh. */
  skip(): void {
    this.prefix = undefined;
  }

  #answer({ callId, content, status }: Result): void {
    const position = this.openCalls.findIndex((call) => call.id === callId);
    if (position < 0) return;
    this.#closeCalls(position);
    const { name } = this.openCalls.shift()!;
    this.messages.push({ role: "tool", callId, tool: name, content, isError: status !== "ok" });
  }

  /** Stands in for results whose lines were damaged. */
  #closeCalls(count = this.openCalls.length): void {
    for (const { id, name } of this.openCalls.splice(0, count)) {
      this.messages.push({ role: "tool", callId: id, tool: name, content: LOST, isError: true });
    }
  }

  #compact(compaction: Compaction): void {
    switch (compaction.method) {
      case "clear":
        return this.#rebuild(
          this.messages.map((message, index) =>
            message.role === "tool" && index < compaction.before ? { ...message, content: CLEARED } : message
          ),
        );
      case "shorten":
        return this.#rebuild(
          this.messages.map((message, index) =>
            index === compaction.index && message.role !== "assistant"
              ? { ...message, content: compaction.content }
              : message
          ),
        );
      case "images":
        return this.#rebuild(this.messages.map(withoutImages));
      case "summary": {
        const kept = this.messages.slice(compaction.keepFrom);
        while (kept[0]?.role === "tool") kept.shift();
        this.inputs.clear();
        this.topics.clear();
        return this.#rebuild([asNews(compaction.summary), ...kept]);
      }
    }
  }

  #rewind(inputId: string): void {
    const position = this.inputs.get(inputId);
    if (position === undefined) return;
    const ids = [...this.inputs.keys()];
    for (const id of ids.slice(ids.indexOf(inputId))) this.inputs.delete(id);
    this.messages = this.messages.slice(0, position);
    this.openCalls = [];
    this.measured = undefined;
    this.topics.clear();
  }

  /** A signature binds everything ahead of it, so none survives a change there. */
  #rebuild(messages: Message[]): void {
    this.messages = messages.map(unsigned);
    this.measured = undefined;
  }
}
