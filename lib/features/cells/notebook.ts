import { Buffer } from "node:buffer";
import type { Agent } from "../../agent/agent.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { type JsonObject, type Part, textOf, textPart } from "../../protocol/messages.ts";
import { counted } from "../../protocol/words.ts";
import { Excerpt } from "../../tools/excerpt.ts";
import { readCall } from "../../tools/intake/read-call.ts";
import { maskInput } from "../../tools/secrets.ts";
import { shownOutput, withProgress } from "../../tools/shell/run-command.ts";
import { type CallContext, fail, ok, type ToolResult } from "../../tools/tool.ts";
import { unwrap } from "../../tools/toolbox.ts";
import { type Cell, interpreterFor, type Language } from "./cell.ts";
import { Kernel } from "./kernel.ts";

const NEEDED = { py: "Python 3.8 or later", js: "node, bun or deno" };
const LOST = "Its variables are gone, and the next cell starts a new one";

async function shownPictures(pictures: string[]): Promise<Part[]> {
  const { MOST_PICTURES, pictureParts } = await import("../../tools/files/read-image.ts");
  const parts: Part[] = [];
  for (const base64 of pictures.slice(0, MOST_PICTURES)) {
    parts.push(...await pictureParts(Buffer.from(base64, "base64")));
  }
  const more = pictures.length - MOST_PICTURES;
  return more > 0 ? [...parts, textPart(`[${counted(more, "more picture")} cannot be shown in one result.]`)] : parts;
}

const keyOf = (language: Language, isConfined: boolean) => `${language} ${isConfined}`;

/** An agent's kernels, one for each language on each side of the sandbox. */
export class Notebook {
  readonly #kernels = new Map<string, Kernel>();
  #callCount = 0;

  constructor(private readonly agent: Agent) {}

  async run(cell: Cell, context: CallContext): Promise<ToolResult> {
    const { toolEnv, signal } = context;
    const message = cell.language === "js" ? (await import("./lasting-script.ts")).lastingScript(cell.code) : cell;
    const isConfined = context.confinement !== undefined;
    const key = keyOf(cell.language, isConfined);
    const changesSide = !this.#kernels.has(key) && this.#kernels.has(keyOf(cell.language, !isConfined));
    const kernel = await this.#kernelFor(key, cell, context);
    const excerpt = new Excerpt(toolEnv);
    const stop = () => kernel.end();
    const clock = new Clock(cell.timeout, stop);
    signal.addEventListener("abort", stop);
    if (signal.aborted) stop();

    const pictures: string[] = [];
    const running = kernel.run(message, {
      output: (text) => excerpt.push(text),
      picture: (base64) => pictures.push(base64),
      callTool: (name, input) => clock.pausedFor(() => this.#callTool(name, input, context, stop)),
    });
    const budget_ms = cell.timeout || undefined;
    const ending = await withProgress(running, excerpt, context, () => ({ source: "eval", budget_ms }));
    clock.stop();
    signal.removeEventListener("abort", stop);

    const { text, file } = excerpt.finish();
    const lines = [shownOutput(text, toolEnv).trimEnd()];
    if (changesSide) {
      lines.push(
        `[This ran in a new kernel ${isConfined ? "inside" : "outside"} the sandbox, without the earlier variables.]`,
      );
    }
    if (typeof ending === "string") {
      this.#kernels.delete(key);
      const cause = clock.ranOut ? `was stopped after ${cell.timeout / 1000} s` : `ended (${ending})`;
      lines.push(`[The kernel ${cause}. ${LOST}]`);
    }
    const details = file ? { output_file: file } : undefined;
    const silence = pictures.length > 0 ? `[${counted(pictures.length, "picture")}]` : "[No output]";
    const result = (ending === true ? ok : fail)(lines.filter(Boolean).join("\n") || silence, details);
    if (pictures.length > 0) result.content.push(...await shownPictures(pictures));
    return signal.aborted && ending !== true ? { ...result, status: "aborted" } : result;
  }

  async #kernelFor(key: string, { language, reset }: Cell, context: CallContext): Promise<Kernel> {
    const { toolEnv } = context;
    const last = this.#kernels.get(key);
    if (last && !last.hasEnded && !reset) return last;
    this.#kernels.delete(key);
    await last?.end();
    if (last && !reset) throw new MercuryError(`Nothing ran: the kernel ended after the last cell. ${LOST}.`);
    const interpreter = interpreterFor(language, { env: toolEnv.childEnv(), platform: toolEnv.place.platform });
    if (!interpreter) throw new MercuryError(`Cannot run a "${language}" cell: it needs ${NEEDED[language]} on PATH`);
    const kernel = await Kernel.start(interpreter, context);
    this.#kernels.set(key, kernel);
    return kernel;
  }

  /** The same way as the model's own calls, rows included. One that ends the turn ends its cell too. */
  async #callTool(name: string, input: JsonObject, { callId, callTool }: CallContext, stop: () => Promise<void>) {
    const { transcript, toolEnv } = this.agent;
    const call = unwrap({ type: "tool_call" as const, id: `${callId}_${++this.#callCount}`, name, input });
    if (readCall(call, this.agent.toolbox).name === "Eval") return { ok: false, text: "A cell cannot call Eval." };
    const shown = { call_id: call.id, tool: call.name, input: maskInput(call.input, toolEnv.secrets) };
    transcript.showUser({ type: "tool_call", message_id: callId, block: 0, ...shown }, callId);
    const { status, content, details, endsTurn } = await callTool(call, (row) => transcript.showUnsaved(row, callId));
    const text = textOf(content);
    transcript.showUser({ type: "tool_result", call_id: call.id, status, output: text, details }, callId);
    if (endsTurn) await stop();
    return { ok: status === "ok", text };
  }
}

/** A cell's time limit, which does not run while a tool, or the person whom it asks, is at work. */
class Clock {
  ranOut = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #since = 0;

  constructor(private leftMs: number, private readonly onEnd: () => void) {
    this.leftMs ||= Infinity;
    this.#start();
  }

  async pausedFor<Result>(work: () => Promise<Result>): Promise<Result> {
    this.stop();
    this.leftMs -= performance.now() - this.#since;
    return await work().finally(() => this.#start());
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #start(): void {
    this.#since = performance.now();
    if (this.leftMs === Infinity) return;
    this.#timer = setTimeout(() => {
      this.ranOut = true;
      this.onEnd();
    }, Math.max(0, this.leftMs));
  }
}
