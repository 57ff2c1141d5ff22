import * as v from "valibot";
import { attempt } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { programEnv } from "../../tools/shell/program-env.ts";
import type { CallContext } from "../../tools/tool.ts";
import { type Child, startProcess } from "../../workspace/processes.ts";
import { kernelLaunch } from "./kernel-sources.ts";

const Message = v.union([
  v.object({ ok: v.boolean() }),
  v.object({ picture: v.string() }),
  v.object({ tool: v.string(), input: v.unknown() }),
]);

/** Who hears a kernel while a cell runs. */
export interface Listener {
  output(text: string): void;
  picture(base64: string): void;
  callTool(name: string, input: JsonObject): Promise<{ ok: boolean; text: string }>;
}

/** Between cells, output is dropped and no tool runs. */
const IDLE: Listener = {
  output() {},
  picture() {},
  callTool: () => Promise.resolve({ ok: false, text: "Tools can be called only while a cell runs." }),
};

/** One interpreter that runs cell after cell. */
export class Kernel {
  readonly #marker = `\x1e${crypto.randomUUID()}`;
  readonly #decoder = new TextDecoder();
  #child!: Child;
  #unread = "";
  #listener = IDLE;
  #finish: (ending: boolean | string) => void = () => {};
  /** Tool calls run, and are answered, in the order that they came. */
  #calls: Promise<void> = Promise.resolve();
  hasEnded = false;

  static async start(
    { name, path }: { name: string; path: string },
    { toolEnv, confinement }: CallContext,
  ): Promise<Kernel> {
    const kernel = new Kernel();
    const { words, source } = kernelLaunch(name);
    const { cwd } = toolEnv.place;
    const errors = new TextDecoder();
    const argv = [path, ...words];
    const env = await programEnv(toolEnv, { folder: cwd });
    kernel.#child = await startProcess(confinement?.confine(argv, cwd, { lasting: true }) ?? argv, {
      cwd,
      env: { ...env, MERCURY_KERNEL: source, MERCURY_KERNEL_MARKER: kernel.#marker },
      stdin: true,
      onStdout: (chunk) => kernel.#read(chunk),
      onStderr: (chunk) => kernel.#listener.output(errors.decode(chunk, { stream: true })),
    });
    toolEnv.adopt(kernel.#child);
    kernel.#child.exited.then(({ code, signal }) => {
      kernel.hasEnded = true;
      kernel.#finish(signal ?? `exit code ${code}`);
    });
    return kernel;
  }

  /** Resolves to whether the cell succeeded, or to how the kernel ended under it. */
  async run(cell: { code: string }, listener: Listener): Promise<boolean | string> {
    this.#listener = listener;
    const finished = new Promise<boolean | string>((resolve) => (this.#finish = resolve));
    this.#send(cell);
    const ending = await finished;
    this.#listener = IDLE;
    await this.#calls;
    return ending;
  }

  end(): Promise<void> {
    return this.#child.end();
  }

  #send(message: object): void {
    this.#child.write(`${JSON.stringify(message)}\n`);
  }

  #read(chunk: Uint8Array): void {
    let text = this.#unread + this.#decoder.decode(chunk, { stream: true });
    for (;;) {
      const start = this.#markerIn(text);
      const end = text.indexOf("\n", start);
      if (start > 0) this.#listener.output(text.slice(0, start));
      if (end < 0) return void (this.#unread = text.slice(start));
      this.#take(text.slice(start + this.#marker.length, end));
      text = text.slice(end + 1);
    }
  }

  /** Where a marker starts, though the text may end in the middle of it; else the text's length. */
  #markerIn(text: string): number {
    const whole = text.indexOf(this.#marker);
    if (whole >= 0) return whole;
    const cut = text.lastIndexOf(this.#marker[0]!);
    return cut >= 0 && this.#marker.startsWith(text.slice(cut)) ? cut : text.length;
  }

  #take(line: string): void {
    const message = attempt(() => v.parse(Message, JSON.parse(line)));
    if (!message) return void this.end();
    if ("ok" in message) return this.#finish(message.ok);
    const listener = this.#listener;
    if ("picture" in message) return listener.picture(message.picture);
    this.#calls = this.#calls.then(async () => {
      if (!this.hasEnded) this.#send(await listener.callTool(message.tool, Object(message.input)));
    });
  }
}
