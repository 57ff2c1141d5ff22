// The operations of the Debug tool.
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { counted } from "../../protocol/words.ts";
import { findFile, missing } from "../../tools/files/find-file.ts";
import { programEnv } from "../../tools/shell/program-env.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import type { CallContext } from "../../tools/tool.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { openChannel } from "../lsp/channel.ts";
import { adaptersFor, installedAdapter } from "./adapters.ts";
import { type Breakpoints, Debuggee } from "./debuggee.ts";
import type { DebugInput } from "./input.ts";
import { breakpointNotes, frameView, membersView, stackView, stateView, valueView } from "./views.ts";

const WAIT_MS = 30_000;
const STEPS = { over: "next", in: "stepIn", out: "stepOut" };

/** An agent's debugger, which has one program at a time. */
export class Debugger {
  #debuggee: Debuggee | undefined;

  constructor(private readonly toolEnv: ToolEnv, private readonly trusted: boolean) {}

  async run(input: DebugInput, context: CallContext): Promise<string> {
    const { signal } = context;
    const { toolEnv } = this;
    const { op, frame = 0 } = input;
    if (op === "launch") return await this.#launch(input, context);
    const debuggee = this.#debuggee;
    if (!debuggee) throw new MercuryError("No program is being debugged. Use launch first.");
    switch (op) {
      case "breakpoints": {
        await debuggee.setBreakpoints(this.#breakpointsOf(input));
        const count = `The program has ${counted(debuggee.breakpoints.length, "breakpoint")}.`;
        return [count, ...breakpointNotes(debuggee, toolEnv)].join("\n");
      }
      case "continue":
        if (debuggee.stop) await debuggee.resume("continue");
        return await this.#settled(debuggee, input, signal);
      case "step":
        await debuggee.resume(STEPS[input.step ?? "over"]);
        return await this.#settled(debuggee, input, signal);
      case "pause":
        await debuggee.pause();
        return await this.#settled(debuggee, input, signal);
      case "stack":
        return await stackView(debuggee, toolEnv);
      case "variables":
        return await (input.reference
          ? membersView(debuggee, input.reference, toolEnv)
          : frameView(debuggee, frame, toolEnv));
      case "evaluate":
        if (!input.expression) throw new MercuryError("evaluate needs expression.");
        return await valueView(debuggee, input.expression, frame, toolEnv);
      case "stop":
        await this.close();
        return "Stopped.";
    }
  }

  async close(): Promise<void> {
    const debuggee = this.#debuggee;
    this.#debuggee = undefined;
    await debuggee?.end();
  }

  async #launch(input: DebugInput, { signal, confinement }: CallContext): Promise<string> {
    const { toolEnv } = this;
    const { place } = toolEnv;
    const { module } = input;
    const program = module ? undefined : this.#existing(input.program!);
    const cwd = absolutePath(input.cwd ?? ".", place);
    const breakpoints = this.#breakpointsOf(input);
    const suitable = adaptersFor(program ?? "", module ? "debugpy" : input.adapter);
    const { adapter, argv } = installedAdapter(suitable, { ...place, env: toolEnv.childEnv() }, this.trusted);
    await this.close();

    const env = await programEnv(toolEnv, { folder: cwd });
    const debuggee = this.#debuggee = new Debuggee(
      await openChannel(argv, toolEnv, { cwd, env, port: adapter.port, confinement }),
    );
    try {
      await debuggee.launch(adapter, { program, module, args: input.args ?? [], cwd }, breakpoints);
    } catch (error) {
      const remedy = debuggee.client.channel.gone.aborted ? `\n${adapter.remedy}.` : "";
      await this.close();
      throw new MercuryError(
        `Cannot debug "${module ?? input.program}" with ${adapter.id}: ${messageOf(error)}${remedy}`,
      );
    }
    const state = await this.#settled(debuggee, input, signal);
    return [...breakpointNotes(debuggee, toolEnv), state].join("\n");
  }

  async #settled(debuggee: Debuggee, { timeout = WAIT_MS }: DebugInput, signal: AbortSignal) {
    await debuggee.settle(timeout, signal);
    return await stateView(debuggee, this.toolEnv);
  }

  #existing(name: string): string {
    const path = absolutePath(name, this.toolEnv.place);
    if (!findFile("debug", path, this.toolEnv)) throw missing("debug", path, this.toolEnv);
    return path;
  }

  #breakpointsOf({ breakpoints = [] }: DebugInput): Breakpoints {
    const byPath: Breakpoints = new Map();
    for (const { file, ...breakpoint } of breakpoints) {
      const path = this.#existing(file);
      byPath.set(path, [...byPath.get(path) ?? [], breakpoint]);
    }
    return byPath;
  }
}
