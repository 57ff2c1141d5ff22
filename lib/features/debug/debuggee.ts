// One program under a debugger.
import type { DebugProtocol as dap } from "@vscode/debugprotocol";
import { ChangeSignal } from "../../protocol/change-signal.ts";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { within } from "../../protocol/waiting.ts";
import { tailOf } from "../../tools/text.ts";
import type { Channel } from "../lsp/channel.ts";
import type { Adapter } from "./adapters.ts";
import { Client } from "./client.ts";

const START_MS = 30_000;
const GOODBYE_MS = 1000;
const OUTPUT_CHARS = 8000;

/** Breakpoints by the path of their file. */
export type Breakpoints = Map<string, dap.SourceBreakpoint[]>;

export class Debuggee {
  readonly client: Client;
  /** Why it is paused, while it is. */
  stop: dap.StoppedEvent["body"] | undefined;
  /** How it ended, once it has. */
  ending: string | undefined;
  readonly #news = new ChangeSignal();
  #isConfigurable = false;
  #exitCode: number | undefined;
  #output = "";
  #breakpoints: Breakpoints = new Map();
  /** What the adapter says of each breakpoint. It may change its mind once the code is loaded. */
  #placed: { path: string; line: number; state: dap.Breakpoint }[] = [];

  constructor(channel: Channel) {
    this.client = new Client(channel, (event) => this.#take(event));
    channel.gone.addEventListener("abort", () => {
      this.ending ??= `The debugger has gone: ${messageOf(channel.gone.reason)}`;
      this.#news.notify();
    });
  }

  async launch(
    adapter: Adapter,
    target: { program?: string; module?: string; args: string[]; cwd: string },
    breakpoints: Breakpoints,
  ): Promise<void> {
    const { client } = this;
    const capabilities = await client.request<dap.InitializeResponse>("initialize", {
      clientID: "mercury",
      adapterID: adapter.id,
      pathFormat: "path",
      linesStartAt1: true,
      columnsStartAt1: true,
      supportsVariableType: true,
    });
    const launch = () => client.request("launch", { ...target, ...adapter.launch?.(target.program ?? "") });
    const configure = async () => {
      await this.#news.until(() => this.#isConfigurable, START_MS, client.channel.gone);
      await this.setBreakpoints(breakpoints);
      const filters = capabilities?.exceptionBreakpointFilters?.filter((each) => each.default) ?? [];
      await client.request("setExceptionBreakpoints", { filters: filters.map(({ filter }) => filter) });
    };
    const finish = () => client.request("configurationDone", {});
    if (!adapter.configuresFirst) return void await Promise.all([launch(), configure().then(finish)]);
    await configure();
    await Promise.all([launch(), finish()]);
  }

  /** Replaces them all. */
  async setBreakpoints(wanted: Breakpoints): Promise<void> {
    const paths = new Set([...this.#breakpoints.keys(), ...wanted.keys()]);
    this.#breakpoints = wanted;
    this.#placed = [];
    for (const path of paths) {
      const breakpoints = wanted.get(path) ?? [];
      const params = { source: { path }, breakpoints };
      const answer = await this.client.request<dap.SetBreakpointsResponse>("setBreakpoints", params);
      breakpoints.forEach(({ line }, index) => {
        this.#placed.push({ path, line, state: answer.breakpoints[index] ?? { verified: false } });
      });
    }
  }

  get breakpoints() {
    return this.#placed;
  }

  /** The paused thread. Throws when there is none. */
  get threadId(): number | undefined {
    if (this.ending) throw new MercuryError(`${this.ending} Launch it again.`);
    if (!this.stop) throw new MercuryError("The program is running. Use continue to wait for it, or pause.");
    return this.stop.threadId;
  }

  /** `command` is continue, or one of the protocol's steps. */
  async resume(command: string): Promise<void> {
    const { threadId, stop } = this;
    this.stop = undefined;
    await this.client.request(command, { threadId }).catch((error) => {
      this.stop ??= stop;
      if (!this.ending) throw error;
    });
  }

  async pause(): Promise<void> {
    if (this.stop || this.ending) return;
    const { threads } = await this.client.request<dap.ThreadsResponse>("threads", {});
    await this.client.request("pause", { threadId: threads[0]?.id });
  }

  /** Waits for it to pause or end, or for the time to pass. */
  async settle(ms: number, signal: AbortSignal): Promise<void> {
    await this.#news.until(() => this.stop ?? this.ending, ms, signal);
  }

  /** What it has printed since this was last asked. */
  takeOutput(): string {
    const output = this.#output;
    this.#output = "";
    return output.length > OUTPUT_CHARS ? `[earlier output left out]\n${tailOf(output, OUTPUT_CHARS)}` : output;
  }

  async end(): Promise<void> {
    await within(GOODBYE_MS, this.client.request("disconnect", { terminateDebuggee: true })).catch(() => {});
    await this.client.channel.end();
  }

  #take({ event, body }: dap.Event): void {
    switch (event) {
      case "initialized":
        this.#isConfigurable = true;
        break;
      case "stopped":
        this.stop = body;
        break;
      case "output":
        if (body.category !== "telemetry") this.#output = tailOf(this.#output + body.output, OUTPUT_CHARS + 2);
        break;
      case "breakpoint":
        for (const each of this.#placed) if (each.state.id === body.breakpoint.id) each.state = body.breakpoint;
        break;
      case "exited":
        this.#exitCode = body.exitCode;
        break;
      case "terminated":
        this.stop = undefined;
        this.ending = `The program has ended${this.#exitCode === undefined ? "" : ` with code ${this.#exitCode}`}.`;
    }
    this.#news.notify();
  }
}
