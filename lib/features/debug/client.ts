import type { DebugProtocol as dap } from "@vscode/debugprotocol";
import type { Message } from "vscode-jsonrpc/node";
import { within } from "../../protocol/waiting.ts";
import type { Channel } from "../lsp/channel.ts";

const ANSWER_MS = 30_000;

/** Our end of the Debug Adapter Protocol: requests with their answers, and events. */
export class Client {
  readonly #waiting = new Map<number, (response: dap.Response) => void>();
  #sequence = 0;

  constructor(readonly channel: Channel, onEvent: (event: dap.Event) => void) {
    channel.reader.listen((frame) => {
      const message = frame as unknown as dap.Response & dap.Event;
      if (message.type === "event") onEvent(message);
      else if (message.type === "response") this.#waiting.get(message.request_seq)?.(message);
      // We claim no capability that an adapter could call on.
      else this.#send({ type: "response", request_seq: message.seq, command: message.command, success: false });
    });
  }

  /** Gives the body of the answer, and throws the adapter's words when it refuses. */
  async request<Answer extends dap.Response>(command: string, parameters: object): Promise<Answer["body"]> {
    const sequence = this.#send({ type: "request", command, arguments: parameters });
    const answer = new Promise<dap.Response>((resolve) => this.#waiting.set(sequence, resolve));
    const response = await within(ANSWER_MS, answer, this.channel.gone).finally(() => this.#waiting.delete(sequence));
    if (!response) throw new Error(`The debugger did not answer ${command} within ${ANSWER_MS / 1000} s`);
    if (!response.success) throw new Error(response.message ?? response.body?.error?.format ?? `Cannot ${command}`);
    return response.body;
  }

  #send(message: object): number {
    const seq = ++this.#sequence;
    // An adapter that has gone is found out by the wait for its answer.
    this.channel.writer.write({ seq, ...message } as unknown as Message).catch(() => {});
    return seq;
  }
}
