import type { Agent, Feature } from "../../agent/agent.ts";
import type { Effect } from "../../permissions/effects.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { shownPath } from "../../tools/paths.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { defineTool, ok } from "../../tools/tool.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import type { Place } from "../../workspace/place.ts";
import { shellLine } from "../../workspace/shell-quote.ts";
import { adaptersFor } from "./adapters.ts";
import type { Debugger } from "./debugger.ts";
import { type DebugInput, debugInput } from "./input.ts";
import { TRAITS } from "./traits.ts";

const DESCRIPTION = "Run a .py or .go file, or a compiled program, under a debugger. "
  + "launch: program (or a Python module, such as pytest), args, cwd, breakpoints. breakpoints: replaces them all. "
  + "launch, continue, step and pause wait until it pauses or ends, for timeout ms (30000). "
  + "While paused: stack; variables of a frame (0 is innermost) or of a reference; evaluate an expression. "
  + "stop ends it.";

/** The Debug tool. No adapter is sought until a launch. */
export function debugging({ toolEnv, settings }: Agent): Feature {
  let opened: Promise<Debugger> | undefined;
  const tool = defineTool({
    ...TRAITS.Debug,
    description: DESCRIPTION,
    input: debugInput,
    deferred: true,
    effects: debugEffects,
    async run(input, context) {
      opened ??= import("./debugger.ts").then(({ Debugger }) => new Debugger(toolEnv, settings.trustsCode));
      return ok(await (await opened).run(input, context));
    },
  });
  return { tools: () => [tool], forCrewmate: debugging, close: async () => await (await opened)?.close() };
}

/** A launch, an expression and a breakpoint's condition all run code. The rest only steer what was allowed. */
export async function debugEffects(input: DebugInput, toolEnv: ToolEnv): Promise<Effect[]> {
  const { op, breakpoints = [] } = input;
  const evaluates = op === "evaluate" || breakpoints.some(({ condition }) => condition);
  const evaluation: Effect[] = evaluates ? [{ kind: "use", subject: "evaluate" }] : [];
  if (op !== "launch") return [{ kind: "use", subject: op, harmless: true }, ...evaluation];
  return [{ kind: "use", subject: op }, ...evaluation, ...await commandEffects(input, toolEnv)];
}

/** The words with which a person would start a program, which is how they write rules. */
function typed(path: string, adapter: string | undefined, from: Place): string[] {
  const runner = adaptersFor(path, adapter)[0]?.runner ?? [];
  const name = shownPath(path, from);
  const isPlain = name === path || (runner.length > 0 && !name.startsWith("-"));
  return [...runner, isPlain ? name : `./${name}`];
}

/** What the same program would do from a shell, so that a debugger is no way round the rules for commands. */
async function commandEffects({ program, module, args = [], cwd = ".", adapter }: DebugInput, { place }: ToolEnv) {
  if (!program === !module) throw new MercuryError("launch needs program or module, and not both.");
  if (module && adapter && adapter !== "debugpy") throw new MercuryError("Only debugpy can launch a module.");
  const { shellEffects } = await import("../../permissions/shell/effects.ts");
  const from = { ...place, cwd: absolutePath(cwd, place) };
  const words = [...module ? ["python3", "-m", module] : typed(absolutePath(program!, place), adapter, from), ...args];
  return shellEffects(shellLine(words), from);
}
