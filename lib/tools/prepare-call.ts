import * as v from "valibot";
import { messageOf } from "../protocol/errors.ts";
import type { JsonObject, ToolCall } from "../protocol/messages.ts";
import { absolutePath } from "../workspace/absolute-path.ts";
import { type Caller, type ReadyCall, refusal, type Settled, trimmed, withNotes } from "./call.ts";
import { readCall } from "./intake/read-call.ts";
import type { ToolEnv } from "./tool-env.ts";
import { fail, type Tool } from "./tool.ts";
import { specOf } from "./toolbox.ts";

/** Finds a call's tool, parses its input and works out its effects; or gives the result that says what is wrong. */
export async function prepareCall(
  written: ToolCall,
  caller: Caller,
): Promise<ReadyCall | Settled> {
  const { name, tool, input, unknown } = readCall(written, caller.toolbox);
  if (written.malformed !== undefined) return fail(`Nothing ran: ${faultOf(written, name)}`);
  if (!tool) {
    if (caller.guard.withholds(name)) return refusal(caller.guard.judge(name, []));
    const names = [...caller.toolbox.listed, ...caller.toolbox.deferred].map((each) => each.name).slice(0, 40);
    return fail(`There is no tool named "${name}". The tools are ${names.join(", ")}.`);
  }
  const ready = await withInput(written.id, tool, input, caller.toolEnv);
  const ignored = unknown.length > 0
    && `${name} has no ${unknown.slice(0, 10).map((key) => JSON.stringify(key.slice(0, 50))).join(", ")}, so that ${
      tool.schema ? "may have had" : "had"
    } no effect.`;
  if ("status" in ready) return withNotes(ready, [ignored]);
  return { ...ready, notes: [ignored, folderNote(ready, caller.toolEnv)].filter((note) => typeof note === "string") };
}

function faultOf({ malformed = "", cut }: ToolCall, name: string): string {
  if (cut) {
    return `the reply reached the output limit inside the arguments of ${name}. The same call would be cut again, so `
      + "do it in smaller parts: write the start of a long file first, and add the rest with further calls.";
  }
  try {
    JSON.parse(malformed);
    return `the arguments of ${name} are not a JSON object, or are nested too deep.`;
  } catch (error) {
    return `the arguments of ${name} were cut short or are not a JSON object (${messageOf(error).slice(0, 200)}). `
      + "Send them whole, with each quote and backslash inside a string escaped.";
  }
}

/** After a `cd`, a model may expect its relative paths to follow the shell. */
function folderNote({ tool, input }: ReadyCall, { place, shellFolder }: ToolEnv): string | undefined {
  if (shellFolder === place.cwd || !["read", "edit", "search"].includes(tool.kind ?? "") || tool.harmless) {
    return undefined;
  }
  const path = input.file_path ?? input.path ?? ".";
  if (typeof path !== "string" || absolutePath(path, place) === absolutePath(path, place, shellFolder)) {
    return undefined;
  }
  if ("patch" in input) return `The paths of a patch start at ${place.cwd}, so check which files that named.`;
  return `That was in ${absolutePath(path, place)}: this tool's paths start at ${place.cwd}, not where the shell is.`;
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
