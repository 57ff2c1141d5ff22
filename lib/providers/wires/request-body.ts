import type { Message } from "../../protocol/messages.ts";
import type { Endpoint } from "../endpoint.ts";
import type { ModelRequest } from "../model.ts";
import { CACHE_MARK, type Codec, type Preamble, wellFormedJson } from "./codec.ts";
import { History } from "./history.ts";
import { portableTool } from "./portable-tool.ts";

const OPEN_BRACKET = 0x5b;
const encoder = new TextEncoder();

/** How an item that ends in a list of blocks ends, without and with the cache's mark. */
const PLAIN_END = "}]}";
const MARKED_END = `,${JSON.stringify(CACHE_MARK).slice(1)}]}`;

/** A plain loop, since each step runs it over the whole conversation. */
function startsWith<Item>(list: readonly Item[], start: readonly Item[]): boolean {
  for (let index = 0; index < start.length; index++) if (start[index] !== list[index]) return false;
  return true;
}

/** A conversation's request, kept as bytes, so that each step encodes only the messages that it adds. */
export class RequestBody {
  #bytes = new Uint8Array(32 * 1024);
  /** The bytes that the next request can keep: all but the closing of the list and what follows it. */
  #length = 0;
  #preamble?: Preamble;
  #messages: Message[] = [];
  #history?: History;
  /** Whether the last item's end is left out of the kept bytes, since it has the mark only while it is the last. */
  #isOpen = false;

  /** `unsigned` gathers the messages whose signatures the provider no longer accepts. */
  constructor(private codec: Codec, private endpoint: Endpoint, private unsigned = new WeakSet<Message>()) {}

  /** The body to send. The next call writes over it. */
  encode(request: ModelRequest): Uint8Array<ArrayBuffer> {
    const history = this.#history && this.#isExtendedBy(request) ? this.#history : this.#restart(request);
    // If a message cannot be encoded, the half that was written must not be kept.
    this.#history = undefined;
    const added = request.messages.slice(this.#messages.length);
    for (const item of history.items(added)) {
      if (this.#isOpen) this.#length = this.#write(PLAIN_END);
      if (this.#bytes[this.#length - 1] !== OPEN_BRACKET) this.#length = this.#write(",");
      const text = wellFormedJson(item);
      this.#isOpen = Boolean(this.codec.marksCache) && text.endsWith(PLAIN_END);
      this.#length = this.#write(text) - (this.#isOpen ? PLAIN_END.length : 0);
    }
    for (const message of added) this.#messages.push(message);
    this.#history = history;
    const forbidding = request.tools.length > 0
      && (request.forbidTools ? this.codec.forbidTools : this.codec.forbidRepeats?.(request));
    const closing = forbidding ? `],${JSON.stringify(forbidding).slice(1)}` : "]}";
    const end = this.#write(this.#isOpen ? MARKED_END + closing : closing);
    return this.#bytes.subarray(0, end);
  }

  /** Whether the conversation so far has a call with this id. */
  hasCall(id: string): boolean {
    return this.#history?.hasCall(id) ?? false;
  }

  /** From now on, the messages so far go without their signatures. */
  dropSignatures(): void {
    for (const message of this.#messages) this.unsigned.add(message);
    this.#history = undefined;
  }

  #isExtendedBy({ system, tools, effort, sessionId, messages }: ModelRequest): boolean {
    const last = this.#preamble;
    if (last?.system !== system || last.effort !== effort || last.sessionId !== sessionId) return false;
    // The results of one reply are encoded together, so a late one cannot be added to them.
    const splitsResults = this.#messages.at(-1)?.role === "tool" && messages[this.#messages.length]?.role === "tool";
    const hasSameTools = tools.length === last.tools.length && startsWith(tools, last.tools);
    return hasSameTools && !splitsResults && startsWith(messages, this.#messages);
  }

  #restart({ system, tools, effort, sessionId }: ModelRequest): History {
    this.#preamble = { system, tools: [...tools], effort, sessionId };
    this.#messages = [];
    this.#isOpen = false;
    this.#length = 0;
    const body = this.codec.body({ ...this.#preamble, tools: tools.map(portableTool) });
    this.#length = this.#write(wellFormedJson(body).slice(0, -"]}".length));
    return new History(this.codec, this.endpoint, this.unsigned);
  }

  /** Writes after the kept bytes, and returns where the text ends. */
  #write(text: string): number {
    while (true) {
      const { read, written } = encoder.encodeInto(text, this.#bytes.subarray(this.#length));
      if (read === text.length) return this.#length + written;
      const larger = new Uint8Array(2 * (this.#bytes.length + text.length));
      larger.set(this.#bytes.subarray(0, this.#length));
      this.#bytes = larger;
    }
  }
}
