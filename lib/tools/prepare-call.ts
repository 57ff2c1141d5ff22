import * as v from "valibot";
import { messageOf } from "../protocol/errors.ts";
import type { JsonObject, ToolCall } from "../protocol/messages.ts";
import { type Caller, type ReadyCall, refusal, type Settled, trimmed } from "./call.ts";
import type { ToolEnv } from "./tool-env.ts";
import { fail, type Tool } from "./tool.ts";
import { specOf, unwrap } from "./toolbox.ts";

/** Finds a call's tool, parses its input and works out its effects; or gives the result that says what is wrong. */
export async function prepareCall(
  written: ToolCall,
  caller: Caller,
): Promise<ReadyCall | Settled> {
  const { id, name, input, malformed } = unwrap(written);
  if (malformed !== undefined) {
    return fail(`Cannot run ${name}: its arguments were cut short or are not a JSON object. Send the call again.`);
  }
  const tool = caller.toolbox.find(name);
  if (tool) return await withInput(id, tool, input, caller.toolEnv);
  if (caller.guard.withholds(name)) return refusal(caller.guard.judge(name, []));
  const names = caller.toolbox.all.map((each) => each.name).slice(0, 40);
  return fail(`There is no tool named "${name}". The tools are ${names.join(", ")}.`);
}

/** The call that a tool and this input make, or what is wrong with the input. */
export async function withInput(
  id: string,
  tool: Tool,
  given: JsonObject,
  toolEnv: ToolEnv,
): Promise<ReadyCall | Settled> {
  // Many models write null for an argument that they mean to leave out.
  const present = tool.schema ? given : Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const parsed = v.safeParse(tool.input, present);
  if (!parsed.success) {
    const faults = parsed.issues.slice(0, 5).map((issue) => `${v.getDotPath(issue) ?? "input"}: ${issue.message}`);
    const schema = JSON.stringify(specOf(tool).schema);
    return trimmed(fail(`Invalid input for ${tool.name}.\n${faults.join("\n")}\nIts schema is ${schema}`), toolEnv);
  }
  try {
    return { id, tool, input: parsed.output, effects: await tool.effects(parsed.output, toolEnv) };
  } catch (error) {
    return trimmed(fail(messageOf(error)), toolEnv);
  }
}
