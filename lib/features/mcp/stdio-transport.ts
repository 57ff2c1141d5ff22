import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { Buffer } from "node:buffer";
import { messageOf } from "../../protocol/errors.ts";
import { MAX_INPUT_BYTES } from "../../protocol/limits.ts";
import { linesOf, TOO_LONG } from "../../protocol/lines.ts";
import type { Env } from "../../workspace/place.ts";
import { type Child, startProcess } from "../../workspace/processes.ts";
import type { Watch } from "./watched-transport.ts";

/** How long a server has to leave by itself once its input has closed. */
const FAREWELL_MS = 100;
const LAST_WORDS_BYTES = 600;
const MOST_NOISE_LINES = 50_000;

/** A server on the pipes of a supervised child, so that whatever a wrapper such as `npx` starts ends with it. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server has gone, once it has. */
  ending: string | undefined;
  #child: Promise<Child> | undefined;

  constructor(
    private readonly argv: string[],
    private readonly options: { cwd: string; env: Env },
    private readonly watch: Watch,
  ) {}

  async start(): Promise<void> {
    let output: ReadableStreamDefaultController<Uint8Array> | undefined;
    const chunks = new ReadableStream<Uint8Array>({
      start: (controller) => void (output = controller),
      cancel: () => (output = undefined),
    });
    let lastWords = Buffer.alloc(0);
    const child = await (this.#child = startProcess(this.argv, {
      ...this.options,
      stdin: true,
      startsJobs: true,
      onStdout: (chunk) => output?.enqueue(chunk),
      onStderr(chunk) {
        lastWords = Buffer.concat([lastWords, chunk.subarray(-LAST_WORDS_BYTES)]).subarray(-LAST_WORDS_BYTES);
      },
    }));
    child.exited.then(() => {
      output?.close();
      output = undefined;
    });
    this.#read(chunks).catch(messageOf).then(async (fault) => {
      await child.end();
      const said = lastWords.toString().trim().replace(/\s+/g, " ");
      this.ending = fault ?? `it exited with code ${(await child.exited).code}${said && `: ${said}`}`;
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    (await this.#child)?.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    const child = await this.#child?.catch(() => undefined);
    if (!child) return;
    child.endInput();
    const timer = setTimeout(child.end, FAREWELL_MS);
    await child.exited;
    clearTimeout(timer);
    await child.end();
  }

  /** Passes messages on until the output ends. Gives the reason, when it is not worth reading further. */
  async #read(chunks: AsyncIterable<Uint8Array>): Promise<string | undefined> {
    let noise = 0;
    for await (const line of linesOf(chunks, MAX_INPUT_BYTES)) {
      if (line === TOO_LONG) return `it sent a message of more than ${MAX_INPUT_BYTES / 2 ** 20} MiB`;
      const messages = this.watch.read(line);
      noise = messages.length > 0 ? 0 : noise + 1;
      for (const message of messages) this.onmessage?.(message);
      if (noise > MOST_NOISE_LINES) return `it printed ${MOST_NOISE_LINES} lines in a row that are not MCP messages`;
    }
  }
}
