// Whether the programs that a call starts are confined. A tool only passes its words through `context.confinement`.
import { mayStartPrograms } from "../permissions/effects.ts";
import { textOf, textPart } from "../protocol/messages.ts";
import type { Caller } from "./call.ts";
import type { Permitted } from "./permit-call.ts";
import type { CallContext, ToolResult } from "./tool.ts";

/** Runs a permitted call, and says so when the sandbox has stopped it. */
export async function confineCall({ call }: Permitted, { toolEnv }: Caller, context: CallContext): Promise<ToolResult> {
  const { tool, input, effects } = call;
  const confinement = input.unconfined === true && effects.some(({ kind }) => kind === "hazard")
    ? undefined
    : toolEnv.sandbox;
  const result = await tool.run(input, { ...context, confinement });
  const note = result.status === "error" && mayStartPrograms(effects) && confinement?.explain(textOf(result.content));
  return note ? { ...result, content: [...result.content, textPart(`[${note}]`)] } : result;
}
