import type * as acp from "@agentclientprotocol/sdk";
import { subjectOf, traitsOf } from "../../features/tool-traits.ts";
import type { JsonObject } from "../../protocol/messages.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import type { Place } from "../../workspace/place.ts";

/** A call as the editor first shows it. */
export function toolCard(toolCallId: string, tool: string, input: JsonObject, place: Place): acp.ToolCall {
  const { command, file_path, offset } = input;
  const { kind = "other" } = traitsOf(tool);
  const title = kind === "execute" && typeof command === "string"
    ? command
    : `${tool} ${subjectOf(tool, input, place).slice(0, 200)}`.trim().toWellFormed();
  const line = Number.isInteger(offset) && Number(offset) > 0 ? Number(offset) : undefined;
  const isFile = typeof file_path === "string" && !file_path.startsWith("mercury://");
  const locations = isFile ? [{ path: absolutePath(file_path, place), line }] : [];
  return { toolCallId, name: tool, title, kind, status: "pending", locations, rawInput: input };
}
