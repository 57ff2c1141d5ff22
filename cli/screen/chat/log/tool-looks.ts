// How each tool's call and result are put in a few words.
import { subjectOf, traitsOf } from "../../../../lib/features/tool-traits.ts";
import { isJsonObject, type JsonObject } from "../../../../lib/protocol/messages.ts";
import type { RowOf } from "../../../../lib/protocol/rows.ts";
import type { ShownResult } from "../../../../lib/tools/traits.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { oneLine } from "../../widgets/layout.ts";

export const stringsIn = (value: unknown): string[] => Array.isArray(value) ? value.map(String) : [];

/** A rare tool is called through ToolCall, and shown as itself. */
export function meantCall({ tool, input }: RowOf<"tool_call">): { tool: string; input: JsonObject } {
  if (tool !== "ToolCall" || typeof input.name !== "string") return { tool, input };
  return { tool: input.name, input: isJsonObject(input.input) ? input.input : {} };
}

/** A call as its tool's name and what it is about. */
export function describeCall(tool: string, input: JsonObject, place: Place): { label: string; subject: string } {
  const label = traitsOf(tool).label ?? tool.replace(/^mcp__(.+?)__/, "$1 · ");
  return { label: oneLine(label), subject: oneLine(subjectOf(tool, input, place).slice(0, 2000)) };
}

export const summaryOf = (tool: string, result: ShownResult): string | undefined => traitsOf(tool).summary?.(result);
