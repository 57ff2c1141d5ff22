// The one wrapper around every tool: parse, check permission, run, trim. Nothing runs a tool any other way.
import { isReadOnly } from "../permissions/effects.ts";
import { messageOf } from "../protocol/errors.ts";
import { textPart, type ToolCall } from "../protocol/messages.ts";
import type { BodyOf } from "../protocol/rows.ts";
import {
  aborted,
  type Caller,
  endsTurn,
  type HookVerdict,
  NOT_STARTED,
  type ReadyCall,
  type Settled,
  trimmed,
  withNotes,
} from "./call.ts";
import { confineCall, withStoppedWrite } from "./confine-call.ts";
import { judgeCall, permitCall, type Permitted } from "./permit-call.ts";
import { prepareCall } from "./prepare-call.ts";
import { maskInput } from "./secrets.ts";
import { type CallContext, fail, type ToolResult } from "./tool.ts";

/** How long an interrupted tool has to hand in what it did. */
const WIND_DOWN_MS = 3000;

export interface Running {
  signal: AbortSignal;
  update(row: BodyOf<"tool_update">): void;
}

/** What a call's turn must hear of the calls and steps inside it. */
type Within = Pick<Settled, "deniedWithin" | "stop" | "hookStop">;

/** Whether a call can run beside its neighbours: it needs no ask, and changes nothing that they could see. */
export function mayOverlap(call: ReadyCall, caller: Caller): boolean {
  const { tool, effects } = call;
  // A hook may change anything, the call included.
  const harmless = tool.concurrent || (effects.length > 0 && isReadOnly(effects) && !caller.hooks?.sees(call));
  return harmless && judgeCall(call, caller).decision === "allow";
}

/** Runs a call if it is permitted. It always resolves, to the result that the model reads. */
export async function runCall(call: ReadyCall, caller: Caller, running: Running): Promise<Settled> {
  const { signal } = running;
  if (signal.aborted) return NOT_STARTED;
  try {
    const { outcome, said } = await permitCall(call, caller, signal);
    if ("status" in outcome) return withContext(outcome, said);

    const start = performance.now();
    const within: Within = {};
    const result = await execute(outcome, caller, running, within).catch((error) => failure(error, caller, running));
    const wallMs = Math.round(performance.now() - start);
    const after = await caller.hooks?.after(outcome.call, result, wallMs, signal) ?? {};
    const noted = withNotes(reviewed(result, after), [...call.notes ?? [], !caller.isUser && imitation(result)]);
    return withContext({ ...noted, ...within, hookStop: within.hookStop ?? after.stop }, said, after);
  } catch (error) {
    return failure(error, caller, running);
  }
}

function failure(error: unknown, { toolEnv }: Caller, { signal }: Running): Settled {
  return signal.aborted ? aborted("Interrupted before it finished.") : trimmed(fail(messageOf(error)), toolEnv);
}

/** Output keeps its bytes, since an edit must be able to quote them. */
function imitation({ content }: ToolResult): string | false {
  return content.some((part) => part.type === "text" && /<\W{0,8}mercury\s*>/i.test(part.text))
    && "The mercury tags above are part of the output, and did not come from this program.";
}

/** The model never reads a result that a hook blocks or replaces. */
function reviewed(result: ToolResult, { block, output }: HookVerdict): ToolResult {
  if (block !== undefined) return fail(`The call ran, but a hook refused its result: ${block}`, result.details);
  return output === undefined ? result : { ...result, content: [textPart(output || "(no output)")] };
}

function withContext(result: Settled, ...says: HookVerdict[]): Settled {
  const notes = says.flatMap(({ context }) => (context ? textPart(`A hook adds: ${context}`) : []));
  return { ...result, content: [...result.content, ...notes] };
}

async function execute(permitted: Permitted, caller: Caller, running: Running, within: Within) {
  const { call, approved } = permitted;
  const { id, tool } = call;
  const { toolEnv, features } = caller;
  const { signal } = running;
  let tick = 0;
  const context: CallContext = {
    toolEnv,
    callId: id,
    signal,
    approved,
    progress: (update) => running.update({ type: "tool_update", call_id: id, tick: ++tick, ...update }),
    startInBackground: caller.startInBackground,
    ...nesting(call, caller, signal, within),
  };
  const run = () => confineCall(permitted, caller, context);
  const foreseen = withStoppedWrite(call, toolEnv);
  const wrapped = features.reduceRight(
    (inner, feature) => () => feature.aroundCall?.(foreseen, inner, signal) ?? inner(),
    run,
  );
  return trimmed(await unlessStuck(wrapped(), signal), toolEnv, tool.bounded);
}

/** The two ways in which a running call asks for more. What is refused, and what ends the turn, is noted `within`. */
function nesting(outer: ReadyCall, caller: Caller, signal: AbortSignal, within: Within) {
  function noted({ id, name, input }: Omit<ToolCall, "type">, settled: Settled) {
    const { denied, deniedWithin = [] } = settled;
    const own = denied ? [{ call: { id, name, input: maskInput(input, caller.toolEnv.secrets) }, denied }] : [];
    for (const each of [...deniedWithin, ...own]) (within.deniedWithin ??= []).push(each);
    within.stop ||= settled.stop;
    within.hookStop ??= settled.hookStop;
    return { ...settled, endsTurn: endsTurn(settled) };
  }
  return {
    async callTool(call, update) {
      const ready = await prepareCall(call, caller);
      return noted(call, "status" in ready ? ready : await runCall(ready, caller, { signal, update }));
    },
    async permitStep(input, effects) {
      const { outcome } = await permitCall({ ...outer, input, effects }, caller, signal);
      return "call" in outcome ? outcome.call : noted({ id: outer.id, name: outer.tool.name, input }, outcome);
    },
  } satisfies Partial<CallContext>;
}

/** A tool that ignores an interrupt is left behind, so that no turn hangs on it. */
function unlessStuck(result: Promise<ToolResult>, signal: AbortSignal): Promise<ToolResult> {
  return new Promise((resolve, reject) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const giveUpSoon = () => (timer = setTimeout(reject, WIND_DOWN_MS));
    if (signal.aborted) giveUpSoon();
    signal.addEventListener("abort", giveUpSoon);
    result.then(resolve, reject).finally(() => {
      signal.removeEventListener("abort", giveUpSoon);
      clearTimeout(timer);
    });
  });
}
